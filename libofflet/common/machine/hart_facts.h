/* SPDX-License-Identifier: MIT */
/* What a RISC-V machine's harts do themselves, and what they leave to firmware. */
#ifndef MACHINE_HART_FACTS_H
#define MACHINE_HART_FACTS_H

#include "machine.h"

struct hart_facts {
	bool can_be_stopped; /* Linux offers to unplug one, so firmware has SBI's HSM extension */
	bool has_sstc; /* a timer that needs no call to firmware */
	bool is_known_to_lack_clock; /* its kind of core has no time register */
	uint64_t counter_hz; /* 0 if no device tree gives it */

	/* hyplet.ko measures these as it loads. Each is 0 if the hart needs no firmware for it. */
	bool is_measured;
	uint64_t clock_read_ns;
	uint64_t timer_set_ns;
};

void hart_facts_read(struct hart_facts *facts, const struct machine *machine);

#endif
