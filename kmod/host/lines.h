/* SPDX-License-Identifier: GPL-2.0-only */
/* GPIO lines, requested from gpiolib so that everyone sees their owner. Callers hold hyplet_lock.
 */
#ifndef HOST_LINES_H
#define HOST_LINES_H

#include <linux/device.h>

#include "include/offlet.h"
#include "uapi/hyplet.h"

struct line {
	struct gpio_desc *desc;
	const struct hyplet_pin *pin;
};

struct lines {
	struct line inputs[HYPLET_MAX_PINS];
	struct line outputs[HYPLET_MAX_PINS];
	struct line interrupt;
};

void lines_init(struct device *consumer);

/*
 * Request a task's lines, set its outputs safe and point @io at their drivers. Outputs that
 * @earlier holds are taken over without a gap. On failure nothing is held and @earlier is whole.
 */
int lines_claim(struct lines *lines, const struct hyplet_config *config, struct offlet_io *io,
		struct lines *earlier, char *why);
void lines_keep_only_outputs(struct lines *lines);
void lines_release(struct lines *lines);

/* Whether any of them is on @device, or on one of its children. */
bool lines_depend_on(const struct lines *lines, const struct device *device);

#endif
