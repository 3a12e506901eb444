// SPDX-License-Identifier: MIT
/* The recorder under the real engine. Each cycle's values follow from its number. */
#include "unit.h"

#include "engine/recorder_setup.h"
#include "model.h"

#define PERIOD_NS (50 * US)
#define NO_CYCLE (~0ULL)

static struct model_core core;
static struct model_task *task;
static struct hyplet_trace *trace;
static size_t memory_bytes;
static u64 values[HYPLET_MAX_VARIABLES];

static struct plan {
	u64 cycles;
	u64 value_count;
	u64 late_cycles[3]; /* each is later than the one before it in this list */
	u64 failing_cycle;
	bool fails_in_extra_call;
	u64 fail_over_ns;
} plan;

static u64 value_in(u64 cycle, u64 index)
{
	return cycle * 100 + index;
}

static int get_level(void *chip, unsigned int offset)
{
	return (int)(task->job.io.cycle >> offset & 1);
}

static void set_level(void *chip, unsigned int offset, int level)
{
}

static void stall_if_planned(struct model_core *unused)
{
	for (u64 i = 0; i < 3; i++)
		if (task->job.io.cycle == plan.late_cycles[i])
			core.ns = model_ns_at(&core, task->job.due) + (i + 1) * 5 * US;
}

static struct port_outcome compute(struct model_task *unused)
{
	struct job *job = &task->job;
	u64 cycle = job->io.cycle;

	if (job->io.args[JOB_ARG_IS_EXTRA_CALL]) {
		values[0] = 0;
		return (struct port_outcome){};
	}
	for (u64 i = 0; i < plan.value_count; i++)
		values[i] = value_in(cycle, i);
	if (cycle == plan.failing_cycle && plan.fails_in_extra_call)
		model_ask_for_call(job, job->call.now_ns + 10 * US);
	else if (cycle == plan.failing_cycle)
		return (struct port_outcome){};
	return (struct port_outcome){ .returned = true, .result = (long)(cycle / 3) };
}

static struct model_hooks hooks = { .before_spin = stall_if_planned, .ended = compute };

static void run(const struct offlet_ops *ops)
{
	struct hyplet_config config = model_periodic(PERIOD_NS, 1, 2 * US);
	struct job *job;

	config.input_count = strcmp(ops->name, "poller") ? 0 : 3;
	config.output_count = config.input_count ? 2 : 1;
	model_reset(&core, 1000000000, &hooks);
	if (task)
		free(task->job.recorder);
	task = model_add(&core, &config, ops, plan.cycles * PERIOD_NS);
	job = &task->job;
	job->fail_over_ns = plan.fail_over_ns;
	for (unsigned int i = 0; i < 3; i++)
		job->io.inputs[i] = job->io.outputs[i] =
			(struct offlet_pin){ .get = get_level, .offset = i, .set = set_level };
	task->snapshot.values.count = plan.value_count;
	for (u64 i = 0; i < plan.value_count; i++)
		job->values[i] = &values[i];
	memory_bytes = recorder_bytes(job, &task->snapshot, &config);
	recorder_attach(job, &task->snapshot, &config,
			memset(aligned_alloc(128, memory_bytes), 0, memory_bytes));
	free(trace);
	trace = malloc(hyplet_trace_bytes(&job->recorder->layout, HYPLET_TRACE_MOST_CYCLES));
	model_run(&core);
}

static void assert_cycle_is_whole(u64 index)
{
	const struct hyplet_traced_cycle *traced = hyplet_trace_cycle(trace, index);
	u64 cycle = trace->first_cycle + index;

	assert_int_equal(traced->time_ns - traced->lateness_ns,
			 task->job.started_ns + cycle * PERIOD_NS);
	assert_int_equal(traced->call_ns, 2 * US);
	assert_int_equal(traced->inputs, cycle % 8);
	for (u64 i = 0; i < plan.value_count; i++)
		assert_int_equal(traced->words[i], value_in(cycle, i));
	if (cycle == plan.failing_cycle && !plan.fails_in_extra_call)
		return;
	assert_int_equal(traced->result, cycle / 3);
	assert_int_equal(traced->outputs, cycle / 3 % 4);
}

static u64 at_most(u64 value, u64 limit)
{
	return value < limit ? value : limit;
}

/* @cycles have been run. */
static void assert_trace_is_around(u64 marked, u64 cycles)
{
	assert_in_range(trace->count, at_most(cycles, HYPLET_TRACE_LEAST_CYCLES),
			HYPLET_TRACE_MOST_CYCLES);
	assert_int_equal(trace->first_cycle + trace->marked, marked);
	assert_true(trace->marked >= at_most(marked, RECORDER_CHUNK_CYCLES));
	assert_true(trace->count - trace->marked >
		    at_most(cycles - marked - 1, RECORDER_CHUNK_CYCLES));
	for (u64 i = 0; i < trace->count; i++)
		assert_cycle_is_whole(i);
}

static void plan_at_random(void)
{
	plan = (struct plan){
		.cycles = pick_scale(1, 3000),
		.value_count = pick(0, HYPLET_MAX_VARIABLES + 1),
		.failing_cycle = NO_CYCLE,
	};
	for (u64 i = 0; i < 3; i++)
		plan.late_cycles[i] = pick(0, plan.cycles);
	/* Chunks begin and end at these. */
	if (pick(0, 2) && plan.late_cycles[2] >= RECORDER_CHUNK_CYCLES)
		plan.late_cycles[2] -= plan.late_cycles[2] % RECORDER_CHUNK_CYCLES + pick(0, 2);
}

static void the_cycles_around_the_worst_are_kept(void **state)
{
	for (unsigned int round = 0; round < rounds(200); round++) {
		plan_at_random();
		run(offlet_builtin("poller"));
		recorder_read(task->job.recorder, false, trace);
		assert_trace_is_around(plan.late_cycles[2], plan.cycles);
		assert_int_equal(hyplet_trace_cycle(trace, trace->marked)->lateness_ns,
				 task->stats.lateness.max_ns);
	}
}

static void the_cycles_before_a_fault_are_kept(void **state)
{
	for (unsigned int round = 0; round < rounds(200); round++) {
		plan_at_random();
		plan.failing_cycle = pick(0, plan.cycles);
		run(offlet_builtin("poller"));
		recorder_read(task->job.recorder, true, trace);
		assert_trace_is_around(plan.failing_cycle, plan.failing_cycle + 1);
	}
}

static void an_extra_call_that_fails_ends_the_trace(void **state)
{
	const struct hyplet_traced_cycle *last;

	plan = (struct plan){ 1000, 1, { NO_CYCLE, NO_CYCLE, NO_CYCLE }, 500, true };
	run(offlet_builtin("poller"));
	recorder_read(task->job.recorder, true, trace);
	assert_int_equal(trace->first_cycle + trace->marked, 501);
	assert_cycle_is_whole(trace->marked - 1);
	last = hyplet_trace_cycle(trace, trace->marked);
	assert_int_equal(last->time_ns, task->job.started_ns + 500 * PERIOD_NS + 10 * US);
	assert_int_equal(last->words[0], 0);
}

static void a_timers_output_changes_in_every_cycle(void **state)
{
	plan = (struct plan){ 1000, 1, { 700, 700, 700 }, 750, true };
	run(offlet_builtin("timer"));
	recorder_read(task->job.recorder, false, trace);
	assert_int_equal(trace->layout.outputs.count, 1);
	/* The last is the extra call that failed, and that moved no pin. */
	for (u64 i = 0; i < trace->count; i++)
		assert_int_equal(hyplet_trace_cycle(trace, i)->outputs,
				 (at_most(trace->first_cycle + i, 750) + 1) % 2);
	assert_int_equal(trace->first_cycle + trace->count, 752);
}

static unsigned int begin_to_wait(struct offlet_io *io, u64 now_ns)
{
	return OFFLET_WAIT;
}

static void a_cycle_that_is_too_late_is_kept_although_its_offlet_waits(void **state)
{
	static const struct offlet_ops waiter = { .name = "waiter", .begin = begin_to_wait };
	const struct hyplet_traced_cycle *last;

	plan = (struct plan){ 1000, 0, { NO_CYCLE, NO_CYCLE, 400 }, NO_CYCLE, false, 10 * US };
	run(&waiter);
	recorder_read(task->job.recorder, true, trace);
	assert_int_equal(trace->first_cycle + trace->marked, 400);
	last = hyplet_trace_cycle(trace, trace->marked);
	assert_int_equal(last->lateness_ns, 15 * US);
	assert_int_equal(last->flags, HYPLET_TRACED_NO_CALL);
}

/* This reads in between any two of the engine's accesses to what it shares. */
static void read_now_and_then(void)
{
	if (pick(0, 40))
		return;
	before_shared_access = NULL;
	recorder_read(task->job.recorder, false, trace);
	assert_true(trace->count + 1 >= at_most(task->job.io.cycle, HYPLET_TRACE_LEAST_CYCLES));
	for (u64 i = 0; i < trace->count; i++)
		assert_cycle_is_whole(i);
	before_shared_access = read_now_and_then;
}

static void begin_reading(struct model_core *unused)
{
	before_shared_access = read_now_and_then;
}

static void a_reader_sees_only_whole_cycles_while_the_task_runs(void **state)
{
	plan = (struct plan){ 1500, 3, { 300, 640, 1279 }, NO_CYCLE };
	hooks.chores = begin_reading;
	run(offlet_builtin("poller"));
	hooks.chores = NULL;
	before_shared_access = NULL;
}

static void a_damaged_copy_is_refused_or_read_within_bounds(void **state)
{
	struct hyplet_trace_layout widest = { .readings.count = HYPLET_MAX_VARIABLES,
					      .values.count = HYPLET_MAX_VARIABLES };
	unsigned int refused = 0;
	u64 *copy;

	plan = (struct plan){ 1000, 3, { 700, 700, 700 }, NO_CYCLE };
	run(offlet_builtin("poller"));
	copy = aligned_alloc(128, memory_bytes);
	free(trace);
	trace = malloc(hyplet_trace_bytes(&widest, HYPLET_TRACE_MOST_CYCLES));
	memcpy(copy, task->job.recorder, memory_bytes);
	assert_true(recorder_is_sound((void *)copy, memory_bytes));
	assert_false(recorder_is_sound((void *)copy, memory_bytes - 1));
	recorder_read((void *)copy, false, trace);
	assert_trace_is_around(700, 1000);

	for (size_t word = 0; word < sizeof(struct recorder) / sizeof(u64); word++) {
		u64 was = copy[word];

		copy[word] = pick(0, 2) ? pick_scale(1, 1ULL << 62) : ~0ULL;
		if (recorder_is_sound((void *)copy, memory_bytes))
			recorder_read((void *)copy, pick(0, 2), trace);
		else
			refused++;
		assert_in_range(trace->count, 0, HYPLET_TRACE_MOST_CYCLES);
		copy[word] = was;
	}
	assert_true(refused > 0);
	free(copy);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cycles_around_the_worst_are_kept),
		cmocka_unit_test(the_cycles_before_a_fault_are_kept),
		cmocka_unit_test(an_extra_call_that_fails_ends_the_trace),
		cmocka_unit_test(a_timers_output_changes_in_every_cycle),
		cmocka_unit_test(a_cycle_that_is_too_late_is_kept_although_its_offlet_waits),
		cmocka_unit_test(a_reader_sees_only_whole_cycles_while_the_task_runs),
		cmocka_unit_test(a_damaged_copy_is_refused_or_read_within_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
