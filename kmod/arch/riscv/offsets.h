/* SPDX-License-Identifier: GPL-2.0-only */
/* Offsets that assembly shares with C, which asserts each against its structure. */
#ifndef RISCV_OFFSETS_H
#define RISCV_OFFSETS_H

/* struct arch_frame */
#define FRAME_KERNEL_SP 0
#define FRAME_KERNEL_RA 8
#define FRAME_KERNEL_S0 16
#define FRAME_KERNEL_GP 24
#define FRAME_TASK 32
#define FRAME_STACK_TOP 40
#define FRAME_RETURN_ADDRESS 48
#define FRAME_THREAD_POINTER 56
#define FRAME_GLOBAL_POINTER 64
#define FRAME_START 72
#define FRAME_SAVED 216

/* struct arch_registers, whose x[] comes first */
#define SAVED_FLOATS 256
#define SAVED_FCSR 512
#define SAVED_PC 520

/* struct hyplet_clock, whose whole and fraction come first */
#define CLOCK_OFFSET 16

/* struct hart_boot */
#define BOOT_TABLE 0
#define BOOT_ENTRY 8
#define BOOT_TASK 16
#define BOOT_GLOBAL_POINTER 24

/* The syndrome of a call is its scause, or one of these, which no processor gives. */
#define SYNDROME_BUDGET (-1)
#define SYNDROME_INTERRUPTED (-2)
#define SYNDROME_ASSERTION (-3)

/* What budget_timer_expired() returns in place of a syndrome, if the call goes on */
#define TIMER_CARRY_ON 0

#endif
