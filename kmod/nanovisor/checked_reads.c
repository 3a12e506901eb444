// SPDX-License-Identifier: GPL-2.0-only
/*
 * offlet_get() takes a driver's error for a low level. The known drivers only read a register, and
 * can't fail. For any other this poses as the driver, and fails the task instead.
 */
#include "nanovisor.h"

static int checked_get(void *chip, unsigned int offset)
{
	struct checked_read *read = chip;
	struct job *job = read->job;
	int level = read->driver_get(read->driver_chip, offset);

	if (level >= 0) {
		read->level = level;
	} else if (!job->failed) {
		struct hyplet_fault fault = {
			.reason = HYPLET_DEVICE_GONE,
			.time_ns = clock_time_ns(&job->clock, arch_counter()),
		};

		job_blame(job, &fault);
		job->failed = true;
		/* This drops the cycle's result, and ends a job that is waiting for the line. */
		WRITE_ONCE(job->mail.stop_at_once, true);
	}
	return read->level;
}

void checked_reads_install(struct job *job)
{
	for (unsigned int i = 0; i < job->io.input_count; i++) {
		struct checked_read *read = &job->call.checked_reads[i];
		struct offlet_pin *pin = &job->io.inputs[i];

		/* Until it has been read, a line counts as inactive. */
		*read = (struct checked_read){
			.job = job,
			.driver_get = pin->get,
			.driver_chip = pin->chip,
			.level = (int)pin->active_low,
		};
		pin->get = checked_get;
		pin->chip = read;
	}
}
