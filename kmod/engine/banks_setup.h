/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Put a job's lines into banks, once its pins have their drivers and before any filter. */
#ifndef ENGINE_BANKS_SETUP_H
#define ENGINE_BANKS_SETUP_H

#include "job.h"

/* How one GPIO chip's banks are reached */
struct bank_chip {
	const struct gpio_bank_layout *layout; /* NULL if they can't be */
	void *chip; /* as the driver's calls take it */
	bank_register registers; /* or else the two calls */
	int (*get_several)(void *chip, unsigned long *lines, unsigned long *levels);
	void (*set_several)(void *chip, unsigned long *lines, unsigned long *levels);
};

/* Each sets @pin->bank, which is 0 if the line will go by itself. */
void banks_add_input(struct job *job, unsigned int index, struct hyplet_pin *pin,
		     const struct bank_chip *chip);
void banks_add_output(struct job *job, unsigned int index, struct hyplet_pin *pin,
		      const struct bank_chip *chip);

/* Call this when all have been added. */
void banks_finish(struct job *job);

#endif
