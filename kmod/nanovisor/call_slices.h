/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An emulator stalls often, even twice in one call, so it gets slices of time on top of a task's
 * own grace. A stall of any length costs a held core one slice, and from the second slice on the
 * call is no longer interrupted.
 */
#ifndef NANOVISOR_CALL_SLICES_H
#define NANOVISOR_CALL_SLICES_H

#include "call.h"

#define HELD_SLICES 8

/* Once the frame has its task's own grace. @slice is in ticks, and is 0 on a real board. */
static inline void call_add_slices(struct arch_frame *frame, u64 slice)
{
	if (!slice)
		return;
	frame->grace += slice;
	frame->slice = slice;
	frame->slices = HELD_SLICES - 1;
}

#endif
