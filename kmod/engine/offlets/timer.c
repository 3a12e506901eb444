// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The timer: nothing but deadlines, and perhaps one output that changes at each. */
#include "builtin.h"

static void timer_prepare(struct offlet_io *io)
{
	io->args[0] = (long)io->cycle;
	/* settings[0] says that the output rests at its active level. */
	if (io->output_count)
		offlet_at_deadline(io, &io->outputs[0], (io->cycle & 1) == !!io->settings[0]);
}

const struct offlet_ops offlet_timer = {
	.name = "timer",
	.repeats = true,
	.prepare = timer_prepare,
};
