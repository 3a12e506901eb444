// SPDX-License-Identifier: MIT
/* A hyplet that asks for call after call, as a stepper does, beside a slower one that computes. */
#include "unit.h"

#include "model.h"

static struct model_core core;
static struct model_task *stepper, *slow;
static u64 gap_ns;

static struct port_outcome ask_again(struct model_task *task)
{
	if (task == stepper)
		model_ask_for_call(&task->job, task->job.call.now_ns + gap_ns);
	return (struct port_outcome){ .returned = true };
}

static void run_pair(u64 period_ns, u64 slow_period_ns, u64 slow_budget_ns)
{
	static const struct model_hooks hooks = { .ended = ask_again };
	struct hyplet_config config = model_periodic(period_ns, 1, 2 * US);

	model_reset(&core, 54000000, &hooks);
	stepper = model_add(&core, &config, offlet_builtin("timer"), 200 * MS);
	config = model_periodic(slow_period_ns, 1, slow_budget_ns);
	config.flags |= HYPLET_TASK_NEVER_ASKS;
	slow = model_add(&core, &config, offlet_builtin("timer"), 200 * MS);
	model_run(&core);

	assert_int_equal(core.admission.verdict, ADMITTED_BY_PRIORITY);
	assert_int_equal(stepper->job.counters.missed, 0);
	assert_int_equal(slow->job.counters.missed + slow->job.counters.overruns, 0);
}

static void a_chain_keeps_its_pace_where_there_is_room(void **state)
{
	gap_ns = 50 * US;
	run_pair(MS, 10 * MS, 5 * MS);
	assert_in_range(stepper->stats.lateness.max_extra_lateness_ns, 0, US);
}

static void a_chain_with_no_room_costs_nobody_a_cycle(void **state)
{
	gap_ns = 5 * US;
	run_pair(MS, 10 * MS, 9 * MS);
	assert_true(stepper->stats.lateness.max_extra_lateness_ns > 100 * US);
	run_pair(100 * US, MS, 800 * US);
	assert_true(stepper->stats.lateness.max_extra_lateness_ns > 10 * US);
}

static void a_chain_that_was_held_back_goes_on_when_its_neighbour_has_left(void **state)
{
	static const struct model_hooks hooks = { .ended = ask_again };
	struct hyplet_config config = model_periodic(MS, 1, 2 * US);

	gap_ns = 5 * US;
	model_reset(&core, 54000000, &hooks);
	stepper = model_add(&core, &config, offlet_builtin("timer"), 200 * MS);
	config = model_periodic(10 * MS, 1, 9 * MS);
	config.flags |= HYPLET_TASK_NEVER_ASKS;
	model_add(&core, &config, offlet_builtin("timer"), 20 * MS);
	model_run(&core);

	/* It is alone for over 150 ms. */
	assert_true(stepper->job.counters.extra_calls > 150 * MS / (2 * gap_ns));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chain_keeps_its_pace_where_there_is_room),
		cmocka_unit_test(a_chain_with_no_room_costs_nobody_a_cycle),
		cmocka_unit_test(a_chain_that_was_held_back_goes_on_when_its_neighbour_has_left),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
