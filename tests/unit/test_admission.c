// SPDX-License-Identifier: MIT
/* What admission accepts. test_sharing.c shows that the engine then keeps its promises. */
#include "unit.h"

#include "model.h"

/* The rule of release 0.1.0, restated with its own figures, since today's may change */
#define RELEASED_CORE_TASKS 16
#define RELEASED_CYCLE_NS 500
#define RELEASED_RESERVE_NS 1000

struct task {
	struct hyplet_config config;
	const struct offlet_ops *ops;
	u64 released_offlet_ns;
};

static struct task tasks[HYPLET_CORE_TASKS + 1];
static struct admission admission;

static u64 released_round_ns(unsigned int count)
{
	u64 ns = RELEASED_RESERVE_NS;

	for (const struct task *task = tasks; task < tasks + count; task++) {
		const struct hyplet_config *config = &task->config;

		ns += RELEASED_CYCLE_NS + task->released_offlet_ns;
		for (u32 i = 0; i < config->input_count; i++)
			ns += config->inputs[i].cost_ns;
		for (u32 i = 0; i < config->output_count; i++)
			ns += config->outputs[i].cost_ns;
		if (config->flags & HYPLET_TASK_HAS_HYPLET)
			ns += config->budget_ns;
	}
	return ns;
}

static bool release_admits(unsigned int count)
{
	if (count <= 1)
		return true;
	for (const struct task *task = tasks; task < tasks + count; task++) {
		const struct hyplet_config *config = &task->config;

		if (config->trigger == HYPLET_ON_FREE_RUN)
			return false;
		if (config->trigger == HYPLET_ON_PERIOD &&
		    released_round_ns(count) > config->period_ns / config->period_divisor)
			return false;
	}
	return count <= RELEASED_CORE_TASKS;
}

static bool today_admits(unsigned int count)
{
	memset(&admission, 0, sizeof(admission));
	for (unsigned int i = 0; i < count; i++)
		admission_add(&admission, &tasks[i].config, tasks[i].ops);
	return admission_decide(&admission);
}

static unsigned int wait_for_ever(struct offlet_io *io, u64 now_ns)
{
	return OFFLET_WAIT;
}

static void choose_offlet(struct task *task)
{
	static const struct offlet_ops listener = { .cost_ns = 1000, .poll = wait_for_ever };
	static const struct {
		const char *name;
		u64 cost_ns;
	} released[] = {
		{ "timer", 0 }, { "poller", 0 }, { "ultrasonic", 500 }, { "infrared", 500 }
	};
	unsigned int which = pick(0, 4);

	task->ops = offlet_builtin(released[which].name);
	task->released_offlet_ns = released[which].cost_ns;
	if (HYPLET_IS_ON_DEMAND(task->config.trigger)) {
		task->ops = &listener;
		task->released_offlet_ns = listener.cost_ns;
	}
}

/* Any task that the release could run on a held core */
static void invent_task(struct task *task)
{
	struct hyplet_config *config = &task->config;
	u64 divisor = pick(0, 2) ? 1 : pick(1, 1000);

	*config = model_periodic(pick_scale(US, 1000 * MS) * divisor + pick(0, divisor), divisor,
				 pick_scale(1, 10 * MS));
	if (!pick(0, 8))
		config->trigger = pick(HYPLET_ON_FREE_RUN, HYPLET_ON_MAILBOX + 1);
	if (!pick(0, 4))
		config->flags = 0;
	else if (pick(0, 2))
		config->flags |= HYPLET_TASK_NEVER_ASKS;
	if (!pick(0, 4))
		config->program = pick(1, 3);
	config->input_count = pick(0, 4);
	config->output_count = pick(0, 4);
	for (u32 i = 0; i < 4; i++) {
		config->inputs[i].cost_ns = pick_scale(1, 2 * US);
		config->outputs[i].cost_ns = pick_scale(1, 2 * US);
	}
	choose_offlet(task);
}

/* Lengthen each period that is too short, to exactly what the release asked of it. */
static void make_it_just_fit(unsigned int count)
{
	u64 round_ns = released_round_ns(count);

	for (struct task *task = tasks; task < tasks + count; task++)
		if (task->config.period_ns / task->config.period_divisor < round_ns)
			task->config.period_ns = round_ns * task->config.period_divisor;
}

static void every_set_that_the_release_admitted_still_is(void **state)
{
	unsigned int in_turns = 0, by_priority = 0;

	for (unsigned int round = 0; round < rounds(10000); round++) {
		unsigned int count = pick(1, RELEASED_CORE_TASKS + 1);

		for (unsigned int i = 0; i < count; i++)
			invent_task(&tasks[i]);
		if (round % 2)
			make_it_just_fit(count);
		if (!release_admits(count))
			continue;
		if (!today_admits(count))
			fail_msg("round %u: verdict %d on %u tasks", round, admission.verdict,
				 count);
		in_turns += admission.verdict == ADMITTED_IN_TURNS && count > 1;
		by_priority += admission.verdict == ADMITTED_BY_PRIORITY;
	}
	assert_true(in_turns > 500 && by_priority > 500);
}

static void set_timer(unsigned int index, u64 period_ns, u64 budget_ns)
{
	tasks[index].config = model_periodic(period_ns, 1, budget_ns);
	tasks[index].config.flags |= HYPLET_TASK_NEVER_ASKS;
	tasks[index].ops = offlet_builtin("timer");
	tasks[index].released_offlet_ns = 0;
}

static void a_long_slow_call_fits_beside_a_fast_task(void **state)
{
	set_timer(0, 50 * US, 5 * US);
	set_timer(1, MS, 600 * US);
	assert_false(release_admits(2));
	assert_true(today_admits(2));

	/* Unless they share memory, so that neither may interrupt the other */
	tasks[0].config.program = 1;
	tasks[1].config.program = 1;
	assert_false(today_admits(2));

	/* A tenth of the core, and nine tenths, leave nothing for the engine. */
	set_timer(0, 50 * US, 5 * US);
	set_timer(1, MS, 900 * US);
	assert_false(today_admits(2));
	assert_int_equal(admission.victim, 1);
}

/* It ranks with its program's periodic hyplet, and its clients may keep it busy for ever. */
static void an_embedded_server_leaves_slower_tasks_no_time(void **state)
{
	set_timer(0, MS, 5 * US);
	set_timer(1, 10 * MS, 2 * MS);
	set_timer(2, MS, 100 * US);
	tasks[2].config.trigger = HYPLET_ON_MAILBOX;
	assert_true(today_admits(3));

	tasks[0].config.program = 1;
	tasks[2].config.program = 1;
	assert_false(today_admits(3));
	assert_int_equal(admission.victim, 1);
	assert_int_equal(admission.culprit, 2);
}

static void a_core_takes_only_so_many_tasks(void **state)
{
	for (unsigned int i = 0; i <= HYPLET_CORE_TASKS; i++)
		set_timer(i, 1000 * MS, US);
	assert_true(today_admits(HYPLET_CORE_TASKS));
	assert_false(today_admits(HYPLET_CORE_TASKS + 1));
	assert_int_equal(admission.verdict, REFUSED_TOO_MANY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_set_that_the_release_admitted_still_is),
		cmocka_unit_test(a_long_slow_call_fits_beside_a_fast_task),
		cmocka_unit_test(an_embedded_server_leaves_slower_tasks_no_time),
		cmocka_unit_test(a_core_takes_only_so_many_tasks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
