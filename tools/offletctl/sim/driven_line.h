/* SPDX-License-Identifier: MIT */
/*
 * The electrical level of a simulated line. Any of three can pull it low: the task, the plant and
 * the capture. It is high otherwise. An ordinary line is one that only one of them is joined to.
 */
#ifndef SIM_DRIVEN_LINE_H
#define SIM_DRIVEN_LINE_H

#include "capture.h"

/* The members of a bus share one pin for each line, so whichever set it last decides. */
enum line_driver { LINE_TASK, LINE_PLANT, LINE_DRIVERS };

struct driven_line {
	const char *name;
	bool is_two_way; /* more than one may be joined to it */
	bool is_inverted; /* it reads a wire through an inverter, so it is pulled high and rests low
			   */
	bool is_polled; /* an offlet waits for its edges */
	bool has_driver[LINE_DRIVERS];
	bool is_pulled[LINE_DRIVERS];
	const struct capture_probe *captured; /* NULL if the capture has no part in it */

	/* In the two-pin form: the input's line, which is pulled while this one is */
	struct driven_line *read_back;
	bool pulls_when_high; /* or while it doesn't, through a transistor */
	bool is_read_back; /* this is such an input's line */

	struct pin_recorder *recorder; /* NULL while it isn't recorded */
	size_t signal; /* in the recorder */
};

static inline bool driven_line_level(const struct driven_line *line)
{
	bool is_pulled = line->is_pulled[LINE_TASK] || line->is_pulled[LINE_PLANT] ||
			 (line->captured && line->captured->level == line->is_inverted);

	return is_pulled == line->is_inverted;
}

/* These two are a pin's driver. Its chip is the line, and an output's offset its enum line_driver.
 */
void driven_line_set(void *chip, unsigned int driver, int level);
int driven_line_get(void *chip, unsigned int unused);

#endif
