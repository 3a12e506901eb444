/* SPDX-License-Identifier: GPL-2.0-only */
/* What arch_rehearse() is given. Assembly includes this too. */
#ifndef ARCH_TOUCHES_H
#define ARCH_TOUCHES_H

/* A touch is the address of a cache line with some of these bits set. */
#define TOUCH_LINE 64
#define TOUCH_FROM_CALLER_BIT 0 /* the address counts from where the rehearsal returns to */
#define TOUCH_FROM_STACK_BIT 1 /* or from the stack pointer */
#define TOUCH_CODE_BIT 2
#define TOUCH_HYPLET_BIT 3 /* it is in the hyplet's memory. Only such a touch can fault. */
#define TOUCH_PAGE_BIT 4 /* only its translation is wanted */

#endif
