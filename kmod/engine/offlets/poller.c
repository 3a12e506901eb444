// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The poller: sample every input, and drive the outputs that the hyplet changes. */
#include "builtin.h"
#include "engine/job.h"

/* The hyplet's arguments. Each is a mask, with a bit for each input. */
enum argument { ARG_ACTIVE, ARG_CHANGED };

/* Both reasons for extra work share one word, so that an ordinary cycle makes only one test. */
enum state { EXTRA_WORK };
enum extra_work { FIRST_SAMPLE = 1 << 0, WANTS_ROWS = 1 << 1 };

static int poller_setup(struct offlet_io *io)
{
	/* The recorder reads the outputs from here, also before the first result. */
	io->same_result = job_of(io)->safe_active;
	io->state[EXTRA_WORK] = FIRST_SAMPLE;
	if (io->wants_rows)
		io->state[EXTRA_WORK] |= WANTS_ROWS;
	return 0;
}

/* There is a row for each change. The first sample has one too, though it counts as no change. */
static noinline unsigned int fill_row(struct offlet_io *io)
{
	if (io->state[EXTRA_WORK] & FIRST_SAMPLE)
		io->args[ARG_CHANGED] = 0;
	else if (!io->args[ARG_CHANGED])
		return 0;
	io->state[EXTRA_WORK] &= WANTS_ROWS;
	for (unsigned int i = 0; i < io->input_count; i++)
		io->row[i] = io->args[ARG_ACTIVE] >> i & 1;
	return io->input_count ? OFFLET_ROW : 0;
}

static unsigned int poller_begin(struct offlet_io *io, u64 now_ns)
{
	const struct offlet_pin *pin = io->inputs + io->input_count;
	long inputs = 0;

	/* The last input is read first, so that each doubling moves it up towards its own bit. */
	while (pin != io->inputs)
		inputs = 2 * inputs + offlet_get(--pin);
	io->args[ARG_CHANGED] = inputs ^ io->args[ARG_ACTIVE];
	io->args[ARG_ACTIVE] = inputs;
	if (unlikely(io->state[EXTRA_WORK]))
		return fill_row(io);
	return 0;
}

/*
 * Learn which outputs carry pulses: those that came back soon, the last time that they left their
 * safe levels. @leaving and @returning are masks of the outputs that do so in this call.
 */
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
		/*
		 * A new pulse wants to begin while no output has returned. So whatever left last
		 * was a level that prepared for this pulse, and the stop need not wait for it.
		 */
		if (leaving && !returning)
			job->pulsing &= job->known_to_pulse;
		return returning;
	}
	/* The first result counts every output as changed, but none of them has been away yet. */
	time_excursions(job, leaving, job->io.any_result ? 0 : returning);
	if (leaving) {
		job->pulsing = leaving | (job->pulsing & job->known_to_pulse);
		job->left_safe_last = leaving;
	}
	return changed;
}

/* Set only the outputs that change. The engine skips this while the result stays the same. */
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

static void poller_complete(struct offlet_draft *draft)
{
	if (!draft->has_line_key)
		draft->refuse(
			draft, "type",
			"the poller has no lines; add 'inputs' or 'outputs', or use the timer", 0);
}

const struct offlet_descriptor offlet_poller = {
	.ops = {
		.name = "poller",
		.repeats = true,
		.setup = poller_setup,
		.begin = poller_begin,
		.finish = poller_finish,
	},
	.help = "Samples every input, and drives the outputs that the hyplet changes",
	.lines = {
		{
			.name = "inputs",
			.help = "The lines to sample, by name; bits follow the names' order",
			.direction = OFFLET_INPUT,
			.is_map = true,
		},
		{
			.name = "outputs",
			.help = "The lines to drive, by name; bits follow the names' order",
			.direction = OFFLET_OUTPUT,
			.is_map = true,
		},
	},
	.complete = poller_complete,
};
