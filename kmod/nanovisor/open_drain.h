/* SPDX-License-Identifier: GPL-2.0-only */
/* What stands in for a GPIO driver's set, on an open-drain output. */
#ifndef NANOVISOR_OPEN_DRAIN_H
#define NANOVISOR_OPEN_DRAIN_H

/* @chip is a struct gpio_chip. A @level of 0 pulls the line low, and any other lets go of it. */
void open_drain_set(void *chip, unsigned int offset, int level);

/* The same, for a core with no per-CPU data, which can't queue for the driver's lock */
void open_drain_set_with_retries(void *chip, unsigned int offset, int level);

#endif
