/* SPDX-License-Identifier: MIT */
/*
 * A Pi's SPI0 and BSC as their manual has them, with what QEMU's models leave out: time, the BSC's
 * one FIFO, its repeated start, and a device that stretches the clock. Each has one device, which
 * sends 0xa0, 0xa1 and so on. The drivers are built with this file in place of <linux/io.h>.
 */
#ifndef TESTS_PI_BLOCKS_H
#define TESTS_PI_BLOCKS_H

#include "include/freestanding.h"

#define __iomem /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

u32 readl(const void *address);
void writel(u32 value, void *address);

#define FIRST_ANSWER 0xa0

struct pi_blocks {
	u64 now_ns;
	u64 frame_ns; /* of a byte and its ninth clock */
	unsigned int accesses;
	/* What went by, such as "S 90 03 Sr 91 a0 P". On SPI the select is "[" and "]". */
	char wire[1024];

	/* What the device does wrong, at this frame of the message. The first is 1. */
	unsigned int refuses_frame, stretches_frame;
	u64 stretch_ns;
	bool is_dead; /* the block does nothing at all */

	u32 spi_control_at_select;
	char spi_registers[32], bsc_registers[32]; /* only their addresses matter */
};

extern struct pi_blocks blocks;

void pi_blocks_reset(u64 frame_ns);
void pi_blocks_pass(u64 ns);
void pi_blocks_select(bool is_active);

#endif
