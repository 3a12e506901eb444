// SPDX-License-Identifier: MIT
/* offletctl start */
#include "client/unit_job.h"
#include "client/whole_circuit.h"
#include "options.h"

static int start_main(const struct options *options)
{
	int err = whole_circuit_check("start", options->words[0]);

	if (err)
		return err;
	return unit_job_run("StartTask", options->words[0]);
}

const struct verb verb_start = {
	.name = "start",
	.summary = "Start offlet@TASK.service, and wait until it is ready",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.examples = { "spindle" },
	.run = start_main,
};
