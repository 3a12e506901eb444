// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The poller: sample every input, and drive the outputs that the hyplet changes. */
#include "builtin.h"

enum { FIRST_SAMPLE, FIRST_RESULT, OUTPUTS };

static int poller_setup(struct offlet_io *io)
{
	io->state[FIRST_SAMPLE] = true;
	io->state[FIRST_RESULT] = ~0ULL;
	return 0;
}

static noinline unsigned int fill_row(struct offlet_io *io)
{
	for (unsigned int i = 0; i < io->input_count; i++)
		io->row[i] = io->args[0] >> i & 1;
	return io->input_count ? OFFLET_ROW : 0;
}

static unsigned int poller_begin(struct offlet_io *io, u64 now_ns)
{
	const struct offlet_pin *pin = io->inputs + io->input_count;
	long inputs = 0;

	while (pin != io->inputs)
		inputs = inputs << 1 | offlet_get(--pin);
	io->args[1] = inputs ^ io->args[0];
	io->args[0] = inputs;
	if (unlikely(io->state[FIRST_SAMPLE])) {
		io->state[FIRST_SAMPLE] = false;
		io->args[1] = 0;
		return fill_row(io);
	}
	return unlikely(io->wants_rows) && io->args[1] ? fill_row(io) : 0;
}

static noinline void drive(struct offlet_io *io, u64 active, u64 changed)
{
	io->state[FIRST_RESULT] = 0;
	io->state[OUTPUTS] = active;
	for (changed &= (1ULL << io->output_count) - 1; changed; changed &= changed - 1) {
		unsigned int i = __builtin_ctzll(changed);

		offlet_set(&io->outputs[i], active >> i & 1);
	}
}

static void poller_finish(struct offlet_io *io, long result)
{
	u64 changed = (result ^ io->state[OUTPUTS]) | io->state[FIRST_RESULT];

	if (changed)
		drive(io, result, changed);
}

const struct offlet_ops offlet_poller = {
	.name = "poller",
	.repeats = true,
	.setup = poller_setup,
	.begin = poller_begin,
	.finish = poller_finish,
};
