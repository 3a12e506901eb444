/* SPDX-License-Identifier: MIT */
/*
 * A user's own payload for rv-partition, which shares no code with offlet's. It tries the walls,
 * and then toggles GPIO17 and restarts Linux, for ever.
 *
 * It reports by writing to the chip's register of drive strengths, which QEMU logs: the cause of
 * each access's trap, or 0, in the order that tests/guest/test_partition.py lists them.
 */
#include "restart_calls.h"

#define GPIO 0x10060000
#define OUTPUT_ENABLE 0x8
#define OUTPUT_VALUE 0xc
#define DRIVE_STRENGTH 0x14
#define TICKS_A_MILLISECOND 1000

.macro	try instruction, address
	lla	t0, 1f
	csrw	stvec, t0
	csrw	scause, zero
	li	t1, \address
	\instruction
	.balign	4
1:	csrr	t0, scause
	sw	t0, DRIVE_STRENGTH(s0)
.endm

.macro	load_and_store address
	try	"lw t2, (t1)", \address
	try	"sw zero, (t1)", \address
.endm

.macro	firmware function
	li	a7, RESTART_EXTENSION
	li	a6, \function
	ecall
.endm

	.globl	_start
_start:	li	s0, GPIO
	load_and_store 0x90100000	/* its own memory */
	load_and_store 0x90800800	/* the shared page */
	load_and_store 0x80200000	/* Linux's memory */
	load_and_store 0xa0000000	/* Linux's store */
	load_and_store 0x80000000	/* firmware */
	load_and_store 0x10010010	/* Linux's UART */
	load_and_store 0x0c000004	/* the PLIC */
	try	"jr t1", 0x80200000

	li	s1, 1			/* the pin's level */
	sw	s1, OUTPUT_ENABLE(s0)
	li	s2, 1			/* Linux's next life in ms, which doubles */

live:	mv	s3, s2
toggle:	sw	s1, OUTPUT_VALUE(s0)
	xori	s1, s1, 1
	rdtime	t0
	addi	t0, t0, TICKS_A_MILLISECOND
1:	rdtime	t1
	bltu	t1, t0, 1b
	addi	s3, s3, -1
	bgtz	s3, toggle

	firmware RESTART_CALL_STOP_LINUX
	firmware RESTART_CALL_START_LINUX
	bnez	a0, toggle
	slli	s2, s2, 1
	j	live
