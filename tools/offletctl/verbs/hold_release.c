// SPDX-License-Identifier: MIT
/* offletctl core hold, and offletctl core release */
#include "common/bus/bus.h"
#include "common/util/quantities.h"
#include "options.h"

static int release_core(sd_bus **bus, uint32_t cpu)
{
	auto_message sd_bus_message *reply = NULL;
	int err = bus_call(bus, NULL, "ReleaseCore", &reply, "u", cpu);
	int is_back;

	if (err)
		return err;
	if (sd_bus_message_read(reply, "b", &is_back) > 0 && !is_back)
		fprintf(stderr, "offletctl: CPU %u goes back to Linux when its last task ends\n",
			cpu);
	return 0;
}

static int core_main(const struct options *options)
{
	const char *action = options->words[0], *number = options->words[1];
	bool is_hold = !strcmp(action, "hold");
	auto_bus sd_bus *bus = NULL;
	int64_t cpu;

	if (!is_hold && strcmp(action, "release") != 0)
		return fail(-EINVAL, "a core can't be told '%s'; use hold or release", action);
	if (parse_integer(number, &cpu) || cpu < 0 || cpu > INT_MAX)
		return fail(-EINVAL, "'%s' is not a CPU; give a core's number", number);
	if (is_hold)
		return bus_call(&bus, NULL, "HoldCore", NULL, "u", (uint32_t)cpu);
	return release_core(&bus, (uint32_t)cpu);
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
