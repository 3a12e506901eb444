/* SPDX-License-Identifier: GPL-2.0-only */
/* Into a hyplet at EL0, and back out through the vectors. */
#include <linux/linkage.h>
#include <asm/alternative.h>
#include <asm/asm-offsets.h>
#include <asm/assembler.h>
#include <asm/memory.h>

#include "layout.h"

/* A Cortex-A510 or A520 needs a TLB operation before each return to EL0. */
	.macro	to_hyplet
#ifdef CONFIG_ARM64_WORKAROUND_SPECULATIVE_UNPRIV_LOAD
alternative_if_not ARM64_WORKAROUND_SPECULATIVE_UNPRIV_LOAD
	eret
alternative_else_nop_endif
	tlbi	vale1, xzr
	dsb	nsh				// completes the erratum's flush
#endif
	eret
	dsb	nsh				// with the isb, stops speculation past the eret
	isb
	.endm

	.arch_extension	fp
	.arch_extension	simd

/* Store or load x4 to x29, with \base = struct arch_registers. */
	.macro	move_registers, op, base
	\op	x4, x5, [\base, #8 * 4]
	\op	x6, x7, [\base, #8 * 6]
	\op	x8, x9, [\base, #8 * 8]
	\op	x10, x11, [\base, #8 * 10]
	\op	x12, x13, [\base, #8 * 12]
	\op	x14, x15, [\base, #8 * 14]
	\op	x16, x17, [\base, #8 * 16]
	\op	x18, x19, [\base, #8 * 18]
	\op	x20, x21, [\base, #8 * 20]
	\op	x22, x23, [\base, #8 * 22]
	\op	x24, x25, [\base, #8 * 24]
	\op	x26, x27, [\base, #8 * 26]
	\op	x28, x29, [\base, #8 * 28]
	.endm

/* Store or load every vector register, moving \at along. */
	.macro	move_vectors, op, at
	\op	{v0.2d - v3.2d}, [\at], #64
	\op	{v4.2d - v7.2d}, [\at], #64
	\op	{v8.2d - v11.2d}, [\at], #64
	\op	{v12.2d - v15.2d}, [\at], #64
	\op	{v16.2d - v19.2d}, [\at], #64
	\op	{v20.2d - v23.2d}, [\at], #64
	\op	{v24.2d - v27.2d}, [\at], #64
	\op	{v28.2d - v31.2d}, [\at], #64
	.endm

/* Empty a held core's stack, and its shadow call stack if the kernel has those. Clobbers x0. */
	.macro	fresh_stacks
	mrs	x0, sp_el0
#ifdef CONFIG_SHADOW_CALL_STACK
	ldr	x18, [x0, #TSK_TI_SCS_BASE]
#endif
	ldr	x0, [x0, #TSK_STACK]
	add	sp, x0, #THREAD_SIZE
	mov	x29, xzr
	.endm

/* Keep what back_to_caller needs, and give the hyplet its stack and its return. Clobbers x6. */
	.macro	begin_call
	stp	x5, x30, [sp, #-32]!
	stp	x29, x18, [sp, #16]
	ldp	x6, x30, [x5, #FRAME_STACK]
	msr	sp_el0, x6
	.endm

/* No kernel address reaches the hyplet. One load clears two registers. */
	.macro	scrub, pairs:vararg
	.irp	pair, \pairs
	ldp	\pair, [x5, #FRAME_ZEROS]
	.endr
	.endm

	.macro	scrub_from_x14
	scrub	"x14, x15", "x16, x17", "x18, x19", "x20, x21"
	scrub	"x22, x23", "x24, x25", "x26, x27", "x28, x29"
	.endm

	.text
/* From the boot page, with the MMU on */
SYM_FUNC_START(hyplet_core_entry)
	fresh_stacks
	bl	arch_core_entry
SYM_FUNC_END(hyplet_core_entry)

/*
 * In:       x0 = the first argument, x1 = the next four, x5 = struct arch_frame
 * Out:      x0 = the hyplet's x0, x1 = the syndrome, x2 = the hyplet's pc, x5 as it was
 * Clobbers: every other register but x29, sp, and x18, which may point to a shadow call stack
 * Requires: ELR, SPSR and the hyplet's page table are loaded; interrupts masked
 */
SYM_CODE_START(hyplet_enter)
	begin_call
	ldp	x3, x4, [x1, #16]
	ldp	x1, x2, [x1]
	scrub	"x6, x7", "x8, x9", "x10, x11", "x12, x13"
	scrub_from_x14
	mov	x5, xzr
	to_hyplet
SYM_CODE_END(hyplet_enter)

/*
 * The same, but not before a deadline. All that doesn't depend on the time comes before the wait.
 * In:       x0 = the deadline, x1 = the arguments after the time, x2 = struct hyplet_clock,
 *           x3 = where the counter and the time go, x4 = another place for the time,
 *           x5 = struct arch_frame
 */
SYM_CODE_START(hyplet_enter_at)
	begin_call
	ldp	x8, x9, [x2]
	ldr	x10, [x2, #CLOCK_OFFSET]
	mov	x11, x3
	mov	x12, x4
	ldp	x3, x4, [x1, #16]
	ldp	x1, x2, [x1]
	mov	x13, xzr
	scrub_from_x14
	isb
1:	mrs	x6, cntvct_el0
	cmp	x6, x0
	b.lo	1b
	madd	x7, x6, x8, x10			// as clock_time_ns()
	umulh	x0, x6, x9
	add	x0, x0, x7
	str	x6, [x5, #FRAME_START]
	stp	x6, x0, [x11]
	str	x0, [x12]
	scrub	"x6, x7", "x8, x9", "x10, x11", "x12, x5"
	to_hyplet
SYM_INNER_LABEL(hyplet_enter_end, SYM_L_GLOBAL)
SYM_CODE_END(hyplet_enter_at)

/*
 * Go on with a call that was interrupted.
 * In:       x5 = struct arch_frame
 * Out:      as hyplet_enter, and it clobbers the same
 * Requires: the hyplet's page table is loaded; interrupts masked
 */
SYM_CODE_START(hyplet_resume)
	stp	x5, x30, [sp, #-32]!
	stp	x29, x18, [sp, #16]
	mov	x0, x5
	add	x1, x0, #FRAME_SAVED
	add	x2, x1, #SAVED_VECTORS
	move_vectors ld1, x2
	ldp	x2, x3, [x1, #SAVED_FPSR]
	msr	fpsr, x2
	msr	fpcr, x3
	ldp	x2, x3, [x1, #SAVED_PC]
	msr	elr_el1, x2
	msr	spsr_el1, x3
	ldp	x30, x2, [x1, #8 * 30]
	msr	sp_el0, x2
	/* The first four wait on the stack, as they do in timer_interrupt. */
	ldp	x2, x3, [x1]
	stp	x2, x3, [sp, #-32]!
	ldp	x2, x3, [x1, #8 * 2]
	stp	x2, x3, [sp, #16]
	move_registers ldp, x1

	/* The pause counts against neither the budget, the grace nor the call's time. */
	isb
	mrs	x1, cntvct_el0
	ldp	x2, x3, [x0, #FRAME_GRACE_ENDS]
	sub	x1, x1, x3
	add	x2, x2, x1
	str	x2, [x0, #FRAME_GRACE_ENDS]
	ldr	x3, [x0, #FRAME_START]
	add	x1, x1, x3
	str	x1, [x0, #FRAME_START]
	ldr	x3, [x0, #FRAME_EXPIRIES]
	cbnz	x3, .Lset_timer
	ldr	x3, [x0, #FRAME_BUDGET]
	add	x2, x1, x3
	b	.Lset_timer
SYM_CODE_END(hyplet_resume)

/*
 * Let a pending SError in, which is the only way to be rid of it. Taking it masks everything again
 * and leaves the stack and x30 as they were, so the vector needs no eret.
 */
SYM_FUNC_START(hyplet_discard_serror)
	mrs	x0, elr_el1			// a call may have been prepared
	mrs	x1, spsr_el1
	msr	daifclr, #4
	isb
	msr	daifset, #4
.Lserror_taken:
	msr	elr_el1, x0
	msr	spsr_el1, x1
	ret
SYM_FUNC_END(hyplet_discard_serror)

/* A held core's task is never switched out, so this word of it is free. It is 0 outside a try. */
#define TRY_FRAME THREAD_CPU_CONTEXT

/*
 * Call a C function on a held core, and come back even if it faults.
 * In:       x0 to x2 = its arguments, x3 = the function
 * Out:      x0 = 0, or the pc of its fault, of which ESR and FAR then tell
 */
SYM_FUNC_START(hyplet_try_call)
	stp	x29, x30, [sp, #-128]!
	mov	x29, sp
	stp	x18, x19, [sp, #16]
	stp	x20, x21, [sp, #32]
	stp	x22, x23, [sp, #48]
	stp	x24, x25, [sp, #64]
	stp	x26, x27, [sp, #80]
	mrs	x4, elr_el1			// a call may have been prepared
	mrs	x5, spsr_el1
	stp	x4, x5, [sp, #96]
	str	x28, [sp, #112]
	mrs	x19, sp_el0
	str	x29, [x19, #TRY_FRAME]
	blr	x3
	str	xzr, [x19, #TRY_FRAME]
	mov	x0, xzr
	ldr	x19, [sp, #24]
	ldp	x29, x30, [sp], #128
	ret

/* From kernel_fault, with x0 = the task and x1 = the frame above */
.Ltry_has_faulted:
	str	xzr, [x0, #TRY_FRAME]
	mov	sp, x1
	mrs	x0, elr_el1
	adr	x1, 1f
	msr	elr_el1, x1
	eret					// undoes what the exception did to PSTATE
	dsb	nsh				// with the isb, stops speculation past the eret
	isb
1:	ldp	x18, x19, [sp, #16]
	ldp	x20, x21, [sp, #32]
	ldp	x22, x23, [sp, #48]
	ldp	x24, x25, [sp, #64]
	ldp	x26, x27, [sp, #80]
	ldp	x4, x5, [sp, #96]
	msr	elr_el1, x4
	msr	spsr_el1, x5
	ldr	x28, [sp, #112]
	ldp	x29, x30, [sp], #128
	ret
SYM_FUNC_END(hyplet_try_call)

	.macro	back_to_caller
	mrs	x2, elr_el1
	ldp	x29, x18, [sp, #16]
	ldp	x5, x30, [sp], #32
	ldr	x6, [x5, #FRAME_TASK]
	msr	sp_el0, x6			// compiled code finds `current` here
	ret
	.endm

	.balign	0x800
SYM_CODE_START(hyplet_vectors)
	.rept	7				// from kernel mode
	.balign	0x80
	b	kernel_fault
	.endr

	.balign	0x80				// SError in kernel mode, which one place lets in
	b	.Lserror_taken

	.balign	0x80				// synchronous: a return or a fault
	mrs	x1, esr_el1
	back_to_caller

	.balign	0x80				// IRQ
	b	timer_interrupt

	.rept	6				// FIQ, SError and AArch32, none of which is let in
	.balign	0x80
	mov	x1, #-1
	back_to_caller
	.endr

	.macro	read_timer, to
alternative_if ARM64_HAS_VIRT_HOST_EXTN
	mrs	\to, REG_CNTV_CVAL_EL02
alternative_else
	mrs	\to, cntv_cval_el0
alternative_endif
	.endm

/*
 * For the lab's tests, two things that a board does and QEMU doesn't. Both take x0 = struct
 * arch_frame and x1 = the counter, and clobber x2.
 */

/* The core stalls once, for lab_stall ticks. x1 moves on. */
	.macro	lab_stall
#ifdef HYPLET_LAB
	ldr	x2, [x0, #FRAME_LAB_STALL]
	str	xzr, [x0, #FRAME_LAB_STALL]
	add	x2, x1, x2
1:	isb
	mrs	x1, cntvct_el0
	cmp	x1, x2
	b.lo	1b
#endif
	.endm

/* The interrupt comes again although the timer has moved, lab_bounces times in all. */
	.macro	lab_bounce
#ifdef HYPLET_LAB
	ldr	x2, [x0, #FRAME_LAB_BOUNCES]
	cbz	x2, 1f
	sub	x2, x2, #1
	str	x2, [x0, #FRAME_LAB_BOUNCES]
	b	.Llook_at_timer
1:
#endif
	.endm

/*
 * The timer has interrupted a hyplet. Set it again and carry on, put the call aside for the engine,
 * or cut it off. The interrupt is never acknowledged; moving the timer withdraws it.
 */
timer_interrupt:
	stp	x0, x1, [sp, #-32]!
	stp	x2, x3, [sp, #16]
	ldr	x0, [sp, #32]
.Llook_at_timer:
	isb
	mrs	x1, cntvct_el0
	/* A withdrawal takes time to pass through a real GIC, so this may be the last expiry again. */
	read_timer x2
	cmp	x1, x2
	b.lo	.Lcarry_on

	ldr	x3, [x0, #FRAME_EXPIRIES]
	cbnz	x3, .Lin_grace
	/* The timer was set before the deadline, so a call that began late still has time. */
	ldp	x2, x3, [x0, #FRAME_START]
	add	x2, x2, x3
	cmp	x1, x2
	b.lo	.Lhas_time

	/* Over its budget. The grace counts from now, so a stall until now has used none of it. */
	mov	x3, #1
	str	x3, [x0, #FRAME_EXPIRIES]
	lab_stall
	ldr	x2, [x0, #FRAME_OVER_BUDGET]
	ldr	x3, [x2]
	add	x3, x3, #1
	str	x3, [x2]
	ldr	x2, [x0, #FRAME_GRACE]
	cbnz	x2, .Lallow_more
	b	.Lcut_off

.Lin_grace:
	ldr	x2, [x0, #FRAME_GRACE_ENDS]
	cmp	x1, x2
	b.lo	.Lhas_time
	add	x2, x3, #1
	str	x2, [x0, #FRAME_EXPIRIES]
	ldr	x2, [x0, #FRAME_SLICES]
	cmp	x3, x2
	b.hi	.Lcut_off
	/* An emulator can be so slow that each resumption ends before the hyplet has moved. */
	mov	x2, #-1
	str	x2, [x0, #FRAME_INTERRUPT_AT]
	ldr	x2, [x0, #FRAME_SLICE]
.Lallow_more:
	add	x2, x1, x2
	str	x2, [x0, #FRAME_GRACE_ENDS]
.Lhas_time:					// until x2
	ldr	x3, [x0, #FRAME_INTERRUPT_AT]
	cmp	x1, x3
	b.hs	.Lput_aside
.Lset_timer:					// for x2, or for an interruption that comes sooner
	ldr	x3, [x0, #FRAME_INTERRUPT_AT]
	cmp	x2, x3
	csel	x2, x2, x3, lo
alternative_if ARM64_HAS_VIRT_HOST_EXTN
	msr	REG_CNTV_CVAL_EL02, x2
alternative_else
	msr	cntv_cval_el0, x2
alternative_endif
.Lcarry_on:
	lab_bounce
	ldp	x2, x3, [sp, #16]
	ldp	x0, x1, [sp], #32
	to_hyplet

.Lcut_off:
	add	sp, sp, #32
	mov	x1, #SYNDROME_BUDGET
	back_to_caller

.Lput_aside:
	str	x1, [x0, #FRAME_PAUSED_AT]
	add	x1, x0, #FRAME_SAVED
	move_registers stp, x1
	ldp	x4, x5, [sp, #16]
	ldp	x2, x3, [sp], #32
	stp	x2, x3, [x1]
	stp	x4, x5, [x1, #8 * 2]
	mrs	x2, sp_el0
	stp	x30, x2, [x1, #8 * 30]
	mrs	x2, elr_el1
	mrs	x3, spsr_el1
	stp	x2, x3, [x1, #SAVED_PC]
	mrs	x2, fpsr
	mrs	x3, fpcr
	stp	x2, x3, [x1, #SAVED_FPSR]
	add	x2, x1, #SAVED_VECTORS
	move_vectors st1, x2
	mov	x1, #SYNDROME_INTERRUPTED
	back_to_caller

/* An offlet or a GPIO driver has faulted. Outside a try, drop its stack and go on without it. */
kernel_fault:
	mrs	x0, sp_el0
	ldr	x1, [x0, #TRY_FRAME]
	cbnz	x1, .Ltry_has_faulted
SYM_INNER_LABEL(hyplet_kernel_fault, SYM_L_GLOBAL)
	fresh_stacks
	bl	arch_kernel_fault
SYM_CODE_END(hyplet_vectors)

	.section .rodata
	.balign	4
/* Copied to ARCH_STUB_ADDRESS, where every hyplet returns. A system call anywhere else is a fault. */
SYM_DATA_START(hyplet_return_stub)
	svc	#0
SYM_DATA_END(hyplet_return_stub)
