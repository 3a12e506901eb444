/* SPDX-License-Identifier: GPL-2.0-only */
/* The loop of nanovisor/rehearsal.h. It is here because it needs its caller's pc and stack. */
#include <linux/linkage.h>
#include <asm/assembler.h>

#include "touches.h"

/*
 * Make each touch in turn, round and round, until a time. There is one touch for each look at the
 * counter, so that a short wait is of some use and a slow touch is the last.
 * In:       x0 = the first touch, x1 = the end of them, x2 = the time
 * Clobbers: x3 to x5, and PAR_EL1
 */
SYM_CODE_START(hyplet_rehearse)
	mov	x3, x0
.Lturn:
	isb					// also puts the hyplet's page table into effect
	mrs	x4, cntvct_el0
	cmp	x4, x2
	b.lt	.Ltouch				// signed: the time may be before the counter began
	ret

.Ltouch:
	ldr	x5, [x3], #8
	and	x4, x5, #~(TOUCH_LINE - 1)
	tbz	x5, #TOUCH_FROM_CALLER_BIT, 1f
	add	x4, x4, x30
1:	tbz	x5, #TOUCH_FROM_STACK_BIT, 2f
	add	x4, sp, x4
2:	tbnz	x5, #TOUCH_PAGE_BIT, .Lpage
	tbnz	x5, #TOUCH_HYPLET_BIT, .Lhyplet
	prfm	pldl1keep, [x4]
.Lcode:
	/* Some cores ignore this hint. The line is then at least in the second-level cache. */
	tbz	x5, #TOUCH_CODE_BIT, .Lnext
	prfm	plil1keep, [x4]
.Lnext:
	cmp	x3, x1
	csel	x3, x0, x3, eq
	b	.Lturn

.Lpage:
	at	s1e1r, x4			// walks the tables, with no access to the page
	b	.Lnext

.Lhyplet:
	ldtrb	wzr, [x4]			// with the hyplet's rights: PAN would drop a prefetch
	b	.Lcode
SYM_CODE_END(hyplet_rehearse)
