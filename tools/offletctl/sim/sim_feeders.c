// SPDX-License-Identifier: MIT
#include "sim_feeders.h"

#include "interrupts.h"

static void refill(void *context)
{
	struct feeder *feeder = context;

	/* The signal has stopped the task, and no underrun may fail it on its way out. */
	if (interrupted && !feed_sender_finish(&feeder->sender))
		return;
	if (feeder_step(feeder))
		feed_sender_close(&feeder->sender);
}

int sim_feeders_connect(struct own_feeds *feeds, struct sim_file *file)
{
	int err = 0;

	for (size_t part = 0; !err && part < file->part_count; part++) {
		struct feeder *feeder = feeds->feeders[part];

		if (feeder)
			err = feeder_await_first_row(feeder);
		if (feeder && !err)
			err = sim_feed_open(file->parts[part], &feeder->sender, refill, feeder);
	}
	return err;
}

bool sim_feeders_have_run_out(struct own_feeds *feeds, const struct sim_file *file)
{
	for (size_t part = 0; part < file->part_count; part++)
		if (feeds->feeders[part] &&
		    !own_feeds_has_run_out(feeds, part, file->parts[part]->shared))
			return false;
	return true;
}
