/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The first word of Linux's store, where firmware starts Linux's domain.
 * In:       a0 = this hart's number
 * Requires: S-mode, with the MMU and interrupts off
 */
	.section .start, "ax"
	.globl	linux_entry_start
linux_entry_start:
	lla	a1, linux_entry_table
	ld	sp, 0(a1)
	j	linux_entry
