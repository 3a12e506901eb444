// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A light gate: the time from the emitter going on to the receiver seeing it. */
#include "builtin.h"
#include "settings.h"

enum { IS_LIT, SINCE_NS, IS_SEEN, DELAY_NS };

static int infrared_setup(struct offlet_io *io)
{
	s64 debounce_ns = io->settings[INFRARED_DEBOUNCE_NS];

	if (io->input_count != 1 || io->output_count != 1 ||
	    io->settings[INFRARED_TIMEOUT_NS] <= 0 || debounce_ns < 0 ||
	    debounce_ns > HYPLET_MAX_DEBOUNCE_NS)
		return -EINVAL;
	return 0;
}

static unsigned int infrared_begin(struct offlet_io *io, u64 now_ns)
{
	if (offlet_get(&io->inputs[0]))
		return offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0);
	io->state[IS_LIT] = false;
	io->state[IS_SEEN] = false;
	return OFFLET_WAIT;
}

/* A step of its own, so that the time taken to read the receiver is no part of the delay. */
static unsigned int light(struct offlet_io *io, u64 now_ns)
{
	offlet_set(&io->outputs[0], true);
	io->state[IS_LIT] = true;
	io->state[SINCE_NS] = now_ns;
	return OFFLET_WAIT;
}

/* With a debounce the light must last that long, but its delay is still to where it began. */
static unsigned int look(struct offlet_io *io, u64 now_ns)
{
	u64 elapsed_ns = now_ns - io->state[SINCE_NS];
	bool seen = offlet_get(&io->inputs[0]);

	if (seen && !io->state[IS_SEEN])
		io->state[DELAY_NS] = elapsed_ns;
	io->state[IS_SEEN] = seen;
	if (seen && elapsed_ns - io->state[DELAY_NS] < (u64)io->settings[INFRARED_DEBOUNCE_NS])
		return OFFLET_WAIT;
	if (!seen && elapsed_ns < (u64)io->settings[INFRARED_TIMEOUT_NS])
		return OFFLET_WAIT;
	offlet_set(&io->outputs[0], false);
	return offlet_reading(io, seen ? HYPLET_READING_OK : HYPLET_READING_TIMEOUT,
			      io->state[DELAY_NS]);
}

static unsigned int infrared_poll(struct offlet_io *io, u64 now_ns)
{
	return io->state[IS_LIT] ? look(io, now_ns) : light(io, now_ns);
}

const struct offlet_ops offlet_infrared = {
	.name = "infrared",
	.cost_ns = 500,
	.columns = (const struct offlet_column[]){ { "status", HYPLET_READING },
						   { "delay_ns", HYPLET_LONG },
						   {} },
	.setup = infrared_setup,
	.begin = infrared_begin,
	.poll = infrared_poll,
};
