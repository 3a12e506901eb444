/* SPDX-License-Identifier: MIT */
/* Having the daemon give systemd a job for a task's unit, and hearing how it ends. */
#ifndef CLIENT_UNIT_JOB_H
#define CLIENT_UNIT_JOB_H

#include "common/bus/bus.h"
#include "common/report/report.h"
#include "common/util/text.h"

struct unit_job {
	sd_bus *bus;
	struct text path; /* "/" if no job was needed */
	bool is_over;

	/* Every job that has ended, by path. A quick job is over before its path is known. */
	json_t *ended;
};

/* @method is StartTask, RestartTask or StopTask. */
int unit_job_request(struct unit_job *job, const char *method, const char *word);

/* Returns 0 if the job is done or there is none, and -ETIMEDOUT if it is still under way. */
int unit_job_await(struct unit_job *job, uint64_t timeout_us);

/* Whether another job, such as someone else's start, has replaced it */
bool unit_job_was_cancelled(const struct unit_job *job);

void unit_job_clear(struct unit_job *job);

/* Request a job, and wait for as long as it takes. */
int unit_job_run(const char *method, const char *word);

#endif
