// SPDX-License-Identifier: MIT
#include "sanitizers.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "common/util/text.h"
#include "local/watchdog.h"

/* It is set in the second process, to the library that was put in LD_PRELOAD. */
#define PRELOADED "OFFLET_SANITIZER_LIBRARY"

#define GCC_ADDRESS_LIBRARY "libasan.so"
#define GCC_UNDEFINED_LIBRARY "libubsan.so"
#define ADDR2LINE "/usr/bin/addr2line"
#define MOST_FRAMES 64

struct needs {
	size_t count;
	const struct hypfile *files[2 * HYPLET_MAX_PARTS];
	unsigned int instruments; /* of all the files together */
};

static void add_needs(struct needs *needs, const struct checked *checked)
{
	for (size_t i = 0; i < HYPLET_MAX_PARTS; i++) {
		const struct hypfile *file = checked->files[i];

		if (!file || !(file->instruments & HYPFILE_SANITIZERS))
			continue;
		needs->files[needs->count++] = file;
		needs->instruments |= file->instruments;
	}
}

/* The first library that any of the files is linked with and whose name starts so, or NULL */
static const char *linked_library(const struct needs *needs, const char *start)
{
	for (size_t i = 0; i < needs->count; i++) {
		const char *name = elf_file_needed(needs->files[i]->elf, start);

		if (name)
			return name;
	}
	return NULL;
}

/* The major version of the clang that built @file, from its .comment section; or else 0. */
static long clang_version(const struct hypfile *file)
{
	static const char words[] = "clang version ";
	GElf_Shdr header;
	const char *found;

	if (!elf_file_section(file->elf, ".comment", &header) || header.sh_type != SHT_PROGBITS)
		return 0;
	found = memmem(file->bytes + header.sh_offset, header.sh_size, words, strlen(words));
	return found ? strtol(found + strlen(words), NULL, 10) : 0;
}

/* clang links no sanitizer into a shared object, so look where distributions install it. */
static bool find_clang_library(const struct needs *needs, const char *kind, char path[PATH_MAX])
{
	glob_t found cleanup(globfree) = {};
	long version = clang_version(needs->files[0]);
	struct utsname system;

	uname(&system);
	snprintf(path, PATH_MAX,
		 "/usr/{lib/llvm-%ld/lib,lib,lib64,local/lib}/clang/%ld{,.*}/lib/"
		 "{linux/libclang_rt.%s-%s.so,%s-*/libclang_rt.%s.so}",
		 version, version, kind, system.machine, system.machine, kind);
	return !glob(path, GLOB_BRACE, NULL, &found) &&
	       copy_text(path, PATH_MAX, found.gl_pathv[0]);
}

/*
 * A process can have only one address sanitizer. gcc's hyplets insist on gcc's, which suits clang's
 * too. clang's has the checks for undefined behaviour as well.
 */
static int choose_library(const struct needs *needs, char library[PATH_MAX])
{
	bool checks_addresses = needs->instruments & HYPFILE_ADDRESS_SANITIZER;
	const char *linked = linked_library(needs, checks_addresses ? GCC_ADDRESS_LIBRARY :
								      GCC_UNDEFINED_LIBRARY);

	if (linked && copy_text(library, PATH_MAX, linked))
		return 0;
	if (find_clang_library(needs, checks_addresses ? "asan" : "ubsan_standalone", library))
		return 0;
	return fail(
		-ENOENT,
		"can't find the sanitizer's library for %s; with gcc, give -fsanitize when linking too, and with clang, install its runtime (libclang-rt-dev) or name that in LD_PRELOAD",
		needs->files[0]->path);
}

/* Puts @first and @last around the list that the variable holds. */
static int surround_variable(const char *name, const char *first, const char *last)
{
	const char *own = getenv(name);
	auto_free char *value = NULL;

	if (asprintf(&value, "%s:%s:%s", first, own ? own : "", last) < 0) {
		value = NULL;
		return fail_memory();
	}
	return setenv(name, value, true) ? fail_memory() : 0;
}

/*
 * clang's libraries need a program to find a report's lines. Debian's know only of their own
 * llvm-symbolizer, which is often not installed.
 */
static struct text symbolizer_option(const struct needs *needs)
{
	long version = clang_version(needs->files[0]);

	if (version && !path_exists("/usr/bin/llvm-symbolizer-%ld", version) &&
	    path_exists(ADDR2LINE))
		return (struct text){ "external_symbolizer_path=" ADDR2LINE };
	return (struct text){};
}

/* The user's own options come after ours, and so win. But every finding is to end the run. */
static int set_options(const char *variable, const char *option, const struct needs *needs)
{
	int err = surround_variable(variable, option, "halt_on_error=1");

	return err ? err : surround_variable(variable, symbolizer_option(needs).s, "");
}

static int set_environment(const struct needs *needs, const char *library)
{
	int err = surround_variable("LD_PRELOAD", library, "");

	/* A hyplet has no heap, so any leak would be offletctl's. */
	if (!err)
		err = set_options("ASAN_OPTIONS", "detect_leaks=0", needs);
	if (!err)
		err = set_options("UBSAN_OPTIONS", "print_stacktrace=1", needs);
	if (!err && setenv(PRELOADED, library, true))
		err = fail_memory();
	return err;
}

static int run_again(char *const *command)
{
	char program[PATH_MAX] = {};

	/* Run as /proc/self/exe, the process would be named "exe". */
	if (readlink("/proc/self/exe", program, sizeof(program) - 1) > 0)
		execv(program, command);
	return fail(-errno, "can't start offletctl again, with the sanitizer: %m");
}

static int check_can_be_read_again(const struct checked *checked)
{
	struct stat about;

	if (!checked->task ||
	    (!stat(checked->task->source->path, &about) && S_ISREG(about.st_mode)))
		return 0;
	return fail(-ESPIPE, "with a sanitizer, %s has to be read twice; save it as a file",
		    checked->task->source->path);
}

/* A sanitizer calls this after its report. If it returns, the process ends. */
static void fail_call_of_hyplet(void)
{
	void *frames[MOST_FRAMES];
	int count = backtrace(frames, MOST_FRAMES);

	for (int i = 0; i < count; i++) {
		Dl_info object;

		/* A return address is just past its call, and so may be on the next line. */
		if (dladdr(frames[i], &object) && hyplet_is_loaded_as(object.dli_fname))
			watchdog_fail_call(HYPLET_SANITIZER, (uintptr_t)frames[i] - 1);
	}
	watchdog_fail_call(HYPLET_SANITIZER, 0);
}

static bool catch_findings_of(void *library)
{
	void (*set_callback)(void (*callback)(void)) =
		dlsym(library, "__sanitizer_set_death_callback");

	if (set_callback)
		set_callback(fail_call_of_hyplet);
	return set_callback != NULL;
}

/* gcc has a second library for undefined behaviour, with a callback of its own. */
static void catch_findings_of_gccs_second(const struct needs *needs)
{
	const char *name = linked_library(needs, GCC_UNDEFINED_LIBRARY);
	void *library = name ? dlopen(name, RTLD_NOW) : NULL;

	if (library)
		catch_findings_of(library);
}

static int finish_loading(const struct needs *needs, const char *library)
{
	if (!catch_findings_of(RTLD_DEFAULT))
		return fail(
			-ENOENT,
			"can't load %s, which %s needs; install the sanitizers of the compiler that built it",
			library, needs->files[0]->path);
	catch_findings_of_gccs_second(needs);
	/* The program that finds a report's lines is not to be sanitized itself. */
	unsetenv("LD_PRELOAD");
	return 0;
}

int sanitizers_load(const struct checked *task, const struct checked *plant, char *const *command)
{
	const char *preloaded = getenv(PRELOADED);
	char library[PATH_MAX] = {};
	struct needs needs = {};
	int err;

	add_needs(&needs, task);
	add_needs(&needs, plant);
	if (!needs.count)
		return 0;
	if (preloaded)
		return finish_loading(&needs, preloaded);
	err = check_can_be_read_again(task);
	if (!err)
		err = check_can_be_read_again(plant);
	/* The user may have preloaded one already, and then only its options are missing. */
	if (!err && !dlsym(RTLD_DEFAULT, "__sanitizer_set_death_callback"))
		err = choose_library(&needs, library);
	if (!err)
		err = set_environment(&needs, library);
	return err ? err : run_again(command);
}
