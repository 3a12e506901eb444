// SPDX-License-Identifier: MIT
/* offletctl simulate. The work is done in sim/. */
#include "options.h"
#include "sim/simulation.h"
#include "task/checked.h"

static int simulate_main(const struct options *options)
{
	auto_checked struct checked checked = {};
	int err = checked_read(&checked, options->words[0], READ_TO_SIMULATE);

	if (err)
		return err;
	return simulate_checked(&checked, options);
}

const struct verb verb_simulate = {
	.name = "simulate",
	.summary = "Run a task on a simulated clock, against a capture or a plant",
	.arguments = "FILE|TASK",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_INPUT, OPTION_PLANT, OPTION_FEED, OPTION_FOR, OPTION_ROWS_FORMAT,
		     OPTION_OUTPUT, OPTION_PINS, OPTION_TRACE, OPTION_SET, OPTION_REQUIRE,
		     OPTION_QUIET, OPTION_JSON },
	.examples = { "nec.yaml --input remote.vcd --format csv",
		      "pwm.yaml --for 100ms --pins servo.vcd",
		      "stepper.yaml --input limit.vcd --set 500ms:target=0 --set 1s:target=200",
		      "wheel.yaml --plant motor.yaml --for 2s --set 1s:loop.command=200" },
	.run = simulate_main,
};
