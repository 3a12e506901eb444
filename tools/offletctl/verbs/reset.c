// SPDX-License-Identifier: MIT
/* offletctl reset */
#include "client/whole_circuit.h"
#include "common/bus/bus.h"
#include "common/util/text.h"
#include "options.h"
#include "output/terminal.h"

static int reset_one(sd_bus **bus, const char *word)
{
	int err = whole_circuit_check("reset", word);

	if (err)
		return err;
	return bus_call(bus, NULL, "ResetTask", NULL, "s", text_plain(word).s);
}

static int reset_main(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	int status = EXIT_SUCCESS;

	for (int i = 0; i < options->word_count; i++) {
		int err = reset_one(&bus, options->words[i]);

		/* Every other name would fail in the same way. */
		if (err == -EHOSTDOWN || err == -EACCES)
			return err;
		if (err) {
			show_failure();
			status = EXIT_FAILURE;
		}
	}
	return status;
}

const struct verb verb_reset = {
	.name = "reset",
	.summary = "Clear the failures of tasks and their units, and release their outputs",
	.arguments = "TASK...",
	.least_words = 1,
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.examples = { "spindle", "spindle rover" },
	.run = reset_main,
};
