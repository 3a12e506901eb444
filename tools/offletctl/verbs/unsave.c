// SPDX-License-Identifier: MIT
/* offletctl unsave */
#include "common/bus/bus.h"
#include "options.h"

static int unsave_main(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	int err = bus_new_call(&bus, NULL, "DropSaved", &call);

	if (err)
		return err;
	/* D-Bus takes only UTF-8. */
	err = sd_bus_message_append(call, "s", text_plain(options->words[0]).s);
	if (err >= 0)
		err = sd_bus_message_open_container(call, 'a', "s");
	for (int i = 1; err >= 0 && i < options->word_count; i++)
		err = sd_bus_message_append(call, "s", text_plain(options->words[i]).s);
	if (err < 0 || sd_bus_message_close_container(call) < 0)
		return fail_memory();
	return bus_send_new_method(bus, call, NULL);
}

const struct verb verb_unsave = {
	.name = "unsave",
	.summary = "Drop values that `set --save` has kept, from the next start or reload on",
	.arguments = "TASK [KEY]...",
	.least_words = 1,
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.examples = { "stepper", "stepper speed", "rover loop.p loop.i", "rover:loop" },
	.run = unsave_main,
};
