// SPDX-License-Identifier: MIT
/* The simulator's port of the engine, with more jobs than a held core takes. */
#include "unit.h"

#include <sys/mman.h>

#include "hyplet/services.h"
#include "sim/sim_stack.h"
#include "sim/simulator.h"

#define TASKS 60
#define DURATION_NS 120000000
#define MS 1000000

/* This task's hyplet goes wrong in the call at this time. */
#define CULPRIT 21
#define MISTAKE_AT_NS (30 * MS)

_Static_assert(TASKS > HYPLET_CORE_TASKS, "the point is to have more than a core could");

static struct subject {
	struct local_task task;
	struct loaded hyplet;
	struct hyplet_shared shared;
	bool output;
	u64 output_set_ns;
} subjects[TASKS];

static volatile int *forbidden_page;

static u64 period_ns_of(size_t index)
{
	return (1 + index % 5) * MS;
}

/* It records a row, and drives its output high. */
static long behave(long now_ns, long inputs, long unused, long is_extra_call)
{
	hyp_own_services.emit();
	return 1;
}

static long store_astray(long now_ns, long inputs, long unused, long is_extra_call)
{
	if (now_ns == MISTAKE_AT_NS)
		*forbidden_page = 1;
	return behave(now_ns, inputs, unused, is_extra_call);
}

static long wait_for_ever(long now_ns, long inputs, long unused, long is_extra_call)
{
	if (now_ns == MISTAKE_AT_NS)
		while (hyp_own_services.gettime())
			;
	return behave(now_ns, inputs, unused, is_extra_call);
}

static u64 advance(u64 ns)
{
	return ns;
}

static u64 never(void)
{
	return JOB_NEVER;
}

/* The rings have room for every row of a run. */
static void do_nothing(void)
{
}

static void set_output(void *chip, unsigned int offset, int level)
{
	struct subject *subject = chip;

	subject->output = level;
	subject->output_set_ns = simulator_now_ns();
}

static void add_task(size_t index, long (*function)(long, long, long, long))
{
	const struct hyplet_start limits = { .duration_ns = DURATION_NS };
	const struct hyplet_config config = {
		.offlet = "poller",
		.trigger = HYPLET_ON_PERIOD,
		.flags = HYPLET_TASK_HAS_HYPLET,
		.period_ns = period_ns_of(index),
		.period_divisor = 1,
		.budget_ns = 5000,
		.output_count = 1,
	};
	struct subject *subject = &subjects[index];
	struct local_task *task = &subject->task;

	memset(subject, 0, sizeof(*subject));
	subject->hyplet.function = function;
	assert_int_equal(
		local_task_init(task, &config, &subject->hyplet, &subject->shared, &limits), 0);
	task->job.io.outputs[0].chip = subject;
	task->job.io.outputs[0].set = set_output;
	assert_int_equal(simulator_add(task, SIM_SUBJECT), 0);
}

/* Each row is in its own task's ring only if the port has switched tasks for each call. */
static void assert_ran_until(size_t index, u64 end_ns, enum hyplet_reason reason)
{
	static struct hyplet_status status;
	struct subject *subject = &subjects[index];
	u64 cycles = end_ns / period_ns_of(index);

	local_task_status(&subject->task, &status);
	assert_int_equal(status.state, reason ? HYPLET_FAILED : HYPLET_STOPPED);
	assert_int_equal(status.fault.reason, reason);
	assert_int_equal(status.started_ns, 0);
	assert_int_equal(status.ended_ns, end_ns);
	assert_int_equal(status.counters.cycles, cycles);
	assert_int_equal(status.counters.missed, 0);
	assert_int_equal(status.lateness.max_ns, 0);
	assert_int_equal(subject->shared.rows.head, cycles);
	assert_false(subject->output);
	assert_int_equal(subject->output_set_ns, end_ns);
}

static void run_with_culprit(long (*culprit)(long, long, long, long), enum hyplet_reason reason)
{
	static const struct sim_world world = {
		.advance = advance,
		.next_change_ns = never,
		.drain = do_nothing,
		.chores = do_nothing,
	};

	assert_int_equal(sim_stack_make(), 0);
	simulator_init(&world);
	for (size_t i = 0; i < TASKS; i++)
		add_task(i, i == CULPRIT ? culprit : behave);
	simulator_run();

	assert_ran_until(CULPRIT, MISTAKE_AT_NS, reason);
	assert_int_equal(subjects[CULPRIT].task.job.fault.time_ns, MISTAKE_AT_NS);
	for (size_t i = 0; i < TASKS; i++)
		if (i != CULPRIT)
			assert_ran_until(i, DURATION_NS, HYPLET_OK);
}

static void stray_store_fails_one_task_of_many(void **state)
{
	forbidden_page = mmap(NULL, sizeof(int), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_ptr_not_equal(forbidden_page, MAP_FAILED);

	/* The second run's fault is caught only if the first has left its signal unblocked. */
	for (int run = 0; run < 2; run++) {
		run_with_culprit(store_astray, HYPLET_BAD_ACCESS);
		assert_int_equal(subjects[CULPRIT].task.job.fault.address,
				 (uintptr_t)forbidden_page);
	}
}

static void runaway_fails_one_task_of_many(void **state)
{
	run_with_culprit(wait_for_ever, HYPLET_RUNAWAY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stray_store_fails_one_task_of_many),
		cmocka_unit_test(runaway_fails_one_task_of_many),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
