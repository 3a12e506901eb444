// SPDX-License-Identifier: MIT
/* Call times and the worst cycles, where the test knows how long each call took and who was late.
 */
#include "unit.h"

#include "model.h"

/* With this counter a tick is a nanosecond. */
#define GIGAHERTZ 1000000000
#define TROUBLE_NS (30 * US)
#define TROUBLED_CYCLE 40

static struct model_core core;
static struct model_task *victim, *other;
static struct hyplet_status status;
static bool has_made_trouble;
static u64 lengths[3000], length_count, longest_at_ns;

static struct model_task *add(const char *name, u64 period_ns, u64 phase_ns, u64 budget_ns)
{
	struct hyplet_config config = model_periodic(period_ns, 1, budget_ns);

	config.phase_ns = phase_ns;
	config.flags |= HYPLET_TASK_NEVER_ASKS;
	if (!budget_ns)
		config.flags = 0;
	memcpy(config.name, name, strlen(name));
	return model_add(&core, &config, offlet_builtin("timer"), 100 * MS);
}

static void begin(const struct model_hooks *hooks, u64 period_ns)
{
	model_reset(&core, GIGAHERTZ, hooks);
	has_made_trouble = false;
	victim = add("victim", period_ns, 0, 5 * US);
}

static void run(void)
{
	model_run(&core);
	job_report(&victim->job, &victim->snapshot, &status);
}

static void assert_worst(enum hyplet_cause cause, const char *behind, u64 least_ns)
{
	const struct hyplet_late_cycle *worst = status.worst.at;

	assert_int_equal(status.worst.count, HYPLET_WORST_CYCLES);
	assert_int_equal(worst->lateness_ns, status.lateness.max_ns);
	assert_int_equal(worst->time_ns, status.lateness.max_at_ns);
	assert_true(worst->lateness_ns >= least_ns);
	assert_int_equal(worst->cause, cause);
	assert_string_equal(worst->behind, behind);
}

/* Returns true once, when the victim is well under way. */
static bool is_time_for_trouble(void)
{
	if (has_made_trouble || victim->job.io.cycle < TROUBLED_CYCLE)
		return false;
	return has_made_trouble = true;
}

static void stand_still_past_deadline(struct model_core *unused)
{
	if (is_time_for_trouble())
		core.ns = model_ns_at(&core, job_deadline(&victim->job)) + TROUBLE_NS;
}

static void slow_chores_are_named(void **state)
{
	static const struct model_hooks hooks = { .chores = stand_still_past_deadline };

	begin(&hooks, 100 * US);
	run();
	assert_worst(HYPLET_CAUSE_CHORES, "", TROUBLE_NS);
}

static void a_nap_that_lasts_too_long_is_an_oversleep(void **state)
{
	static const struct model_hooks hooks = { .after_nap = stand_still_past_deadline };

	begin(&hooks, 2 * MS);
	run();
	assert_worst(HYPLET_CAUSE_OVERSLEEP, "", TROUBLE_NS);
}

static void a_core_that_stands_still_in_its_spin_has_stalled(void **state)
{
	static const struct model_hooks hooks = { .before_spin = stand_still_past_deadline };

	begin(&hooks, 100 * US);
	run();
	assert_worst(HYPLET_CAUSE_STALL, "", TROUBLE_NS);
}

static void a_stall_is_not_blamed_on_the_neighbour_that_ran_after_it(void **state)
{
	static const struct model_hooks hooks = { .before_spin = stand_still_past_deadline };

	begin(&hooks, 100 * US);
	add("fast", 50 * US, 0, 5 * US);
	run();
	assert_worst(HYPLET_CAUSE_STALL, "", TROUBLE_NS);
	/* In every other cycle the neighbour does come first. */
	assert_int_equal(status.worst.at[1].cause, HYPLET_CAUSE_CALL);
	assert_string_equal(status.worst.at[1].behind, "fast");
}

static void the_neighbour_that_took_longest_is_named(void **state)
{
	static const struct model_hooks hooks = {};

	begin(&hooks, MS);
	add("first", 100 * US, 0, 2 * US);
	add("hog", 200 * US, 0, 15 * US);
	add("last", 500 * US, 0, 2 * US);
	run();
	assert_worst(HYPLET_CAUSE_CALL, "hog", 19 * US);
}

static void many_short_calls_outweigh_one_that_is_longer(void **state)
{
	static const struct model_hooks hooks = {};

	begin(&hooks, MS);
	add("busy", 20 * US, 0, 8 * US);
	add("single", 500 * US, 0, 12 * US);
	run();
	assert_worst(HYPLET_CAUSE_CALL, "busy", 28 * US);
}

static void a_wait_for_a_peers_room_is_no_stall(void **state)
{
	static const struct model_hooks hooks = {};
	static const struct offlet_ops costly = { .name = "costly", .cost_ns = 20 * US };
	struct hyplet_config config = model_periodic(MS, 1, 2 * US);

	config.phase_ns = 0;
	model_reset(&core, GIGAHERTZ, &hooks);
	add("fast", 100 * US, 15 * US, 2 * US);
	model_add(&core, &config, &costly, 100 * MS);
	victim = add("victim", MS, 0, 5 * US);
	run();
	assert_worst(HYPLET_CAUSE_CALL, "fast", 15 * US);
}

static void a_neighbour_with_no_hyplet_makes_no_call(void **state)
{
	static const struct model_hooks hooks = {};

	begin(&hooks, MS);
	other = add("bare", 100 * US, 500, 0);
	run();
	assert_worst(HYPLET_CAUSE_STEP, "bare", 500);
	job_report(&other->job, &other->snapshot, &status);
	assert_int_equal(status.calls.count, 0);
}

static void overrun_once(struct model_task *task)
{
	if (task == other && is_time_for_trouble())
		task->job.call.left_ns = 100 * US + TROUBLE_NS;
}

static void a_task_can_be_behind_itself(void **state)
{
	static const struct model_hooks hooks = { .called = overrun_once };

	begin(&hooks, 100 * US);
	other = victim;
	run();
	assert_worst(HYPLET_CAUSE_OVERRUN, "victim", TROUBLE_NS);
}

static struct port_outcome fail_after_trouble(struct model_task *task)
{
	return (struct port_outcome){ .returned = task != other || !has_made_trouble };
}

static void a_runaway_is_named_although_it_has_ended(void **state)
{
	static const struct model_hooks hooks = { .called = overrun_once,
						  .ended = fail_after_trouble };

	begin(&hooks, 100 * US);
	other = add("runaway", 50 * US, 20 * US, 5 * US);
	run();
	assert_true(other->job.failed);
	assert_worst(HYPLET_CAUSE_CALL, "runaway", TROUBLE_NS);
}

static void stall_at_random(struct model_core *unused)
{
	if (victim->job.step != JOB_CYCLE)
		return;
	lengths[length_count] = pick(1, 200) * 100;
	core.ns = model_ns_at(&core, victim->job.due) + lengths[length_count++];
}

static int compare(const void *one, const void *other_one)
{
	return (*(const u64 *)one > *(const u64 *)other_one) -
	       (*(const u64 *)one < *(const u64 *)other_one);
}

static void the_worst_are_the_ten_latest_in_order(void **state)
{
	static const struct model_hooks hooks = { .before_spin = stall_at_random };

	length_count = 0;
	begin(&hooks, 100 * US);
	run();
	qsort(lengths, length_count, sizeof(*lengths), compare);
	for (unsigned int i = 0; i < HYPLET_WORST_CYCLES; i++) {
		const struct hyplet_late_cycle *cycle = &status.worst.at[i];

		assert_int_equal(cycle->lateness_ns, lengths[length_count - 1 - i]);
		if (i && cycle->lateness_ns == cycle[-1].lateness_ns)
			assert_true(cycle->time_ns > cycle[-1].time_ns);
	}
	assert_int_equal(status.worst.at[0].time_ns, status.lateness.max_at_ns);
}

static u64 shortest_ns, longest_ns, greatest_so_far;

static void take_random_time(struct model_task *task)
{
	if (task != victim)
		return;
	task->job.call.left_ns = pick(shortest_ns, longest_ns);
	if (task->job.call.left_ns > greatest_so_far) {
		greatest_so_far = task->job.call.left_ns;
		longest_at_ns = task->job.start_ns;
	}
	lengths[length_count++] = task->job.call.left_ns;
}

static void check_call_times(u64 least_ns, u64 most_ns, u64 neighbours_period_ns)
{
	static const struct model_hooks hooks = { .called = take_random_time };
	const struct hyplet_call_times *calls = &status.calls;
	u64 sum = 0, p99;

	shortest_ns = least_ns;
	longest_ns = most_ns;
	length_count = greatest_so_far = 0;
	begin(&hooks, 100 * US);
	if (neighbours_period_ns)
		add("fast", neighbours_period_ns, 0, 2 * US);
	run();
	qsort(lengths, length_count, sizeof(*lengths), compare);
	for (u64 i = 0; i < length_count; i++)
		sum += lengths[i];
	p99 = lengths[(99 * length_count + 99) / 100 - 1];
	assert_int_equal(calls->count, length_count);
	assert_int_equal(calls->sum_ns, sum);
	assert_int_equal(calls->min_ns, lengths[0]);
	assert_in_range(calls->p99_ns, p99, p99 < BRIEF_CALL_TICKS ? p99 : p99 + p99 / 128);
	assert_int_equal(calls->max_ns, lengths[length_count - 1]);
	assert_int_equal(calls->max_at_ns, longest_at_ns);
}

static void call_times_are_those_of_the_calls(void **state)
{
	check_call_times(1, 200, 0);
	check_call_times(BRIEF_CALL_TICKS - 50, BRIEF_CALL_TICKS + 50, 0);
	check_call_times(5 * US, 50 * US, 0);
}

static void a_calls_time_leaves_out_its_interruptions(void **state)
{
	check_call_times(20 * US, 40 * US, 10 * US);
	assert_true(core.interruptions > length_count);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slow_chores_are_named),
		cmocka_unit_test(a_nap_that_lasts_too_long_is_an_oversleep),
		cmocka_unit_test(a_core_that_stands_still_in_its_spin_has_stalled),
		cmocka_unit_test(a_stall_is_not_blamed_on_the_neighbour_that_ran_after_it),
		cmocka_unit_test(the_neighbour_that_took_longest_is_named),
		cmocka_unit_test(many_short_calls_outweigh_one_that_is_longer),
		cmocka_unit_test(a_wait_for_a_peers_room_is_no_stall),
		cmocka_unit_test(a_neighbour_with_no_hyplet_makes_no_call),
		cmocka_unit_test(a_task_can_be_behind_itself),
		cmocka_unit_test(a_runaway_is_named_although_it_has_ended),
		cmocka_unit_test(the_worst_are_the_ten_latest_in_order),
		cmocka_unit_test(call_times_are_those_of_the_calls),
		cmocka_unit_test(a_calls_time_leaves_out_its_interruptions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
