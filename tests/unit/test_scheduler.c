// SPDX-License-Identifier: MIT
/* The grid, extra calls and stops, on a model of a core. test_sharing.c has interruption. */
#include "unit.h"

#include "model.h"

#define SLOW_PIN_NS 1500
#define TICK_NS 20 /* at most */

/* What a hyplet passes to hyp_next() */
enum asks {
	ASKS_NOTHING,
	ASKS_BEFORE_ITS_DEADLINE,
	ASKS_ANY_TIME,
	PULSES_AND_IS_STOPPED,
	PULSES_AND_IS_KILLED
};

static struct hyplet {
	enum asks asks;
	u64 owed_ns; /* the time of a call that it has asked for and must get, or 0 */
	u64 crash_at;
} hyplets[HYPLET_CORE_TASKS];

static struct model_core core;
static u64 stall_at, stall_ns, calls_owed;

static struct hyplet *hyplet_of(const struct job *job)
{
	return &hyplets[((const struct model_task *)job)->index];
}

/* A task that pulses is stopped after its first cycle. */
static void stop_pulses(struct model_core *own)
{
	struct job *job = &core.tasks[0].job;

	if (job->io.cycle) {
		job->mail.stop_cleanly = hyplet_of(job)->asks == PULSES_AND_IS_STOPPED;
		job->mail.stop_at_once = hyplet_of(job)->asks == PULSES_AND_IS_KILLED;
	}
}

/* Ask for a time that has passed, one in this period or a later one, and note if it is promised. */
static void ask_for_more(struct job *job, u64 now_ns, bool is_extra)
{
	u64 period_ns = clock_span_ns(&job->clock, (u64)(job->period >> 64));
	u64 at_ns = now_ns + pick(0, pick(0, 2) ? 50000 : 2 * period_ns);
	/* A cycle that has been interrupted has moved along its grid already. */
	bool has_moved_on = is_extra || job->phase == JOB_INTERRUPTED;
	u128 deadline = has_moved_on ? job->deadline : job->deadline + job->period;
	u64 due = job->phase == JOB_INTERRUPTED ? job->due_of_call : job->due;
	u64 deadline_ns = clock_time_ns(&job->clock, (u64)(deadline >> 64));
	u64 promised_until_ns = now_ns + period_ns;

	/* A call's own lateness doesn't count against it, unless it was held back. */
	if (is_extra && job->held_back_until)
		promised_until_ns = deadline_ns;
	else if (is_extra)
		promised_until_ns = deadline_ns + clock_span_ns(&job->clock, job->start - due);
	if (hyplet_of(job)->asks == ASKS_BEFORE_ITS_DEADLINE && at_ns + TICK_NS >= deadline_ns)
		return;
	model_ask_for_call(job, at_ns);
	if (at_ns + TICK_NS < promised_until_ns &&
	    at_ns + TICK_NS < clock_time_ns(&job->clock, job->end))
		hyplet_of(job)->owed_ns = at_ns;
}

static void begin_call(struct model_task *task)
{
	struct job *job = &task->job;
	struct hyplet *hyplet = hyplet_of(job);

	if (hyplet->owed_ns) {
		assert_true(job->io.args[JOB_ARG_IS_EXTRA_CALL]);
		assert_true(job->call.now_ns + 1 >= hyplet->owed_ns);
		hyplet->owed_ns = 0;
		calls_owed++;
	}
	if (job->io.cycle == stall_at)
		job->call.left_ns += stall_ns;
}

static struct port_outcome end_call(struct model_task *task)
{
	struct job *job = &task->job;
	const struct hyplet *hyplet = hyplet_of(job);
	bool is_extra = job->io.args[JOB_ARG_IS_EXTRA_CALL];

	if (job->io.cycle == hyplet->crash_at)
		return (struct port_outcome){ false };
	if (hyplet->asks >= PULSES_AND_IS_STOPPED) {
		if (!is_extra)
			model_ask_for_call(job, job->call.now_ns + 20 * MS);
		return (struct port_outcome){ true, !is_extra };
	}
	if (hyplet->asks != ASKS_NOTHING)
		ask_for_more(job, job->call.now_ns, is_extra);
	return (struct port_outcome){ true };
}

static unsigned int slow_begin(struct offlet_io *io, u64 now_ns)
{
	io->state[0] = now_ns + pick(0, 100000);
	return OFFLET_WAIT;
}

static unsigned int slow_poll(struct offlet_io *io, u64 now_ns)
{
	return now_ns < io->state[0] ? OFFLET_WAIT : 0;
}

static const struct offlet_ops slow = { "slow", .begin = slow_begin, .poll = slow_poll };

static void reset(u32 hz)
{
	static const struct model_hooks hooks = {
		.chores = stop_pulses,
		.called = begin_call,
		.ended = end_call,
	};

	stall_ns = 0;
	model_reset(&core, hz, &hooks);
}

static struct job *add(struct hyplet_config config, const struct offlet_ops *ops, u64 duration_ns)
{
	struct job *job = &model_add(&core, &config, ops, duration_ns)->job;

	*hyplet_of(job) = (struct hyplet){ .crash_at = ~0ULL };
	return job;
}

/* admission.h promises a job that asks for extra calls less than it does the others. */
static bool must_not_miss(const struct job *job)
{
	u64 period_ns = clock_span_ns(&job->clock, (u64)(job->period >> 64));

	if (hyplet_of(job)->asks == ASKS_BEFORE_ITS_DEADLINE)
		return 2 * core.admission.tasks[hyplet_of(job) - hyplets].response_ns <= period_ns;
	return hyplet_of(job)->asks == ASKS_NOTHING;
}

static void an_admitted_set_gets_every_call(void **state)
{
	for (int round = 0; round < 300; round++) {
		reset(round % 2 ? 54000000 : 62500000);
		for (int tries = 0; tries < 60 && core.count < 16; tries++) {
			bool waits = !pick(0, 5);
			const struct offlet_ops *ops = waits ? &slow : offlet_builtin("timer");
			struct hyplet_config config =
				model_periodic(waits ? pick(3 * MS, 9 * MS) : pick(20000, 800000),
					       1, pick(100, 30000));
			struct job *job;

			model_admit(&core, core.count);
			admission_add(&core.admission, &config, ops);
			if (!admission_decide(&core.admission) ||
			    config.budget_ns > config.period_ns / 2)
				continue;
			job = add(config, ops, 40 * MS);
			hyplet_of(job)->asks = waits || pick(0, 2) ? ASKS_NOTHING : pick(1, 3);
			hyplet_of(job)->crash_at = pick(0, 4) ? ~0ULL : pick(1, 50);
		}
		model_run(&core);
		for (unsigned int i = 0; i < core.count; i++) {
			const struct job *job = &core.tasks[i].job;

			assert_true(job_has_ended(job) && job->io.cycle);
			assert_int_equal(hyplets[i].owed_ns, 0);
			if (must_not_miss(job))
				assert_int_equal(job->counters.missed, 0);
		}
	}
	assert_true(calls_owed > 10000);
}

static void assert_request_fails(struct hyplet_config config, const struct offlet_ops *ops)
{
	struct job *job;

	reset(62500000);
	job = add(config, ops, 40 * MS);
	model_ask_for_call(job, 1);
	model_run(&core);
	assert_true(job->failed);
	assert_int_equal(job->fault.reason, HYPLET_NEXT_UNSUPPORTED);
	assert_int_equal(job->io.cycle, 1);
	assert_int_equal(job->counters.extra_calls, 0);
}

static void a_call_that_can_not_be_made_fails_the_job(void **state)
{
	struct hyplet_config config = model_periodic(5 * MS, 1, 1000);

	assert_request_fails(config, &slow);
	config.flags &= ~HYPLET_TASK_HAS_HYPLET;
	assert_request_fails(config, offlet_builtin("poller"));
}

/* Reads a line on a chip behind PCIe, and never finds what it waits for. */
static unsigned int costly_poll(struct offlet_io *io, u64 now_ns)
{
	core.ns += SLOW_PIN_NS;
	return OFFLET_WAIT;
}

static void a_slow_poll_makes_no_neighbour_late(void **state)
{
	static const struct offlet_ops costly = { "costly", .cost_ns = 100, .poll = costly_poll };
	struct hyplet_config listener = { .trigger = HYPLET_ON_ROUTED_IRQ,
					  .input_count = 1,
					  .inputs = { { .cost_ns = SLOW_PIN_NS } } };
	struct job *fast;

	reset(1000000000);
	fast = add(model_periodic(50000, 1, 1000), offlet_builtin("timer"), 20 * MS);
	add(listener, &costly, 10 * MS);
	model_run(&core);
	assert_int_equal(fast->io.cycle, 400);
	assert_in_range(fast->stats->lateness.max_ns, 0, 10);
}

static u64 rose_at, fell_at;

static void note_edge(void *chip, unsigned int offset, int level)
{
	if (level)
		rose_at = core.ns;
	else if (!fell_at)
		fell_at = core.ns;
}

/* Returns how long a servo's pulse of 20 ms lasts, when it is told to stop as the pulse begins. */
static u64 pulse_ns_when_stopped(enum asks how)
{
	struct hyplet_config config = model_periodic(50 * MS, 1, 1000);
	struct job *job;

	reset(1000000000);
	config.output_count = 1;
	job = add(config, offlet_builtin("poller"), 0);
	job->io.outputs[0].set = note_edge;
	hyplet_of(job)->asks = how;
	fell_at = 0;
	model_run(&core);
	assert_int_equal(job->io.cycle, 1);
	return fell_at - rose_at;
}

static void only_a_clean_stop_waits_for_a_pulse(void **state)
{
	assert_in_range(pulse_ns_when_stopped(PULSES_AND_IS_STOPPED), 20 * MS - 2000, 20 * MS);
	assert_in_range(pulse_ns_when_stopped(PULSES_AND_IS_KILLED), 0, MS + 2000);
}

static void the_grid_never_drifts_at_any_counter_rate(void **state)
{
	static const u32 counters[] = { 19200000, 24000000, 54000000, 1000000000 };

	for (size_t i = 0; i < sizeof(counters) / sizeof(counters[0]); i++) {
		struct hyplet_config config;
		struct job *job;
		u128 periods;

		reset(counters[i]);
		config = model_periodic(1000000000, 44100, 100);
		job = add(config, offlet_builtin("timer"), 20000 * MS);
		model_run(&core);
		assert_int_equal(job->io.cycle, 20 * 44100);
		periods = (u128)(job->latest.time_ns + 2 - config.phase_ns) * 44100;
		assert_in_range((u64)(periods % 1000000000 / 44100), 0,
				1000000000 / counters[i] + 4);
	}
}

static void a_stall_reads_as_its_length(void **state)
{
	struct job *job;

	reset(1000000000);
	job = add(model_periodic(50000, 1, 1), offlet_builtin("timer"), 100 * MS);
	stall_at = 7;
	stall_ns = 10 * MS + 50000;
	model_run(&core);
	assert_in_range(job->stats->lateness.max_ns, 10 * MS, 10 * MS + 100);
	assert_int_equal(job->counters.missed, 200);
	assert_int_equal(job->counters.overruns, 1);
	assert_int_equal(job->io.cycle, 1800);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_admitted_set_gets_every_call),
		cmocka_unit_test(a_call_that_can_not_be_made_fails_the_job),
		cmocka_unit_test(a_slow_poll_makes_no_neighbour_late),
		cmocka_unit_test(only_a_clean_stop_waits_for_a_pulse),
		cmocka_unit_test(the_grid_never_drifts_at_any_counter_rate),
		cmocka_unit_test(a_stall_reads_as_its_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
