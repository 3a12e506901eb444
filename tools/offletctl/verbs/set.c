// SPDX-License-Identifier: MIT
/* offletctl set */
#include "client/fetch.h"
#include "client/set_call.h"
#include "common/bus/bus.h"
#include "common/util/text.h"
#include "options.h"

static int set_main(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	int err;

	if (options->save)
		err = set_call_open_to_save(&bus, options->words[0], &call);
	else
		err = set_call_open(&bus, options->words[0], &call);
	if (err)
		return err;
	for (int i = 1; i < options->word_count; i++) {
		struct text name = text_plain(options->words[i]);
		char *value = strchr(name.s, '=');

		if (!value)
			return fail(-EINVAL, "'%s' has no value; write KEY=VALUE",
				    options->words[i]);
		*value++ = '\0';
		set_call_add(call, name.s, value);
	}
	return explain_unknown_member(&bus, options->words[0], set_call_send(bus, call));
}

const struct verb verb_set = {
	.name = "set",
	.summary = "Change parameters, all at once between two cycles",
	.arguments = "TASK KEY=VALUE...",
	.least_words = 2,
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.options = { OPTION_SAVE },
	.examples = { "stepper target=800 speed=500", "rover loop.command=500 loop.p=0.001",
		      "rover:loop p=0.002", "--save rover loop.p=0.002" },
	.run = set_main,
};
