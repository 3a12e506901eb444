/* SPDX-License-Identifier: GPL-2.0-only */
/* GPIO lines, requested from gpiolib so that all can see their owner. Callers hold hyplet_lock. */
#ifndef RESOURCES_LINES_H
#define RESOURCES_LINES_H

#include <linux/device.h>

#include "include/offlet.h"
#include "uapi/abi.h"

enum line_role { LINE_INPUT, LINE_OUTPUT, LINE_INTERRUPT };

struct line {
	struct gpio_desc *desc; /* NULL once it is released, and while it is lent */
	struct line *shared; /* in place of `desc`: the use of this line that has the request */
	const struct hyplet_pin *pin;
	enum line_role role;
	struct line *lender; /* the earlier run's output that `desc` is borrowed from */
	int lender_level; /* electrical, from before it was configured */
	bool configured;
};

/* There is room for all of a task's inputs and outputs, and one line that interrupts. */
struct lines {
	const struct hyplet_config *config;
	unsigned int count;
	struct line at[2 * HYPLET_MAX_PINS + 1];
};

/* @consumer is the device in whose name lines are requested. */
void lines_init(struct device *consumer);

/* Request one line in the name of @device, and leave its direction and function as they are. */
struct gpio_desc *lines_request_gpio(struct device *device, const char *chip, unsigned int offset,
				     unsigned long flags);

/* The lines of each part of a circuit, or of one task */
struct lines_list {
	unsigned int count;
	struct lines *at[HYPLET_MAX_PARTS];
};

/* Where a line may come from, if it is not free */
struct line_holders {
	struct lines_list earlier; /* a run whose outputs are borrowed, with no gap */
	struct lines_list siblings; /* members, which share inputs, and the outputs of a bus */
};

/*
 * Request a task's lines, and point @io at their drivers. No line changes. After a failure, return
 * the borrowed lines and release the rest.
 */
int lines_claim(struct lines *lines, const struct hyplet_config *config, struct offlet_io *io,
		const struct line_holders *holders, char *why);

enum which_lines { REQUESTED_LINES, BORROWED_LINES, INTERRUPT_LINE, REMAINING_LINES };

/*
 * Give lines their directions, and set outputs safe, unless that has been done. Borrowed lines can
 * still be returned.
 */
int lines_configure(struct lines *lines, enum which_lines which, const char *task, char *why);

/* A loan ends in one of these. Returned lines are as they were when they were borrowed. */
void lines_own_borrowed(struct lines *lines);
void lines_return_borrowed(struct lines *lines);

/* The line whose edges trigger the task, or NULL. */
struct gpio_desc *lines_interrupt(const struct lines *lines);

bool lines_hold_outputs(const struct lines *lines);
void lines_keep_only_outputs(struct lines *lines);
void lines_release(struct lines *lines);

/* Whether one of them is that line, and is still claimed */
bool lines_include(const struct lines *lines, const char *chip, unsigned int offset);

/* Whether any of them is on @device, or on one of its children. */
bool lines_depend_on(const struct lines *lines, const struct device *device);

#endif
