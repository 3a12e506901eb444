// SPDX-License-Identifier: MIT
#include "hypfile.h"

#include <ctype.h>
#include <dirent.h>

#include "common/util/text.h"
#include "common/util/quantities.h"

#ifdef __aarch64__
#define OWN_MACHINE EM_AARCH64
#elif defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#elif defined(__riscv)
#define OWN_MACHINE EM_RISCV
#endif

DEFINE_CLEANUP(DIR *, closedir)

static int unknown_stock(const char *name)
{
	DIR *directory cleanup(closedir_p) = opendir(STOCK_DIRECTORY);
	struct text known = {};

	for (struct dirent *entry; directory && (entry = readdir(directory));) {
		char *dot = strrchr(entry->d_name, '.');

		if (dot && !strcmp(dot, ".so")) {
			*dot = '\0';
			text_list_add(&known, entry->d_name);
		}
	}
	return fail(-ENOENT,
		    "there is no stock hyplet '%s'; use one of %s, or a path such as ./%s.so", name,
		    known.s, name);
}

static int find(struct hypfile *file, const struct taskfile *task)
{
	const char *name = task->hyplet_file, *slash = strrchr(task->source.path, '/');
	int directory = slash && *name != '/' ? (int)(slash + 1 - task->source.path) : 0;
	char lower[64];

	if (strpbrk(name, "/.")) {
		name += directory && !strncmp(name, "./", 2) ? 2 : 0;
		if (snprintf(file->path, PATH_MAX, "%.*s%s", directory, task->source.path, name) >=
		    PATH_MAX)
			return fail(-ENAMETOOLONG, "the hyplet's path is too long; move it");
		return 0;
	}
	COPY_TEXT(lower, name);
	for (char *at = lower; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	snprintf(file->path, PATH_MAX, STOCK_DIRECTORY "/%s.so", lower);
	return path_exists("%s", file->path) ? 0 : unknown_stock(name);
}

static int read_header(struct hypfile *file, bool to_run)
{
	GElf_Ehdr header;
	int err = elf_file_open(file->bytes, file->size, file->path, &file->elf);

	if (err)
		return err;
	gelf_getehdr(file->elf, &header);
	file->machine = header.e_machine;
	if (file->machine != OWN_MACHINE && (to_run || file->machine != EM_AARCH64))
		return fail(-ENOEXEC,
			    "%s is for a foreign architecture (%s); build it for this machine",
			    file->path,
			    file->machine == EM_AARCH64 ? "arm64" :
			    file->machine == EM_X86_64	? "x86-64" :
							  "neither arm64 nor x86-64");
	if (header.e_type != ET_DYN)
		return fail(-ENOEXEC, "%s is not a shared object; build it with cc -shared -fPIC",
			    file->path);
	return 0;
}

static int by_order(const void *a, const void *b)
{
	const struct declared *left = a, *right = b;

	if (left->is.order != right->is.order)
		return left->is.order < right->is.order ? -1 : 1;
	return left->offset < right->offset ? -1 : 1;
}

/*
 * Two source files can each declare one name. For lines that is harmless, since both variables get
 * the same mask. Parameters and values are known outside by their names alone.
 */
static int check_name_is_new(const struct hypfile *file, const struct hyp_declaration *is)
{
	if (is->kind != HYP_KIND_PARAM && is->kind != HYP_KIND_VALUE)
		return 0;
	for (size_t i = 0; i < file->count; i++) {
		const struct hyp_declaration *earlier = &file->declared[i].is;

		if (earlier->kind == is->kind && !strcmp(earlier->name, is->name))
			return fail(
				-ENOTUNIQ,
				"%s declares the %s '%s' twice; rename one, or declare it in only one source file",
				file->path, is->kind == HYP_KIND_PARAM ? "parameter" : "value",
				is->name);
	}
	return 0;
}

static int read_declarations(struct hypfile *file)
{
	size_t of_kind[HYP_KIND_SERVICES + 1] = {};
	GElf_Shdr header;

	if (!elf_file_section(file->elf, "hyp_declarations", &header) ||
	    header.sh_type != SHT_PROGBITS)
		return fail(
			-ENOEXEC,
			"%s has no ABI stamp; #include <offlet/hyplet.h> in it, and don't strip its sections",
			file->path);
	for (uint64_t at = 0; at + sizeof(struct hyp_declaration) <= header.sh_size;
	     at += sizeof(struct hyp_declaration)) {
		struct hyp_declaration is;

		memcpy(&is, file->bytes + header.sh_offset + at, sizeof(is));
		if (is.abi > HYP_ABI)
			return fail(
				-ENOEXEC,
				"%s has ABI %u, and this offlet knows only up to ABI %u; upgrade offlet, or rebuild the hyplet",
				file->path, is.abi, HYP_ABI);
		if (!is.abi || is.kind > HYP_KIND_SERVICES || !memchr(is.name, 0, sizeof(is.name)))
			return fail(-ENOEXEC, "%s is damaged; build it again", file->path);
		if (is.kind == HYP_KIND_STAMP)
			continue;
		if (++of_kind[is.kind] > (is.kind == HYP_KIND_SERVICES ? 1 : HYPLET_MAX_VARIABLES))
			return fail(
				-E2BIG,
				"%s declares too much; keep to 32 each of inputs, outputs, parameters and values",
				file->path);
		if (check_name_is_new(file, &is))
			return -ENOTUNIQ;
		file->declared[file->count++] = (struct declared){ is, header.sh_addr + at };
	}
	qsort(file->declared, file->count, sizeof(file->declared[0]), by_order);
	return 0;
}

static int find_entry(struct hypfile *file, const char *function)
{
	struct suggestion nearest = { function };
	GElf_Shdr section;

	for (struct symbols at = { file->elf, SHT_DYNSYM }; symbols_next(&at);) {
		if (at.symbol.st_shndx == SHN_UNDEF)
			continue;
		if (strcmp(at.name, function) != 0) {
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
	if (nearest.best)
		return fail(-ENOENT, "%s has no function '%s'; did you mean '%s'?", file->path,
			    function, nearest.best);
	return fail(
		-ENOENT,
		"%s has no function '%s'; define it without `static` (and as extern \"C\" in C++), or name another with 'function'",
		file->path, function);
}

static void bind_line(struct declared *declared, struct taskfile *task)
{
	bool output = declared->is.kind == HYP_KIND_OUTPUT;
	const struct hyplet_pin *pins = output ? task->config.outputs : task->config.inputs;
	const char *side = output ? "output" : "input";

	for (__u32 i = 0; i < (output ? task->config.output_count : task->config.input_count); i++)
		if (!strcasecmp(pins[i].name, declared->is.name))
			declared->bits = 1ULL << i;
	if (!declared->bits)
		source_error(
			&task->source, task->hyplet_at,
			"the hyplet's %s '%s' is not wired; add it to a poller's %ss, as in '%s: GPIO5'",
			side, declared->is.name, side, declared->is.name);
}

static void bind_param(struct hypfile *file, struct taskfile *task, const struct task_param *param)
{
	struct suggestion nearest = { param->name };
	struct declared *found = NULL;
	struct text known = {};
	size_t alike = 0;

	for (struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (at->is.kind != HYP_KIND_PARAM)
			continue;
		if (!strcmp(at->is.name, param->name) ||
		    (!found && !strcasecmp(at->is.name, param->name)))
			found = at;
		alike += !strcasecmp(at->is.name, param->name);
		suggest(&nearest, at->is.name);
		text_list_add(&known, at->is.name);
	}
	if (found && alike > 1 && strcmp(found->is.name, param->name) != 0)
		source_error(
			&task->source, param->name_at,
			"'%s' could be more than one parameter; match the letter case of one of %s",
			param->name, known.s);
	else if (found && parse_word(param->value, found->is.is_double, &found->bits))
		source_error(&task->source, param->value_at, "%s%s", failure(),
			     strstr(failure(), "; ") ? "" :
			     found->is.is_double     ? "; this parameter is a double" :
						       "; this parameter is a long");
	else if (!found && nearest.best)
		source_error(&task->source, param->name_at,
			     "unknown parameter '%s'; did you mean '%s'?", param->name,
			     nearest.best);
	else if (!found)
		source_error(&task->source, param->name_at,
			     "unknown parameter '%s'; the hyplet has %s", param->name,
			     *known.s ? known.s : "none");
}

static void bind(struct hypfile *file, struct taskfile *task)
{
	for (struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (at->is.kind == HYP_KIND_INPUT || at->is.kind == HYP_KIND_OUTPUT)
			bind_line(at, task);
		else if (at->is.kind == HYP_KIND_PARAM)
			memcpy(&at->bits,
			       at->is.is_double ? (void *)&at->is.initial_double :
						  (void *)&at->is.initial_long,
			       sizeof(at->bits));
		else if (at->is.kind == HYP_KIND_VALUE &&
			 (!strcmp(at->is.name, "time_ns") || !strcmp(at->is.name, "seq")))
			source_error(&task->source, task->hyplet_at,
				     "every row already has a '%s'; rename the hyplet's value",
				     at->is.name);
	}
	for (size_t i = 0; i < task->param_count; i++)
		bind_param(file, task, &task->params[i]);
}

void hypfile_examine(struct hypfile *file, struct taskfile *task, bool to_run)
{
	if (read_header(file, to_run) || read_declarations(file)) {
		source_error(&task->source, task->hyplet_at, "%s", failure());
		return;
	}
	if (find_entry(file, task->function))
		source_error(&task->source,
			     task->function_at.line ? task->function_at : task->hyplet_at, "%s",
			     failure());
	hypfile_analyse(file, task);
	bind(file, task);
}

struct hypfile *hypfile_open(struct taskfile *task, bool to_run)
{
	struct hypfile *file cleanup(hypfile_close_p) = NULL;
	int err;

	if (!*task->hyplet_file)
		return NULL;
	file = calloc(1, sizeof(*file));
	err = file ? find(file, task) : fail_memory();
	if (!err && read_file(file->path, HYPLET_MAX_MEMORY / 4, &file->bytes, &file->size))
		err = fail(-ENOENT,
			   "%s; give the path of the built hyplet, relative to the task file",
			   failure());
	err = err ?: signature_check(file->path, file->bytes, file->size);
	if (err) {
		source_error(&task->source, task->hyplet_at, "%s", failure());
		return NULL;
	}
	hypfile_examine(file, task, to_run);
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
