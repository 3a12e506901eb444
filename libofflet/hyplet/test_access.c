// SPDX-License-Identifier: MIT
/*
 * A unit test's way into a hyplet. These names are exported, so a test may link the built .so. They
 * have a file of their own, so that such a test gets the hyplet's and no second set.
 */
#include <offlet/test.h>
#include <stdbool.h>
#include <stddef.h>

#define exported __attribute__((visibility("default")))

/* The linker makes these two. */
extern struct hyp_declaration __start_hyp_declarations[] __attribute__((visibility("hidden")));
extern struct hyp_declaration __stop_hyp_declarations[] __attribute__((visibility("hidden")));

#define for_each_declaration(at)                                          \
	for (const struct hyp_declaration *at = __start_hyp_declarations; \
	     at != __stop_hyp_declarations; at++)

exported struct hyp_test_task *hyp_test(void)
{
	static struct hyp_test_task task;

	return &task;
}

/* Not strcmp(), which would bring compiler_routines.c into a hyplet that has its own memcpy(). */
static int compare_names(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return *a - *b;
}

static void *find_variable(const char *name, bool is_double)
{
	for_each_declaration(at)
		if (at->address && at->is_double == is_double && !compare_names(at->name, name))
			return at->address;
	return NULL;
}

exported long *hyp_test_long(const char *name)
{
	return find_variable(name, false);
}

exported double *hyp_test_double(const char *name)
{
	return find_variable(name, true);
}

/* The first name of a line of @kind that comes after @name in the alphabet, or NULL */
static const char *line_after(enum hyp_kind kind, const char *name)
{
	const char *next = NULL;

	for_each_declaration(at)
		if (at->kind == kind && compare_names(at->name, name) > 0 &&
		    (!next || compare_names(at->name, next) < 0))
			next = at->name;
	return next;
}

/* Several source files may each declare one line, and then all get its mask. */
static void give_masks(enum hyp_kind kind)
{
	unsigned long mask = 1;

	for (const char *name = line_after(kind, ""); name; name = line_after(kind, name)) {
		for_each_declaration(at)
			if (at->kind == kind && !compare_names(at->name, name))
				*(long *)at->address = (long)mask;
		mask <<= 1;
	}
}

/* A task's loader replaces these masks with the real ones. */
static __attribute__((constructor)) void wire_all_lines(void)
{
	give_masks(HYP_KIND_INPUT);
	give_masks(HYP_KIND_OUTPUT);
}
