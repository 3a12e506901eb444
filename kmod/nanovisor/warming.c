// SPDX-License-Identifier: GPL-2.0-only
#include "warming.h"

#include "arch.h"

void warm_page_add(struct port_call *call, void *page)
{
	if (call->warm_size == WARM_PAGES * PAGE_SIZE)
		return;
	call->warm[call->warm_size / PAGE_SIZE] = page;
	call->warm_size += PAGE_SIZE;
}

bool nanovisor_warm(struct port_call *call)
{
	if (call->warmed >= call->warm_size)
		return true;
	arch_warm(call->warm[call->warmed / PAGE_SIZE] + call->warmed % PAGE_SIZE, WARM_STEP);
	call->warmed += WARM_STEP;
	return false;
}

/* A held core reads these lines as its hyplet would, so each must be in a region of that @kind. */
static void add_first_line(const struct first_uses *uses, enum hyplet_region_kind kind, u64 address,
			   u64 *lines, size_t room)
{
	u64 line = round_down(address, TOUCH_LINE);

	for (size_t i = 0; i < room && lines[i] != line; i++) {
		if (!lines[i]) {
			lines[i] = uses->has_line(uses->memory, kind, line) ? line : 0;
			return;
		}
	}
}

/* Its entry, the top of its stack, and its parameters and values with their neighbours */
void first_lines_find(struct first_lines *first, const struct first_uses *uses)
{
	const struct hyplet_variables *lists[] = { uses->params, uses->values };
	const size_t room = ARRAY_SIZE(first->data);

	for (size_t i = 0; i < ARRAY_SIZE(first->code); i++)
		add_first_line(uses, HYPLET_TEXT, uses->entry + i * TOUCH_LINE, first->code,
			       ARRAY_SIZE(first->code));
	for (size_t i = 0; i < 2; i++)
		add_first_line(uses, HYPLET_DATA, uses->stack_top - 1 - i * TOUCH_LINE, first->data,
			       room);
	for (size_t after = 0; after < 3; after++)
		for (size_t list = 0; list < ARRAY_SIZE(lists); list++)
			for (u64 i = 0; i < lists[list]->count && i < HYPLET_MAX_VARIABLES; i++)
				add_first_line(uses, HYPLET_DATA,
					       lists[list]->at[i].bits + after * TOUCH_LINE,
					       first->data, room);
}
