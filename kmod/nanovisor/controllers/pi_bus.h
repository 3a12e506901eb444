/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Polled drivers for a Raspberry Pi 3 or 4's SPI0 and BSC, which is its I2C controller. They never
 * enable an interrupt, and no step has more than BUS_STEP_ACCESSES accesses.
 */
#ifndef NANOVISOR_PI_BUS_H
#define NANOVISOR_PI_BUS_H

/* The unit tests bring their own readl() and writel(). */
#ifdef __KERNEL__
#include <linux/io.h>
#endif

#include "engine/bus/transfer.h"

/* Both blocks divide the core clock by an even number of 16 bits. */
#define PI_MOST_DIVIDER 0xfffe

/* Both take nine clocks for a byte. */
#define PI_FRAME_CLOCKS 9

/* A job's transfer.controller. A time is in ticks of the counter. */
struct pi_bus {
	void __iomem *registers;
	u32 divider;
	u32 stretch_clocks; /* the BSC's own time-out; 0 for none */
	u64 slowest_frame; /* while the core clock is at its lowest */
	u64 least_patience;
	struct offlet_pin sda, scl; /* the BSC can't tell that one of them is held low */

	unsigned int sent, received;
	bool has_sent_all; /* so what is in the BSC's FIFO has been received */
};

/*
 * How long a message may show no progress, if no device holds it up. Once it is in a FIFO, all of
 * it can go by with nothing to see. Three more frames cover I2C's addresses, starts and stop.
 */
static inline u64 pi_bus_patience(const struct transfer *transfer)
{
	const struct pi_bus *bus = transfer->controller;
	u64 frames = transfer->message.out_count + transfer->message.in_count + 3;

	return frames * bus->slowest_frame + bus->least_patience;
}

extern const struct bus_driver spi_on_pi, i2c_on_pi;

/* For Linux, while no job has the block: end any transfer, and turn its interrupts off. */
void pi_spi_reset(void __iomem *registers);
void pi_i2c_abort(void __iomem *registers);
/* The BSC may take a frame or so to finish after an abort, and is only then switched off. */
bool pi_i2c_is_active(void __iomem *registers);
void pi_i2c_reset(void __iomem *registers);

/* Linux's driver may not set these again when it returns. */
struct pi_i2c_timing {
	u32 divider, delays, stretch_clocks;
};

struct pi_i2c_timing pi_i2c_read_timing(void __iomem *registers);
void pi_i2c_write_timing(void __iomem *registers, struct pi_i2c_timing timing);

#endif
