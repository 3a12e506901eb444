// SPDX-License-Identifier: MIT
/* Finds a hyplet's file, reads it, and takes it through each check in turn. */
#include "hypfile.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>

#include "architecture.h"
#include "common/util/text.h"
#include "demangle.h"

const char *hypfile_stock_directory(void)
{
	return STOCK_DIRECTORY;
}

static int is_shared_object(const struct dirent *entry)
{
	return !fnmatch("*.so", entry->d_name, FNM_PERIOD);
}

static int unknown_stock(const char *directory, const char *name)
{
	struct suggestion nearest = { .typed = name };
	struct text known = {}, best = {};
	auto_free struct dirent **stock = NULL;
	int count = scandir(directory, &stock, is_shared_object, alphasort);

	for (int i = 0; i < count; i++) {
		auto_free struct dirent *entry = stock[i];

		*strrchr(entry->d_name, '.') = '\0';
		text_list_add(&known, entry->d_name);
		suggest(&nearest, entry->d_name);
		if (nearest.best == entry->d_name) {
			COPY_TEXT(best.s, entry->d_name);
			nearest.best = best.s;
		}
	}
	if (count <= 0)
		return fail(
			-ENOENT,
			"there is no stock hyplet '%s', since %s has none; install them, or give a path such as ./%s.so",
			name, directory, name);
	if (nearest.best)
		return fail(
			-ENOENT,
			"there is no stock hyplet '%s'; did you mean '%s', or a path such as ./%s.so?",
			name, nearest.best, name);
	return fail(-ENOENT,
		    "there is no stock hyplet '%s'; use one of %s, or a path such as ./%s.so", name,
		    known.s, name);
}

static int find_stock(struct hypfile *file, const struct hypfile_request *request)
{
	const char *directory = request->stock_directory;
	char lower[64];

	if (!directory)
		directory = STOCK_DIRECTORY;
	COPY_TEXT(lower, request->name);
	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	snprintf(file->path, PATH_MAX, "%s/%s.so", directory, lower);
	if (!path_exists("%s", file->path))
		return unknown_stock(directory, request->name);
	return 0;
}

static int resolve_path(struct hypfile *file, const char *path, const char *task_path)
{
	const char *slash = strrchr(task_path, '/');
	int folder_length = 0;

	if (slash && *path != '/') {
		folder_length = (int)(slash + 1 - task_path);
		/* The path appears in messages, where "tasks/./x.so" would look odd. */
		if (!strncmp(path, "./", 2))
			path += 2;
	}
	if (snprintf(file->path, PATH_MAX, "%.*s%s", folder_length, task_path, path) >= PATH_MAX)
		return fail(-ENAMETOOLONG, "the hyplet's path is too long; move it");
	return 0;
}

static int read_bytes(struct hypfile *file, const struct hypfile_request *request)
{
	int err;

	if (strpbrk(request->name, "/."))
		err = resolve_path(file, request->name, request->task_path);
	else
		err = find_stock(file, request);
	if (err)
		return err;
	if (read_file(file->path, HYPFILE_MOST_BYTES, &file->bytes, &file->size))
		return fail(-ENOENT,
			    "%s; give the path of the built hyplet, relative to the task file",
			    failure());
	return signature_check(file->path, file->bytes, file->size);
}

static int read_header(struct hypfile *file, const struct hypfile_request *request)
{
	GElf_Ehdr header;
	int err = architecture_check(file->bytes, file->size, file->path, request->only_to_check);

	if (err)
		return err;
	err = elf_file_open(file->bytes, file->size, file->path, &file->elf);
	if (err)
		return err;
	gelf_getehdr(file->elf, &header);
	file->machine = header.e_machine;
	if (header.e_type != ET_DYN)
		return fail(-ENOEXEC, "%s is not a shared object; build it with cc -shared -fPIC",
			    file->path);
	return 0;
}

/* Whether @symbol is what C++ makes of a function of this name, in any namespace. */
static bool is_mangled_form(const char *symbol, const char *function)
{
	struct text name = demangled(symbol);
	char *bracket = strchr(name.s, '('), *colon;

	if (!bracket)
		return false;
	*bracket = '\0';
	colon = strrchr(name.s, ':');
	return !strcmp(colon ? colon + 1 : name.s, function);
}

static int find_entry(struct hypfile *file, const char *function)
{
	struct suggestion nearest = { .typed = function };
	const char *mangled = NULL;
	GElf_Shdr section;

	for (struct symbols at = { file->elf, SHT_DYNSYM }; symbols_next(&at);) {
		if (at.symbol.st_shndx == SHN_UNDEF)
			continue;
		if (strcmp(at.name, function) != 0) {
			if (is_mangled_form(at.name, function))
				mangled = at.name;
			suggest(&nearest, at.name);
			continue;
		}
		if (!gelf_getshdr(elf_getscn(file->elf, at.symbol.st_shndx), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR) ||
		    GELF_ST_TYPE(at.symbol.st_info) == STT_OBJECT ||
		    at.symbol.st_value - section.sh_addr >= section.sh_size)
			return fail(-ENOEXEC, "'%s' is outside the text of %s; name a function",
				    function, file->path);
		file->entry = at.symbol.st_value;
		return 0;
	}
	if (mangled)
		return fail(
			-ENOENT,
			"%s has no function '%s', only the C++ function %s; declare it extern \"C\"",
			file->path, function, demangled(mangled).s);
	if (nearest.best)
		return fail(-ENOENT, "%s has no function '%s'; did you mean '%s'?", file->path,
			    function, nearest.best);
	return fail(
		-ENOENT,
		"%s has no function '%s'; define it without `static` (and as extern \"C\" in C++), or name another with 'function'",
		file->path, function);
}

void hypfile_examine_build(struct hypfile *file, struct hypfile_request *request)
{
	if (read_header(file, request) || hypfile_read_declarations(file)) {
		hypfile_complain(request, HYPFILE_ABOUT_FILE);
		return;
	}
	file->has_declarations = true;
	/* These checks don't depend on each other, so the user hears from all at once. */
	if (find_entry(file, request->function))
		hypfile_complain(request, HYPFILE_ABOUT_FUNCTION);
	if (hypfile_check_instruments(file, request))
		hypfile_analyse(file, request);
}

static void examine_encrypted(struct hypfile *file, struct hypfile_request *request)
{
	if (hypfile_read_encrypted(file)) {
		hypfile_complain(request, HYPFILE_ABOUT_FILE);
		return;
	}
	file->has_declarations = true;
	hypfile_check_encrypted(file, request);
}

void hypfile_examine(struct hypfile *file, struct hypfile_request *request)
{
	if (hypfile_looks_encrypted(file))
		examine_encrypted(file, request);
	else
		hypfile_examine_build(file, request);
	if (file->has_declarations)
		hypfile_bind_declarations(file, request);
}

struct hypfile *hypfile_open(struct hypfile_request *request)
{
	struct hypfile *file cleanup(hypfile_close_p) = calloc(1, sizeof(*file));

	if (!file) {
		hypfile_complain_of_file(request, "out of memory");
		return NULL;
	}
	if (read_bytes(file, request)) {
		hypfile_complain(request, HYPFILE_ABOUT_FILE);
		return NULL;
	}
	hypfile_examine(file, request);
	return take(file);
}

void hypfile_close(struct hypfile *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	free(file->bytes);
	free(file);
}
