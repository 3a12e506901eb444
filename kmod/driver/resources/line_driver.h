/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a GPIO chip's get and set can be called from where a task runs. */
#ifndef RESOURCES_LINE_DRIVER_H
#define RESOURCES_LINE_DRIVER_H

#include <linux/gpio/driver.h>

#include "include/offlet.h"
#include "uapi/abi.h"

/* User space has judged the driver by its name. This refuses for what only the kernel can see. */
int line_driver_check(const struct gpio_chip *chip, const struct hyplet_config *config, char *why);

/* Make @pin, which has its chip already, change direction in place of changing level. */
int line_driver_use_open_drain(struct offlet_pin *pin, const struct hyplet_config *config,
			       char *why);

#endif
