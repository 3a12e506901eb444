/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From firmware into the nanovisor, into a hyplet in U-mode, and back out through the vector.
 * sscratch points to the struct arch_frame while a hyplet runs, and is 0 at all other times.
 */
#include <linux/linkage.h>
#include <asm/asm-offsets.h>
#include <asm/csr.h>

#include "offsets.h"

#define SENVCFG 0x10a
#define SENVCFG_ZERO_BLOCKS 0x80

	.option	norelax
	.option	arch, +d

/* Store or load every integer register but a5, which points to the struct arch_frame. */
	.macro	move_integers, op
	.irp	n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, \
		16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\op	x\n, FRAME_SAVED + 8 * \n(a5)
	.endr
	.endm

#define SAVED_T0 (FRAME_SAVED + 8 * 5)
#define SAVED_A5 (FRAME_SAVED + 8 * 15)
#define EVERY_FLOAT 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, \
	16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

	.macro	move_floats, op, frame
	.irp	n, EVERY_FLOAT
	\op	f\n, FRAME_SAVED + SAVED_FLOATS + 8 * \n(\frame)
	.endr
	.endm

/* Empty the hart's stack. Its task never enters the kernel, so this word is free to hold the top. */
	.macro	fresh_stack
	ld	sp, TASK_TI_KERNEL_SP(tp)
	li	s0, 0
	.endm

/* Keep what back_to_caller needs. */
	.macro	keep_caller
	sd	sp, FRAME_KERNEL_SP(a5)
	sd	ra, FRAME_KERNEL_RA(a5)
	sd	s0, FRAME_KERNEL_S0(a5)
	.endm

/* The same, and give the hyplet its stack, its return and its two pointers. */
	.macro	begin_call
	keep_caller
	csrw	sscratch, a5
	ld	sp, FRAME_STACK_TOP(a5)
	ld	ra, FRAME_RETURN_ADDRESS(a5)
	ld	tp, FRAME_THREAD_POINTER(a5)
	ld	gp, FRAME_GLOBAL_POINTER(a5)
	.endm

/* The four arguments after the first, from where a1 points */
	.macro	load_arguments
	ld	a4, 24(a1)
	ld	a3, 16(a1)
	ld	a2, 8(a1)
	ld	a1, 0(a1)
	.endm

/* No kernel address reaches the hyplet. */
	.macro	scrub, registers:vararg
	.irp	register, \registers
	li	\register, 0
	.endr
	.endm

	.macro	scrub_unused
	scrub	s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, a6, a7, t6
	.endm

/* A hyplet may have overwritten any register. Compiled code needs these three. */
	.macro	back_to_kernel
	csrw	sscratch, zero
	ld	sp, FRAME_KERNEL_SP(a5)
	ld	tp, FRAME_TASK(a5)
	ld	gp, FRAME_KERNEL_GP(a5)
	.endm

	.macro	back_to_caller
	csrr	a2, sepc
	ld	ra, FRAME_KERNEL_RA(a5)
	ld	s0, FRAME_KERNEL_S0(a5)
	ret
	.endm

	.text
/*
 * Firmware starts a hart here, with its MMU off. No page table maps this code at its physical
 * address, so the first fetch through the MMU faults, and the vector is a virtual address.
 * In:       a1 = the physical address of a struct hart_boot
 */
	.balign	64				// it must lie in one page: a module's are scattered
SYM_CODE_START_NOALIGN(hyplet_hart_start)
	csrw	sie, zero
	ld	t0, BOOT_ENTRY(a1)
	csrw	stvec, t0
	ld	tp, BOOT_TASK(a1)
	ld	gp, BOOT_GLOBAL_POINTER(a1)
	ld	t0, BOOT_TABLE(a1)
	sfence.vma				// drops what it had from Linux's time
	csrw	satp, t0
1:	sfence.vma				// if the hart has fetched ahead
	j	1b
SYM_CODE_END(hyplet_hart_start)

SYM_CODE_START(hyplet_hart_entry)
	fence.i
	csrw	sscratch, zero
	/*
	 * Whatever Linux's last process had switched on goes off, but for what libc's memset() may
	 * use. An older hart has no such register, and takes a trap to the same place.
	 */
	lla	t0, 1f
	csrw	stvec, t0
	li	t0, SENVCFG_ZERO_BLOCKS
	csrw	SENVCFG, t0
	.balign	4
1:	lla	t0, hyplet_vectors
	csrw	stvec, t0
	fresh_stack
	tail	arch_core_entry
SYM_CODE_END(hyplet_hart_entry)

/*
 * In:       a0 = the first argument, a1 = the next four, a5 = struct arch_frame
 * Out:      a0 = the hyplet's a0, a1 = the syndrome, a2 = the hyplet's pc, a5 as it was
 * Clobbers: every other register but s0, sp, tp and gp
 * Requires: sepc and the hyplet's page table are loaded; sstatus.SPP is clear
 */
SYM_CODE_START(hyplet_enter)
	begin_call
	load_arguments
	scrub_unused
	scrub	t0, t1, t2, t3, t4, t5, a5
	sret
SYM_CODE_END(hyplet_enter)

/*
 * The same, but not before a deadline. All that doesn't depend on the time comes before the wait.
 * In:       a0 = the deadline, a1 = the arguments after the time, a2 = struct hyplet_clock,
 *           a3 = where the counter and the time go, a4 = another place for the time,
 *           a5 = struct arch_frame
 */
SYM_CODE_START(hyplet_enter_at)
	begin_call
	ld	t1, 0(a2)
	ld	t2, 8(a2)
	ld	t3, CLOCK_OFFSET(a2)
	mv	t4, a3
	mv	t5, a4
	load_arguments
	scrub_unused
1:	rdtime	t0
	bltu	t0, a0, 1b
	mul	t1, t0, t1			// as clock_time_ns()
	mulhu	a0, t0, t2
	add	t1, t1, t3
	add	a0, a0, t1
	sd	t0, FRAME_START(a5)
	sd	t0, 0(t4)
	sd	a0, 8(t4)
	sd	a0, 0(t5)
	scrub	t0, t1, t2, t3, t4, t5, a5
	sret
SYM_INNER_LABEL(hyplet_enter_end, SYM_L_GLOBAL)
SYM_CODE_END(hyplet_enter_at)

/*
 * Go on with a call that was interrupted.
 * In:       a5 = struct arch_frame
 * Out:      as hyplet_enter, and it clobbers the same
 * Requires: the hyplet's page table is loaded
 */
SYM_CODE_START(hyplet_resume)
	keep_caller
	move_floats fld, a5
	ld	t0, FRAME_SAVED + SAVED_FCSR(a5)
	fscsr	t0
	ld	t0, FRAME_SAVED + SAVED_PC(a5)
	csrw	sepc, t0
	mv	s1, a5
	mv	a0, a5
	call	budget_timer_resume

.Lcarry_on:					// with s1 = struct arch_frame
	mv	a5, s1
	/* The hyplet may be between an lr and its sc, which must not succeed on another's lr. */
	addi	t0, a5, FRAME_SAVED		// the word for x0, which nothing reads
	sc.d	zero, zero, (t0)
	csrw	sscratch, a5
	move_integers ld
	ld	a5, SAVED_A5(a5)
	sret
SYM_CODE_END(hyplet_resume)

	.balign	64
SYM_CODE_START_NOALIGN(hyplet_vectors)
	csrrw	a5, sscratch, a5
	beqz	a5, .Lkernel_fault
	sd	t0, SAVED_T0(a5)
	csrr	t0, scause
	bltz	t0, .Ltimer_interrupt
	mv	a1, t0				// a return or a fault
	back_to_kernel
	back_to_caller

/* No other interrupt is enabled. C decides whether the call goes on, is put aside or is cut off. */
.Ltimer_interrupt:
	csrr	t0, sscratch
	sd	t0, SAVED_A5(a5)
	ld	t0, SAVED_T0(a5)
	move_integers sd
	back_to_kernel
	mv	s1, a5
	mv	a0, a5
	call	budget_timer_expired
	beqz	a0, .Lcarry_on			// TIMER_CARRY_ON
	mv	a1, a0
	mv	a5, s1
	move_floats fsd, a5
	frcsr	t0
	sd	t0, FRAME_SAVED + SAVED_FCSR(a5)
	csrr	t0, sepc
	sd	t0, FRAME_SAVED + SAVED_PC(a5)
	back_to_caller

/* An offlet or a GPIO driver has faulted. Drop its stack, and go on without it. */
.Lkernel_fault:
	csrw	sscratch, zero
	fresh_stack
	tail	arch_kernel_fault
SYM_CODE_END(hyplet_vectors)

/* A hyplet's entry clears only the integer registers. This clears the rest, after a secret one. */
SYM_FUNC_START(hyplet_clear_floats)
	.irp	n, EVERY_FLOAT
	fmv.d.x	f\n, zero
	.endr
	fscsr	zero
	ret
SYM_FUNC_END(hyplet_clear_floats)

	.section .rodata
	.balign	4
/* Copied to ARCH_STUB_ADDRESS, where every hyplet returns. A system call anywhere else is a fault. */
SYM_DATA_START(hyplet_return_stub)
	ecall
SYM_DATA_END(hyplet_return_stub)
