/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock that a Pi's controllers divide. Its firmware moves it within a range, unannounced. */
#ifndef CONTROLLERS_CORE_CLOCK_H
#define CONTROLLERS_CORE_CLOCK_H

#include "nanovisor/controllers/pi_bus.h"

struct core_clock {
	u32 least_hz, most_hz;
};

/* Ask the firmware. Returns 0 or a negative errno. */
int core_clock_read(struct core_clock *clock);

/* Work out @bus's divider and time-outs, or refuse a clock that won't do. */
int core_clock_divide(const struct core_clock *clock, const struct hyplet_config *config,
		      struct pi_bus *bus, char *why);

#endif
