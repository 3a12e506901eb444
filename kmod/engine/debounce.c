// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The filter poses as the pin's driver, so every offlet gets it and other pins pay nothing. */
#include "debounce.h"

#include "job.h"
#include "port.h"

static int debounce_get(void *chip, unsigned int offset)
{
	struct debounce *filter = chip;
	int answer = filter->driver_get(filter->driver_chip, offset);
	bool level = answer > 0;
	u64 now;

	if (answer < 0)
		return answer;
	/* The first level counts at once, or an input that starts active would make an edge. */
	if (!filter->has_level) {
		filter->has_level = true;
		filter->level = level;
	}
	if (level == filter->level) {
		filter->is_changing = false;
		return level;
	}

	/* No port needs its engine to read the counter, and a task on an online core has none. */
	now = port_now(NULL);
	if (!filter->is_changing) {
		filter->is_changing = true;
		filter->changed_at = now;
	} else if (now - filter->changed_at >= filter->hold_ticks) {
		filter->is_changing = false;
		filter->level = level;
	}
	return filter->level;
}

void debounce_install(struct job *job, const struct hyplet_config *config,
		      const struct timebase *base)
{
	for (u32 i = 0; i < config->input_count; i++) {
		struct offlet_pin *pin = &job->io.inputs[i];

		if (!config->inputs[i].debounce_ns)
			continue;
		job->debounces[i] = (struct debounce){
			.driver_get = pin->get,
			.driver_chip = pin->chip,
			.hold_ticks = timebase_ticks(base, config->inputs[i].debounce_ns),
		};
		pin->get = debounce_get;
		pin->chip = &job->debounces[i];
	}
}
