// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The poller: sample every input, and drive the outputs that the hyplet changes. */
#include "builtin.h"
#include "engine/job.h"

/* Not 0 for the first sample, and whenever rows are wanted */
enum { CAREFUL };
enum { FIRST = 1, ROWS = 2 };

static int poller_setup(struct offlet_io *io)
{
	io->state[CAREFUL] = FIRST | (io->wants_rows ? ROWS : 0);
	return 0;
}

/* The first sample has a row, but is no change. */
static noinline unsigned int fill_row(struct offlet_io *io)
{
	if (io->state[CAREFUL] & FIRST)
		io->args[1] = 0;
	else if (!io->args[1])
		return 0;
	io->state[CAREFUL] &= ROWS;
	for (unsigned int i = 0; i < io->input_count; i++)
		io->row[i] = io->args[0] >> i & 1;
	return io->input_count ? OFFLET_ROW : 0;
}

static unsigned int poller_begin(struct offlet_io *io, u64 now_ns)
{
	const struct offlet_pin *pin = io->inputs + io->input_count;
	long inputs = 0;

	while (pin != io->inputs)
		inputs = 2 * inputs + offlet_get(--pin);
	io->args[1] = inputs ^ io->args[0];
	io->args[0] = inputs;
	return unlikely(io->state[CAREFUL]) ? fill_row(io) : 0;
}

/* An output whose last excursion from its safe level was brief is one that pulses. */
static void time_excursions(struct job *job, u32 leaving, u32 returning)
{
	for (; leaving; leaving &= leaving - 1)
		job->left_safe_ns[__builtin_ctz(leaving)] = job->start_ns;
	for (; returning; returning &= returning - 1) {
		unsigned int i = __builtin_ctz(returning);

		if (job->start_ns - job->left_safe_ns[i] < HYPLET_PULSE_WAIT_NS)
			job->known_to_pulse |= 1U << i;
		else
			job->known_to_pulse &= ~(1U << i);
	}
}

/*
 * Note which outputs are in a pulse, for a clean stop to wait for: those that are known to pulse,
 * and those that left their safe levels last. Any other is a level, such as a stepper's direction.
 * Returns those of @changed that may move, since during that wait none may begin another pulse.
 */
static u32 follow_pulses(struct job *job, u32 active, u32 changed)
{
	u32 away = active ^ job->safe_active;
	u32 leaving = changed & away, returning = changed & ~away;

	job->pulsing &= away;
	if (job->stopping) {
		/* What left last was then a level after all, which prepared for this pulse. */
		if (leaving && !returning)
			job->pulsing &= job->known_to_pulse;
		return returning;
	}
	/* The first result sets every output, whether or not it moves. */
	time_excursions(job, leaving, job->io.any_result ? 0 : returning);
	if (leaving)
		job->pulsing = leaving | (job->pulsing & job->known_to_pulse);
	return changed;
}

static void poller_finish(struct offlet_io *io, long active)
{
	u32 changed = (u32)((1ULL << io->output_count) - 1);

	if (!io->any_result)
		changed &= (u32)(active ^ io->same_result);
	changed = follow_pulses(job_of(io), (u32)active, changed);
	io->any_result = 0;
	io->same_result = active;
	for (; changed; changed &= changed - 1) {
		unsigned int i = __builtin_ctz(changed);

		offlet_set(&io->outputs[i], active >> i & 1);
	}
}

const struct offlet_ops offlet_poller = {
	.name = "poller",
	.repeats = true,
	.setup = poller_setup,
	.begin = poller_begin,
	.finish = poller_finish,
};
