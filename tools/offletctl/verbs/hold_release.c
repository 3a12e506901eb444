// SPDX-License-Identifier: MIT
/* offletctl core hold, and offletctl core release */
#include "common/bus/bus.h"
#include "common/util/quantities.h"
#include "options.h"

static int core_main(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *reply = NULL;
	bool hold = !strcmp(options->words[0], "hold");
	int err, returned = true;
	int64_t cpu;

	if (!hold && strcmp(options->words[0], "release") != 0)
		return fail(-EINVAL, "a core can't be told '%s'; use hold or release",
			    options->words[0]);
	if (parse_integer(options->words[1], &cpu) || cpu < 0 || cpu > INT_MAX)
		return fail(-EINVAL, "'%s' is not a CPU; give a core's number", options->words[1]);
	err = bus_call(&bus, NULL, hold ? "HoldCore" : "ReleaseCore", &reply, "u", (uint32_t)cpu);
	if (!err && !hold && sd_bus_message_read(reply, "b", &returned) > 0 && !returned)
		fprintf(stderr, "offletctl: CPU %jd goes back to Linux when its last task ends\n",
			(intmax_t)cpu);
	return err;
}

const struct verb verb_core = {
	.name = "core",
	.summary = "Hold a core with no task on it, or give it back",
	.arguments = "hold|release N",
	.least_words = 2,
	.most_words = 2,
	.examples = { "hold 3", "release 3" },
	.run = core_main,
};
