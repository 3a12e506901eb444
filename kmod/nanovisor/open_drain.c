// SPDX-License-Identifier: GPL-2.0-only
/*
 * An open-drain output is a low output or an input. Nothing here remembers which: Linux may set the
 * line safe while its core still uses it, and a remembered direction could then swallow a change.
 */
#include "open_drain.h"

#include <linux/gpio/driver.h>

#include "arch.h"

void open_drain_set(void *chip, unsigned int offset, int level)
{
	struct gpio_chip *gpio = chip;

	if (level)
		gpio->direction_input(gpio, offset);
	else
		gpio->direction_output(gpio, offset, 0);
}

void open_drain_set_with_retries(void *chip, unsigned int offset, int level)
{
	arch_set_with_retries(open_drain_set, chip, offset, level);
}
