/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The controllers that a task's `bus` can name: those on a Raspberry Pi 3 or 4's header. */
#ifndef UAPI_PI_CONTROLLERS_H
#define UAPI_PI_CONTROLLERS_H

#include "abi.h"

/* The module refuses a task with this errno when the cause is its `bus`, and only then. */
#define HYPLET_CONTROLLER_REFUSED (-ENOLINK)

#define PI_CONTROLLERS 2
#define PI_MOST_DATA_PINS 3

struct pi_controller {
	const char *name;
	enum hyplet_protocol protocol;
	const char *node; /* in the device tree */
	const char *dtparam; /* what enables it, in config.txt */
	const char *line_keys; /* what a task file can have in place of `bus` */
	/* These are numbers of GPIOs. Those of each kind are neighbours. */
	unsigned int first_data_pin, data_pins;
	unsigned int first_select, selects; /* Linux's driver wants these as GPIO lines */
};

static const struct pi_controller pi_controllers[PI_CONTROLLERS] = {
	{
		.name = "spi0",
		.protocol = HYPLET_SPI,
		.node = "spi@7e204000",
		.dtparam = "spi",
		.line_keys = "'sck', 'mosi' and 'miso'",
		.first_data_pin = 9,
		.data_pins = 3,
		.first_select = 7,
		.selects = 2,
	},
	{
		.name = "i2c1",
		.protocol = HYPLET_I2C,
		.node = "i2c@7e804000",
		.dtparam = "i2c_arm",
		.line_keys = "'scl' and 'sda'",
		.first_data_pin = 2,
		.data_pins = 2,
	},
};

/* The one controller of @protocol, which is SPI or I2C */
static inline const struct pi_controller *pi_controller_for(__u32 protocol)
{
	return &pi_controllers[protocol == HYPLET_I2C];
}

#endif
