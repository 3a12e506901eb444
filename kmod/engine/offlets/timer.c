// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The timer: nothing but deadlines, and perhaps one output that changes at each. */
#include "builtin.h"

enum output { TOGGLE };
enum setting { RESTS_ACTIVE };
enum argument { ARG_CYCLE };

/* The output leaves its resting level at each even cycle, and returns to it at each odd one. */
static void timer_prepare(struct offlet_io *io)
{
	io->args[ARG_CYCLE] = (long)io->cycle;
	if (io->output_count)
		offlet_at_deadline(io, &io->outputs[TOGGLE],
				   (io->cycle & 1) == !!io->settings[RESTS_ACTIVE]);
}

static void timer_complete(struct offlet_draft *draft)
{
	draft->settings[RESTS_ACTIVE] = draft->outputs[TOGGLE].safe == HYPLET_SAFE_ACTIVE;
}

const struct offlet_descriptor offlet_timer = {
	.ops = {
		.name = "timer",
		.repeats = true,
		.prepare = timer_prepare,
	},
	.help = "Deadlines, and perhaps an output that changes at each",
	.lines = {
		{
			.name = "toggle",
			.help = "An output that changes at every deadline",
			.direction = OFFLET_OUTPUT,
			.index = TOGGLE,
		},
	},
	.settings = {
		[RESTS_ACTIVE] = {
			.name = "rests_active",
			.help = "The output's safe level is its active one",
			.unit = OFFLET_BOOLEAN,
			.role = OFFLET_SETTING_DERIVED,
		},
	},
	.complete = timer_complete,
};
