// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The poller: sample every input, and drive the outputs that the hyplet changes. */
#include "builtin.h"
#include "engine/outputs.h"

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
noinline unsigned int poller_fill_row(struct offlet_io *io)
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

static __always_inline unsigned int take_sample(struct offlet_io *io, u32 active)
{
	io->args[ARG_CHANGED] = active ^ io->args[ARG_ACTIVE];
	io->args[ARG_ACTIVE] = active;
	if (unlikely(io->state[EXTRA_WORK]))
		return poller_fill_row(io);
	return 0;
}

static unsigned int poller_begin(struct offlet_io *io, u64 now_ns)
{
	struct banks *banks = &job_of(io)->input_banks;
	u32 active = banks_read(banks);

	for (u32 rest = all_pins(io->input_count) & ~banks->pins; rest; rest &= rest - 1) {
		unsigned int i = __builtin_ctz(rest);

		active |= (u32)offlet_get(&io->inputs[i]) << i;
	}
	return take_sample(io, active);
}

/* The usual case, with no loop: every input is in one register, and most polls find no change. */
static unsigned int poller_begin_on_one_bank(struct offlet_io *io, u64 now_ns)
{
	struct banks *banks = &job_of(io)->input_banks;
	struct bank *bank = &banks->at[0];
	u32 levels = bank_register_read(bank->level) & bank->lines;

	if (levels == bank->seen) {
		io->args[ARG_CHANGED] = 0;
		return 0;
	}
	bank->seen = levels;
	return take_sample(io, bank_translate(bank, levels) ^ banks->active_low);
}

int poller_get_as_seen(void *bank, unsigned int bit)
{
	return (int)(((const struct bank *)bank)->seen >> bit & 1);
}

static void judge_excursions(struct job *job, u32 outputs, u64 left_ns)
{
	if (job->start_ns - left_ns < HYPLET_PULSE_WAIT_NS)
		job->known_to_pulse |= outputs;
	else
		job->known_to_pulse &= ~outputs;
}

/*
 * Learn which outputs carry pulses: those that came back soon, the last time that they left their
 * safe levels. @leaving and @returning are masks of the outputs that do so in this call. Those that
 * left last share one time, so that a wide pulse costs no more than a narrow one.
 */
static void time_excursions(struct job *job, u32 leaving, u32 returning)
{
	judge_excursions(job, returning & job->left_together, job->left_together_ns);
	for (u32 rest = returning & ~job->left_together; rest; rest &= rest - 1)
		judge_excursions(job, rest & -rest, job->left_safe_ns[__builtin_ctz(rest)]);
	job->left_together &= ~returning;
	if (!leaving)
		return;
	for (u32 rest = job->left_together; rest; rest &= rest - 1)
		job->left_safe_ns[__builtin_ctz(rest)] = job->left_together_ns;
	job->left_together = leaving;
	job->left_together_ns = job->start_ns;
}

/*
 * Note which outputs are in a pulse, for a clean stop to wait for: those that are known to pulse,
 * and those that left their safe levels last. Any other is a level, such as a stepper's direction.
 */
static void follow_pulses(struct job *job, u32 leaving, u32 returning)
{
	if (job->stopping) {
		/*
		 * A new pulse wants to begin while no output has returned. So whatever left last
		 * was a level that prepared for this pulse, and the stop need not wait for it.
		 */
		if (leaving && !returning)
			job->pulsing &= job->known_to_pulse;
		return;
	}
	/* The first result counts every output as changed, but none of them has been away yet. */
	time_excursions(job, leaving, job->io.any_result ? 0 : returning);
	if (leaving)
		job->pulsing = leaving | (job->pulsing & job->known_to_pulse);
}

/* Set only the outputs that change. The engine skips this while the result stays the same. */
static void poller_finish(struct offlet_io *io, long active)
{
	struct job *job = job_of(io);
	u32 changed = all_pins(io->output_count), away = (u32)active ^ job->safe_active;
	u32 leaving, returning;

	if (!io->any_result)
		changed &= (u32)(active ^ io->same_result);
	leaving = changed & away;
	returning = changed & ~away;
	/* While a stop waits for one pulse, no other may begin. */
	if (job->stopping)
		changed = returning;
	else if (leaving)
		job->left_safe_last = leaving;
	/* The pins come before the bookkeeping, whose time varies. */
	outputs_set(job, changed, (u32)active);

	job->pulsing &= away;
	follow_pulses(job, leaving, returning);
	io->any_result = 0;
	io->same_result = active;
}

static void poller_complete(struct offlet_draft *draft)
{
	if (!draft->has_line_key)
		draft->refuse(
			draft, "type",
			"the poller has no lines; add 'inputs' or 'outputs', or use the timer", 0);
}

const struct offlet_ops poller_on_one_bank = {
	.name = "poller",
	.repeats = true,
	.begin = poller_begin_on_one_bank,
	.finish = poller_finish,
};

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
