// SPDX-License-Identifier: MIT
/* offletctl reset */
#include "client/whole_circuit.h"
#include "common/bus/bus.h"
#include "common/util/text.h"
#include "options.h"

static int reset_main(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	int err = whole_circuit_check("reset", options->words[0]);

	if (err)
		return err;
	return bus_call(&bus, NULL, "ResetTask", NULL, "s", text_plain(options->words[0]).s);
}

const struct verb verb_reset = {
	.name = "reset",
	.summary = "Clear a task's failure, and release its outputs",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.examples = { "spindle" },
	.run = reset_main,
};
