/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a hyplet's memory is brought into the cache: pages before it starts, lines before a
 * call. */
#ifndef NANOVISOR_WARMING_H
#define NANOVISOR_WARMING_H

#include "include/freestanding.h"
#include "port_types.h"

/* The bytes to warm at once: few enough to fit in the slack of a fast neighbour */
#define WARM_STEP 512

/* Large regions are libraries, buffers and stacks, of which a call touches little. */
#define WARM_PAGES_OF_REGION DIV_ROUND_UP(WARM_PAGES, 8)

/* @page is the kernel's address for it. Once the call has WARM_PAGES, more are ignored. */
void warm_page_add(struct port_call *call, void *page);

/* One short step, on the call's core. Returns whether there was nothing left to warm. */
bool nanovisor_warm(struct port_call *call);

/* What a call touches first, by the hyplet's own addresses */
struct first_uses {
	u64 entry;
	u64 stack_top;
	const struct hyplet_variables *params, *values;

	/* Whether @line is in a region of @memory that is of that @kind */
	bool (*has_line)(const void *memory, enum hyplet_region_kind kind, u64 line);
	const void *memory;
};

void first_lines_find(struct first_lines *first, const struct first_uses *uses);

#endif
