// SPDX-License-Identifier: MIT
#include "unit.h"

#include "engine/admission.h"
#include "uapi/histogram.h"
#include "port.h"

#define MS 1000000ULL
#define SLOW_PIN_NS 1500
#define TICK_NS 20 /* at most */

u64 ticks;

static struct timebase base;
static struct engine engine;
static struct hyplet_shared shared[HYPLET_CORE_TASKS];
static struct hyplet_stats stats[HYPLET_CORE_TASKS];
static struct job jobs[HYPLET_CORE_TASKS];
static struct hyplet_config configs[HYPLET_CORE_TASKS];
static struct admission admitted;
static unsigned int count, attached;
static u64 stall_at, stall_ticks, calls_owed;

static bool admit(unsigned int first_jobs)
{
	memset(&admitted, 0, sizeof(admitted));
	for (unsigned int i = 0; i < first_jobs; i++)
		admission_add(&admitted, &configs[i], jobs[i].ops);
	return admission_decide(&admitted);
}

static void hand_out_patience(unsigned int first_jobs)
{
	assert_true(admit(first_jobs));
	for (unsigned int i = 0; i < first_jobs; i++)
		jobs[i].patience = timebase_ticks(&base, admission_patience_ns(&admitted, i));
}

/* Jobs join one by one, while the others run. One that pulses is stopped after its first cycle. */
enum hyplet_reason port_alive(struct engine *own, u64 now)
{
	if (attached < count) {
		hand_out_patience(attached + 1);
		engine_attach(&engine, &jobs[attached++]);
	} else {
		engine.quit_when_idle = true;
	}
	if (jobs[0].io.cycle) {
		jobs[0].mail.stop_cleanly = jobs[0].call.asks == PULSES_AND_IS_STOPPED;
		jobs[0].mail.stop_at_once = jobs[0].call.asks == PULSES_AND_IS_KILLED;
	}
	return HYPLET_OK;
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

	/* A call's own lateness doesn't count against it. */
	if (is_extra)
		promised_until_ns = deadline_ns + clock_span_ns(&job->clock, job->start - due);
	if (job->call.asks == ASKS_BEFORE_ITS_DEADLINE && at_ns + TICK_NS >= deadline_ns)
		return;
	job->shared->next_ns = at_ns;
	if (at_ns + TICK_NS < promised_until_ns &&
	    at_ns + TICK_NS < clock_time_ns(&job->clock, job->end))
		job->call.owed_ns = at_ns;
}

struct port_outcome port_call(struct engine *own, struct job **caller, u64 start, u64 now_ns)
{
	struct job *job = *caller;
	bool is_extra = job->io.args[JOB_ARG_IS_EXTRA_CALL];

	if (job->call.owed_ns) {
		assert_true(is_extra);
		assert_true(now_ns + 1 >= job->call.owed_ns);
		job->call.owed_ns = 0;
		calls_owed++;
	}
	job->call.now_ns = now_ns;
	job->call.ticks_left = job->budget + (job->io.cycle == stall_at ? stall_ticks : 0);
	return port_resume(own, job);
}

struct port_outcome port_resume(struct engine *own, struct job *job)
{
	bool is_extra = job->io.args[JOB_ARG_IS_EXTRA_CALL];
	u64 now_ns = job->call.now_ns;
	u64 room = job->interrupt_at > ticks ? job->interrupt_at - ticks : 0;

	if (job->call.ticks_left > room) {
		job->call.ticks_left -= room;
		ticks += room;
		return (struct port_outcome){ .was_interrupted = true };
	}
	ticks += job->call.ticks_left;
	if (job->io.cycle == job->call.crash_at)
		return (struct port_outcome){ false };
	if (job->call.asks >= PULSES_AND_IS_STOPPED) {
		job->shared->next_ns = is_extra ? 0 : now_ns + 20 * MS;
		return (struct port_outcome){ true, !is_extra };
	}
	if (job->call.asks != ASKS_NOTHING)
		ask_for_more(job, now_ns, is_extra);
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
	memset(&engine, 0, sizeof(engine));
	memset(jobs, 0, sizeof(jobs));
	for (unsigned int i = 0; i < HYPLET_CORE_TASKS; i++)
		shared[i].next_ns = 0;
	count = attached = stall_ticks = 0;
	ticks = pick(0, 1ULL << 50);
	timebase_init(&base, (1000000000ULL << 24) / hz, 24, ticks, pick(0, 1ULL << 50));
	engine_init(&engine, &base);
}

static struct hyplet_config periodic(u64 ns, u64 divisor, u64 budget_ns)
{
	return (struct hyplet_config){ .flags = HYPLET_TASK_HAS_HYPLET,
				       .period_ns = ns,
				       .period_divisor = divisor,
				       .phase_ns = pick(0, ns / divisor),
				       .budget_ns = budget_ns };
}

static struct job *add(struct hyplet_config config, const struct offlet_ops *ops, u64 duration_ns)
{
	struct job_parts parts = { &config, ops, &base, &shared[count], &stats[count] };
	struct job_snapshot snapshot = {};
	struct job *job = &jobs[count];

	configs[count] = config;
	assert_int_equal(job_init(job, &snapshot, &parts), 0);
	job_limit(job, &(struct hyplet_start){ duration_ns }, &base);
	count++;
	job->call.crash_at = ~0ULL;
	return job;
}

/* admission.h promises a job that asks for extra calls less than it does the others. */
static bool must_not_miss(const struct job *job)
{
	u64 period_ns = clock_span_ns(&job->clock, (u64)(job->period >> 64));

	if (job->call.asks == ASKS_BEFORE_ITS_DEADLINE)
		return 2 * admitted.tasks[job - jobs].response_ns <= period_ns;
	return job->call.asks == ASKS_NOTHING;
}

static void an_admitted_set_gets_every_call(void **state)
{
	for (int round = 0; round < 300; round++) {
		reset(round % 2 ? 54000000 : 62500000);
		for (int tries = 0; tries < 60 && count < 16; tries++) {
			bool waits = !pick(0, 5);
			const struct offlet_ops *ops = waits ? &slow : offlet_builtin("timer");
			struct hyplet_config config =
				periodic(waits ? pick(3 * MS, 9 * MS) : pick(20000, 800000), 1,
					 pick(100, 30000));
			struct job *job;

			admit(count);
			admission_add(&admitted, &config, ops);
			if (!admission_decide(&admitted) || config.budget_ns > config.period_ns / 2)
				continue;
			job = add(config, ops, 40 * MS);
			job->call.asks = waits || pick(0, 2) ? ASKS_NOTHING : pick(1, 3);
			job->call.crash_at = pick(0, 4) ? ~0ULL : pick(1, 50);
		}
		engine_run(&engine);
		for (unsigned int i = 0; i < count; i++) {
			assert_true(job_has_ended(&jobs[i]) && jobs[i].io.cycle);
			assert_int_equal(jobs[i].call.owed_ns, 0);
			if (must_not_miss(&jobs[i]))
				assert_int_equal(jobs[i].counters.missed, 0);
		}
	}
	assert_true(calls_owed > 10000);
}

static void assert_request_fails(struct hyplet_config config, const struct offlet_ops *ops)
{
	struct job *job;

	reset(62500000);
	job = add(config, ops, 40 * MS);
	job->shared->next_ns = 1;
	engine_run(&engine);
	assert_true(job->failed);
	assert_int_equal(job->fault.reason, HYPLET_NEXT_UNSUPPORTED);
	assert_int_equal(job->io.cycle, 1);
	assert_int_equal(job->counters.extra_calls, 0);
}

static void a_call_that_can_not_be_made_fails_the_job(void **state)
{
	struct hyplet_config config = periodic(5 * MS, 1, 1000);

	assert_request_fails(config, &slow);
	config.flags &= ~HYPLET_TASK_HAS_HYPLET;
	assert_request_fails(config, offlet_builtin("poller"));
}

/* Reads a line on a chip behind PCIe, and never finds what it waits for. */
static unsigned int costly_poll(struct offlet_io *io, u64 now_ns)
{
	ticks += SLOW_PIN_NS;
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
	fast = add(periodic(50000, 1, 1000), offlet_builtin("timer"), 20 * MS);
	add(listener, &costly, 10 * MS);
	engine_run(&engine);
	assert_int_equal(fast->io.cycle, 400);
	assert_in_range(fast->stats->max_ns, 0, 10);
}

static u64 rose_at, fell_at;

static void note_edge(void *chip, unsigned int offset, int level)
{
	if (level)
		rose_at = ticks;
	else if (!fell_at)
		fell_at = ticks;
}

/* Returns how long a servo's pulse of 20 ms lasts, when it is told to stop as the pulse begins. */
static u64 pulse_ns_when_stopped(enum asks how)
{
	struct hyplet_config config = periodic(50 * MS, 1, 1000);
	struct job *job;

	reset(1000000000);
	config.output_count = 1;
	job = add(config, offlet_builtin("poller"), 0);
	job->io.outputs[0].set = note_edge;
	job->call.asks = how;
	fell_at = 0;
	engine_run(&engine);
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
		config = periodic(1000000000, 44100, 100);
		job = add(config, offlet_builtin("timer"), 20000 * MS);
		engine_run(&engine);
		assert_int_equal(job->io.cycle, 20 * 44100);
		periods = (u128)(job->last_ns + 2 - config.phase_ns) * 44100;
		assert_in_range((u64)(periods % 1000000000 / 44100), 0,
				1000000000 / counters[i] + 4);
	}
}

static void a_stall_reads_as_its_length(void **state)
{
	struct job *job;

	reset(1000000000);
	job = add(periodic(50000, 1, 1), offlet_builtin("timer"), 100 * MS);
	stall_at = 7;
	stall_ticks = 10 * MS + 50000;
	engine_run(&engine);
	assert_in_range(job->stats->max_ns, 10 * MS, 10 * MS + 100);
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
