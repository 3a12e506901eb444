/* SPDX-License-Identifier: MIT */
/* The thread runtime's pins, through libgpiod. Linux releases them when the process ends. */
#ifndef RUNTIMES_GPIOD_PINS_H
#define RUNTIMES_GPIOD_PINS_H

#include "include/offlet.h"
#include "taskfile/taskfile.h"

/* No line is requested until all have been found free. */
int gpiod_pins_request(struct taskfile *task, struct offlet_io *io);

/* Whether an access has failed, as it does once a chip is unbound. */
bool gpiod_pins_are_gone(void);

#endif
