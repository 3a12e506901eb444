/* SPDX-License-Identifier: MIT */
/* All that offlet asks of libgpiod, in a form that is the same for its versions 1.6 and 2. */
#ifndef MACHINE_GPIO_LIBRARY_H
#define MACHINE_GPIO_LIBRARY_H

#include "machine.h"

/* A request has one line, which is the lowest bit in its masks. */
#define GPIO_THE_LINE 1

struct gpio_setup {
	bool is_output;
	bool is_open_drain; /* an output that lets go of its line in place of driving it high */
	bool level; /* an output's first electrical level */
	unsigned int bias; /* HYPLET_BIAS_* */
};

/* @name is "" for a line that has none. */
typedef void gpio_visitor(const struct gpio_line *line, const char *name, void *context);

/* Call @visit for each line of the chip at @path. A failure's message is "cause; remedy". */
int gpio_chip_visit_lines(const char *path, gpio_visitor *visit, void *context);

/* Returns a descriptor that takes Linux's GPIO_V2_LINE_* ioctls, or -1 with errno set. */
int gpio_line_request(const struct gpio_line *line, const char *consumer,
		      const struct gpio_setup *setup);

/* Whether @line is already an open-drain output, with the bias of @setup */
bool gpio_line_is_open_drain(const struct gpio_line *line, const struct gpio_setup *setup);

/* Change a request, which another process may have made. Returns 0, or -1 with errno set. */
int gpio_request_change(int request, const struct gpio_setup *setup);

#endif
