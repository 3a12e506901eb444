/* SPDX-License-Identifier: GPL-2.0-only */
/* The payload's first instructions, and the two things that it maps for every hyplet. */
#include <linux/linkage.h>

	.option	norelax

/* Firmware starts the hart here, with its MMU off. The struct engine_header follows. */
	.section .start, "ax"
SYM_CODE_START_NOALIGN(payload_start)
	tail	take_stack
SYM_CODE_END(payload_start)

	.text
take_stack:
	csrw	sie, zero
	lla	t0, wait_for_ever
	csrw	stvec, t0
	lla	sp, stack_top
	call	payload_boot
	j	wait_for_ever

/* Until the MMU is on there is no way to report a fault, and no pin has been touched. */
	.balign	4
wait_for_ever:
	wfi
	j	wait_for_ever

	.section .rodata
	.balign	4096
SYM_DATA_START(hyplet_services_start)
	.incbin	SERVICES_FILE
	.balign	4096
SYM_DATA_START(hyplet_services_end)

	.bss
	.balign	16
	.space	32768
SYM_DATA_START(stack_top)
	.space	256			// a rehearsal reads a little above the stack pointer
