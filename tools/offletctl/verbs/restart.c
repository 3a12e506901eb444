// SPDX-License-Identifier: MIT
/* offletctl restart */
#include "client/unit_job.h"
#include "client/whole_circuit.h"
#include "options.h"

static int restart_main(const struct options *options)
{
	int err = whole_circuit_check("restart", options->words[0]);

	if (err)
		return err;
	return unit_job_run("RestartTask", options->words[0]);
}

const struct verb verb_restart = {
	.name = "restart",
	.summary = "Restart offlet@TASK.service",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.examples = { "spindle" },
	.run = restart_main,
};
