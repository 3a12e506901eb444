// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The lines of an SPI device. Its other keys are those of any bus, and engine/bus runs it. */
#include "builtin.h"

const struct offlet_descriptor offlet_spi = {
	.ops.name = "spi",
	.help = "One transfer with an SPI device in each cycle",
	.protocol = HYPLET_SPI,
	.lines = {
		{
			.name = "select",
			.help = "The device's chip select; active low by default",
			.direction = OFFLET_OUTPUT,
			.index = HYPLET_SPI_SELECT,
			.required = true,
			.is_active_low = true,
			.fixed_safe = "a select always rests inactive",
		},
		{
			.name = "sck",
			.help = "The clock",
			.direction = OFFLET_OUTPUT,
			.index = HYPLET_SPI_SCK,
			.fixed_safe = "the clock rests where 'mode' has it",
		},
		{
			.name = "mosi",
			.help = "The data to the device",
			.direction = OFFLET_OUTPUT,
			.index = HYPLET_SPI_MOSI,
		},
		{
			.name = "miso",
			.help = "The data from the device",
			.direction = OFFLET_INPUT,
			.index = HYPLET_SPI_MISO,
		},
	},
};
