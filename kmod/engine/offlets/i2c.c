// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The lines of an I2C device. Its other keys are those of any bus, and engine/bus runs it. */
#include "builtin.h"

#define RESTS_RELEASED "an I2C line is always let go when it is at rest"

const struct offlet_descriptor offlet_i2c = {
	.ops.name = "i2c",
	.help = "One transfer with an I2C device in each cycle",
	.protocol = HYPLET_I2C,
	.lines = {
		{
			.name = "scl",
			.help = "The clock; open-drain by default",
			.direction = OFFLET_OUTPUT,
			.index = HYPLET_I2C_SCL,
			.fixed_safe = RESTS_RELEASED,
		},
		{
			.name = "sda",
			.help = "The data; open-drain by default",
			.direction = OFFLET_OUTPUT,
			.index = HYPLET_I2C_SDA,
			.fixed_safe = RESTS_RELEASED,
		},
		{
			.name = "sda_in",
			.help = "An input that reads the data, if sda only pulls it low through a diode",
			.direction = OFFLET_INPUT,
			.index = HYPLET_I2C_SDA_IN,
			.reads = "sda",
		},
		{
			.name = "scl_in",
			.help = "An input that reads the clock, if scl only pulls it low through a diode",
			.direction = OFFLET_INPUT,
			.index = HYPLET_I2C_SCL_IN,
			.reads = "scl",
			.may_be_blind = true,
		},
	},
};
