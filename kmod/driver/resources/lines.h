/* SPDX-License-Identifier: GPL-2.0-only */
/* GPIO lines, requested from gpiolib so that everyone sees their owner. Callers hold hyplet_lock.
 */
#ifndef RESOURCES_LINES_H
#define RESOURCES_LINES_H

#include <linux/device.h>

#include "include/offlet.h"
#include "uapi/abi.h"

struct line {
	struct gpio_desc *desc;
	const struct hyplet_pin *pin;
	struct line *lender; /* the earlier run's output that `desc` is borrowed from */
	int lender_level; /* electrical, from before it was configured */
	bool configured;
};

struct lines {
	struct line inputs[HYPLET_MAX_PINS];
	struct line outputs[HYPLET_MAX_PINS];
	struct line interrupt;
};

void lines_init(struct device *consumer);

/*
 * Request a task's lines, set its outputs safe and point @io at their drivers. Outputs that
 * @earlier holds are borrowed, with no gap, and left as they are. On failure nothing is held and
 * @earlier is whole.
 */
int lines_claim(struct lines *lines, const struct hyplet_config *config, struct offlet_io *io,
		struct lines *earlier, char *why);

/* At the start: set borrowed lines up as the others are. They can still be returned. */
int lines_configure_borrowed(struct lines *lines, const char *task, char *why);

/* A loan ends in one of these. Returned lines are as they were when they were borrowed. */
void lines_own_borrowed(struct lines *lines);
void lines_return_borrowed(struct lines *lines);

bool lines_hold_outputs(const struct lines *lines);
void lines_keep_only_outputs(struct lines *lines);
void lines_release(struct lines *lines);

/* Whether any of them is on @device, or on one of its children. */
bool lines_depend_on(const struct lines *lines, const struct device *device);

#endif
