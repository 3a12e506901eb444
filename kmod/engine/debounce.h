/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A filter between an input's driver and its offlet: a new level counts once it has lasted. */
#ifndef ENGINE_DEBOUNCE_H
#define ENGINE_DEBOUNCE_H

#include "timebase.h"
#include "include/offlet.h"

/* What admission adds for each filtered input: one more call, and a look at the counter */
#define DEBOUNCE_COST_NS 100

struct debounce {
	int (*driver_get)(void *chip, unsigned int offset);
	void *driver_chip;
	u64 hold_ticks;
	u64 changed_at; /* when the line was first seen to differ from `level` */
	bool is_changing;
	bool has_level;
	bool level;
};

struct job;

/* Call it once, after the pins' drivers are filled in. Inputs with no debounce are left alone. */
void debounce_install(struct job *job, const struct hyplet_config *config,
		      const struct timebase *base);

#endif
