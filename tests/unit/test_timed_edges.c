// SPDX-License-Identifier: MIT
/* Timed edges on a model of a core that stalls, as no simulation does. */
#include "unit.h"

#include "model.h"

#define OUTPUTS 3
#define MOST_CHANGES 20000
#define RUN_NS (50 * MS)
#define CALM_FROM_NS (20 * MS)

/* A level lasts from one tick to another, and each of its planned ends is rounded to one. */
#define ROUNDING_TICKS 2

struct change {
	u64 ns;
	u32 active;
};

static struct model_core core;
static struct model_task *task;
static struct change planned[MOST_CHANGES], made[MOST_CHANGES];
static unsigned int planned_count, made_count;
static u64 least_ns, shortest_gap_ns, longest_stall_ns;
static u32 levels;

static u64 now_ns(void)
{
	return clock_time_ns(&core.base.clock, core.first_tick) + core.ns;
}

static void stall_now_and_then(struct model_core *own)
{
	if (longest_stall_ns && core.ns < CALM_FROM_NS && !pick(0, 50))
		core.ns += pick_scale(100, longest_stall_ns);
}

/* The stall may also come inside the GPIO driver, before the pin moves. */
static void set_pin(void *chip, unsigned int offset, int level)
{
	if (level == (int)(levels >> offset & 1))
		return;
	stall_now_and_then(&core);
	levels ^= 1U << offset;
	assert_true(made_count < MOST_CHANGES);
	made[made_count++] = (struct change){ now_ns(), levels };
}

/* One output changes at each edge, and the plan reaches two periods ahead. */
static struct port_outcome queue_more(struct model_task *own)
{
	struct change last = { task->job.call.now_ns + 100 * US, 0 };

	task->shared.edges.least_width_ns = least_ns;
	if (planned_count)
		last = planned[planned_count - 1];
	while (last.ns < task->job.call.now_ns + 2 * MS && core.ns < RUN_NS - 5 * MS) {
		last.ns += pick_scale(shortest_gap_ns, 200 * US);
		last.active ^= 1U << pick(0, OUTPUTS);
		if (!model_queue_edge(&task->job, last.ns, last.active))
			break;
		planned[planned_count++] = last;
	}
	/* Past the last edge, the result counts again. */
	return (struct port_outcome){ .returned = true, .result = levels };
}

static void set_up(const struct model_hooks *hooks, bool has_neighbour)
{
	static const u32 counters[] = { 19200000, 54000000, 1000000000 };
	struct hyplet_config config = model_periodic(MS, 1, 2 * US);

	planned_count = made_count = levels = 0;
	model_reset(&core, counters[pick(0, 3)], hooks);
	config.flags |= HYPLET_TASK_NEVER_ASKS | HYPLET_TASK_QUEUES_EDGES;
	config.output_count = OUTPUTS;
	task = model_add(&core, &config, offlet_builtin("poller"), RUN_NS);
	for (unsigned int i = 0; i < OUTPUTS; i++)
		task->job.io.outputs[i] = (struct offlet_pin){ .set = set_pin, .offset = i };
	if (has_neighbour) {
		config = model_periodic(pick(0, 2) ? 100 * US : 10 * MS, 1, 20 * US);
		config.flags |= HYPLET_TASK_NEVER_ASKS;
		model_add(&core, &config, offlet_builtin("timer"), RUN_NS);
	}
}

static void run_plan(bool has_neighbour)
{
	static const struct model_hooks hooks = { .before_spin = stall_now_and_then,
						  .ended = queue_more };

	set_up(&hooks, has_neighbour);
	model_run(&core);
	assert_int_equal(task->job.counters.timed_edges, planned_count);
	assert_true(planned_count > 200 && made_count >= planned_count);
	for (unsigned int i = 0; i < planned_count; i++) {
		assert_int_equal(made[i].active, planned[i].active);
		assert_true(made[i].ns + 2 >= planned[i].ns);
	}
}

static u64 rounding_ns(void)
{
	return clock_span_ns(&core.base.clock, ROUNDING_TICKS) + 2;
}

static void with_no_stall_each_edge_is_on_time(void **state)
{
	least_ns = longest_stall_ns = 0;
	shortest_gap_ns = 5 * US;
	run_plan(false);
	/* One that falls due during the task's own call waits for it. */
	for (unsigned int i = 0; i < planned_count; i++)
		assert_true(made[i].ns <= planned[i].ns + 2 * US + 2 * rounding_ns());
}

static void a_late_edge_shortens_no_pulse_below_its_least_width(void **state)
{
	longest_stall_ns = MS;
	shortest_gap_ns = 500;
	for (unsigned int round = 0; round < rounds(60); round++) {
		unsigned int began[OUTPUTS] = {};

		srandom(round + 1);
		least_ns = pick_scale(US, 20 * US);
		run_plan(round % 2);
		for (unsigned int i = 1; i < planned_count; i++) {
			unsigned int output =
				__builtin_ctz(planned[i].active ^ planned[i - 1].active);
			u64 width_ns = planned[i].ns - planned[began[output]].ns;

			assert_true(made[i].ns - made[began[output]].ns + rounding_ns() >=
				    (width_ns < least_ns ? width_ns : least_ns));
			began[output] = i;
		}
		/* The lost time has been made up, but for the neighbour's call. */
		assert_true(made[planned_count - 1].ns < planned[planned_count - 1].ns + 50 * US);
	}
}

static void by_default_a_gap_loses_an_eighth_at_most(void **state)
{
	u64 latest_ns = 0;

	least_ns = 0;
	longest_stall_ns = 100 * US;
	shortest_gap_ns = 5 * US;
	for (unsigned int round = 0; round < rounds(20); round++) {
		srandom(round + 1);
		run_plan(false);
		for (unsigned int i = 1; i < planned_count; i++)
			assert_true(made[i].ns - made[i - 1].ns + rounding_ns() >=
				    (planned[i].ns - planned[i - 1].ns) * 7 / 8);
		assert_true(made[planned_count - 1].ns < planned[planned_count - 1].ns + 3 * US);
		if (task->stats.lateness.max_extra_lateness_ns > latest_ns)
			latest_ns = task->stats.lateness.max_extra_lateness_ns;
	}
	assert_in_range(latest_ns, 10 * US, 2 * longest_stall_ns);
}

static unsigned int made_before_failure;

/* As Linux does for a task whose process has died, while the core waits for an edge */
static void fail_in_mid_wait(struct model_core *own)
{
	if (made_count < 100 || !levels || task->job.step != JOB_EDGE || made_before_failure)
		return;
	task->job.mail.stop_at_once = true;
	job_make_safe(&task->job);
	made_before_failure = made_count;
}

static void no_edge_follows_a_failure(void **state)
{
	static const struct model_hooks hooks = { .before_spin = fail_in_mid_wait,
						  .ended = queue_more };

	least_ns = longest_stall_ns = 0;
	shortest_gap_ns = 5 * US;
	for (unsigned int has_neighbour = 0; has_neighbour < 2; has_neighbour++) {
		made_before_failure = 0;
		set_up(&hooks, has_neighbour);
		model_run(&core);
		assert_true(made_before_failure);
		assert_int_equal(made_count, made_before_failure);
	}
}

static u64 any_word(void)
{
	return pick(0, 2) ? (u64)random() << 33 ^ (u64)random() : now_ns() + pick(0, 50 * US);
}

static struct port_outcome scribble(struct model_task *own)
{
	u64 *words = (u64 *)&task->shared.edges;

	made_count = 0;
	for (size_t i = 0; own == task && i < sizeof(task->shared.edges) / sizeof(*words); i++)
		words[i] = any_word();
	task->shared.asks = pick(0, 2) ? HYPLET_ASKS_FOR_EDGES : HYPLET_ASKS_TO_DROP_EDGES;
	return (struct port_outcome){ .returned = true };
}

static void a_spoilt_queue_costs_a_neighbour_nothing_and_ends_safe(void **state)
{
	static const struct model_hooks hooks = { .ended = scribble };

	longest_stall_ns = 0;
	for (unsigned int round = 0; round < rounds(20); round++) {
		srandom(round + 1);
		set_up(&hooks, true);
		model_run(&core);
		assert_int_equal(core.tasks[1].job.counters.missed, 0);
		assert_int_equal(levels, 0);
		assert_true(core.ns < RUN_NS + HYPLET_PULSE_WAIT_NS + 15 * MS);
	}
}

/* Each edge is planned for long before the last, so all are due at once. */
static struct port_outcome queue_backwards(struct model_task *own)
{
	made_count = 0;
	for (u64 i = 0; own == task && model_queue_edge(&task->job, now_ns() - i * MS, i % 2); i++)
		continue;
	return (struct port_outcome){ .returned = true };
}

static void take_a_little(struct model_core *own)
{
	core.ns += 400;
}

static void times_that_go_backwards_delay_no_faster_neighbour(void **state)
{
	static const struct model_hooks hooks = { .before_spin = take_a_little,
						  .ended = queue_backwards };

	longest_stall_ns = 0;
	for (unsigned int round = 0; round < rounds(10); round++) {
		srandom(round + 1);
		set_up(&hooks, true);
		model_run(&core);
		assert_true(task->job.counters.timed_edges > 1000);
		if (core.tasks[1].job.rank < task->job.rank)
			assert_in_range(core.tasks[1].stats.lateness.max_ns, 0, US);
	}
}

/* As motor does near full duty, where the call alone is longer than the gap */
static struct port_outcome pulse_with_short_gap(struct model_task *own)
{
	task->shared.edges.least_width_ns = MS - US;
	model_queue_edge(&task->job, task->job.call.now_ns + MS - US, 0);
	return (struct port_outcome){ .returned = true, .result = 1 };
}

static void every_cycle_has_its_pulse_however_late_the_last_one_ends(void **state)
{
	static const struct model_hooks hooks = { .ended = pulse_with_short_gap };

	longest_stall_ns = 0;
	set_up(&hooks, false);
	/* The cycles slip by most of a period, and then by more. */
	task->config.budget_ns = 300 * US;
	model_run(&core);
	assert_true(task->job.io.cycle > 30);
	assert_int_equal(made_count, 2 * task->job.io.cycle);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(with_no_stall_each_edge_is_on_time),
		cmocka_unit_test(a_late_edge_shortens_no_pulse_below_its_least_width),
		cmocka_unit_test(by_default_a_gap_loses_an_eighth_at_most),
		cmocka_unit_test(times_that_go_backwards_delay_no_faster_neighbour),
		cmocka_unit_test(every_cycle_has_its_pulse_however_late_the_last_one_ends),
		cmocka_unit_test(no_edge_follows_a_failure),
		cmocka_unit_test(a_spoilt_queue_costs_a_neighbour_nothing_and_ends_safe),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
