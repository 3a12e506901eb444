// SPDX-License-Identifier: MIT
/*
 * This adds up the local variables in the debugging information. Unlike a frame's real size, that
 * sum is the same on every processor and with any sanitizer.
 */
#include "frame_size.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include "common/hypfile/demangle.h"
#include "common/loader/session.h"

#define DEEPEST_SCOPE 64

DEFINE_CLEANUP(Dwarf *, dwarf_end)

/* One that is static, or that the compiler has done away with, has no register in its address. */
static bool is_on_stack(Dwarf_Die *variable)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute location;
	Dwarf_Op *steps;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocations(&location, 0, &base, &start, &end, &steps, &count) <= 0 || !count)
		return false;
	return steps->atom == DW_OP_fbreg ||
	       (steps->atom >= DW_OP_breg0 && steps->atom <= DW_OP_breg31);
}

static Dwarf_Word size_on_stack(Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Word size;
	Dwarf_Die type;

	if (!is_on_stack(variable) ||
	    !dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type) ||
	    dwarf_aggregate_size(&type, &size))
		return 0;
	return size;
}

/* Blocks that stand side by side may share their room, so only the largest counts. */
static Dwarf_Word size_of_scope(Dwarf_Die *scope, int depth)
{
	Dwarf_Word own = 0, largest_inner = 0;
	Dwarf_Die child;

	if (depth == DEEPEST_SCOPE || dwarf_child(scope, &child))
		return 0;
	do {
		int tag = dwarf_tag(&child);
		Dwarf_Word inner = 0;

		if (tag == DW_TAG_variable)
			own += size_on_stack(&child);
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
			inner = size_of_scope(&child, depth + 1);
		if (inner > largest_inner)
			largest_inner = inner;
	} while (!dwarf_siblingof(&child, &child));
	return own + largest_inner;
}

struct frame_search {
	Dwarf_Addr entry;
	Dwarf_Word size;
};

static int measure_if_entry(Dwarf_Die *function, void *data)
{
	struct frame_search *search = data;

	if (dwarf_haspc(function, search->entry) != 1)
		return DWARF_CB_OK;
	search->size = size_of_scope(function, 0);
	return DWARF_CB_ABORT;
}

static Dwarf_Word size_of_locals(const struct object *object, uintptr_t function)
{
	auto_close int fd = open(object->path, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf cleanup(dwarf_end_p) = dwarf_begin(fd, DWARF_C_READ);
	struct frame_search search = { .entry = function - object->base };
	Dwarf_Die unit;

	for (Dwarf_CU *at = NULL;
	     dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);)
		if (dwarf_haspc(&unit, search.entry) == 1)
			dwarf_getfuncs(&unit, measure_if_entry, &search, 0);
	return search.size;
}

int frame_size_check(const struct loaded *hyplet, const char *path)
{
	struct hyplet_place place;
	struct object object;
	Dwarf_Word size;
	int err = object_find((void *)hyplet->function, &object);

	if (err)
		return err;
	size = size_of_locals(&object, (uintptr_t)hyplet->function);
	if (size < SESSION_STACK_SIZE)
		return 0;
	place_find((uintptr_t)hyplet->function, &place);
	return fail(
		-E2BIG,
		"%s in %s has %juKiB of local variables, and would overflow a held core's stack of %luKiB; make large arrays static",
		function_title(place.symbol).s, path, (uintmax_t)size >> 10,
		SESSION_STACK_SIZE >> 10);
}
