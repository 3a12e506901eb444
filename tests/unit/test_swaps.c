// SPDX-License-Identifier: MIT
/*
 * Random circuits beside a faster task, on a model of a core. All members are swapped again and
 * again, and each swap takes all the time that it may. A member counts its cycles in a value, and
 * has the count of the first member on a wire.
 */
#include "unit.h"

#include "engine/circuit_setup.h"
#include "engine/swap_setup.h"
#include "model.h"

#define MOST_PARTS 6
#define RUN_NS (120 * MS)
#define WARM_STEPS 40
#define WARM_STEP_NS 200

/* One build of a hyplet has one of these, and the next has the other. */
struct memory {
	u64 cycles;
	u64 wired;
};

static struct member {
	struct model_task *task;
	struct memory memories[2];
	unsigned int build;
	unsigned int build_that_asked;
	bool asks;
	struct hyplet_replacement replacement;
	struct job_swap swap;
} members[MOST_PARTS]; /* by part, so the first is the head */

static struct model_core core;
static struct model_task *fast;
static unsigned int part_count;

/* Members are to run the build `wanted` from the time `wanted_at` on, and the one before until
 * then. */
static unsigned int wanted;
static u64 wanted_at;
static bool is_swapping;

/* Evidence that the rounds have met the cases that matter */
static struct {
	u64 swaps, interruptions_while_swapping, extra_calls_while_swapping;
} seen;

static struct memory *memory_of(struct member *member)
{
	return &member->memories[member->build % 2];
}

static void called(struct model_task *task)
{
	struct member *member = &members[task->config.circuit.part];
	struct job *job = &task->job;

	if (task == fast)
		return;
	if (job->step == JOB_EXTRA_CALL) {
		assert_int_equal(member->build, member->build_that_asked);
		seen.extra_calls_while_swapping += is_swapping;
		return;
	}
	assert_int_equal(member->build, job->due >= wanted_at ? wanted : wanted - 1);
	assert_int_equal(memory_of(member)->cycles, job->io.cycle);
	if (member != &members[1])
		assert_in_range(memory_of(&members[1])->cycles - memory_of(member)->wired, 0, 1);
	memory_of(member)->cycles++;
	if (member->asks) {
		member->build_that_asked = member->build;
		model_ask_for_call(job, job->call.now_ns + pick(1, task->config.period_ns / 2));
	}
}

static void interrupted(struct model_task *task)
{
	seen.interruptions_while_swapping += is_swapping;
}

static u64 *find_word(const void *unused, u64 address)
{
	return (u64 *)address;
}

static bool warm(struct job_swap *swap)
{
	core.ns += WARM_STEP_NS;
	return ++swap->warmed == WARM_STEPS;
}

static void switch_code(struct job *job, const struct job_swap *swap)
{
	struct member *member = &members[model_task_of(&job->io)->config.circuit.part];

	assert_false(job->call.is_unfinished);
	assert_int_equal(swap->warmed, WARM_STEPS);
	*memory_of(member) = (struct memory){ ~0ULL, ~0ULL };
	member->build++;
	core.ns += clock_span_ns(&job->clock, swap->cost);
	seen.swaps++;
}

static void post_swap(struct member *member)
{
	struct memory *next = &member->memories[(member->build + 1) % 2];
	struct hyplet_replacement *replacement = &member->replacement;
	struct model_task *task = member->task;
	const struct swap_parts parts = { &task->job, &task->snapshot, &task->config,
					  &core.base, replacement,     find_word };

	replacement->budget_ns = task->config.budget_ns;
	replacement->kept_params = 1;
	replacement->seal.values = task->snapshot.values;
	replacement->seal.values.at[0].bits = (uintptr_t)&next->cycles;
	replacement->seal.params = task->snapshot.params;
	replacement->seal.params.at[0].bits = (uintptr_t)&next->wired;
	memset(&member->swap, 0, sizeof(member->swap));
	assert_int_equal(swap_prepare(&member->swap, &parts), 0);
	/* As with many variables. A shorter swap would fit in the engine's usual margin. */
	member->swap.cost += timebase_ticks(&core.base, pick(0, 4 * US));
	member->swap.warm = warm;
	member->swap.switch_code = switch_code;
	swap_post(&task->job, &member->swap);
}

static bool all_have_reached(enum swap_stage stage)
{
	for (unsigned int i = 1; i < part_count; i++)
		if (!swap_has_reached(&members[i].swap, stage))
			return false;
	return true;
}

static u64 now(void)
{
	return core.engine.jobs[0]->read_counter(&core.engine);
}

/* The owner's side */
static void chores(struct model_core *unused)
{
	if (!members[1].task->job.io.cycle || core.ns > RUN_NS - 30 * MS)
		return;
	if (!is_swapping) {
		for (unsigned int i = 1; i < part_count; i++)
			post_swap(&members[i]);
		is_swapping = true;
	} else if (members[1].swap.at == JOB_NEVER && all_have_reached(SWAP_WARM)) {
		wanted++;
		wanted_at = now() + timebase_ticks(&core.base, SWAP_NOTICE_NS);
		for (unsigned int i = 1; i < part_count; i++)
			swap_give_time(&members[i].swap, wanted_at, part_count > 2);
	} else if (all_have_reached(SWAP_MADE)) {
		is_swapping = false;
	}
}

static void add_part(unsigned int part, u64 period_ns)
{
	static const struct offlet_ops repeating = { .name = "plain", .repeats = true };
	struct hyplet_config config = model_periodic(period_ns, 1, pick(US, period_ns / 16));
	struct member *member = &members[part];

	memset(member, 0, offsetof(struct member, swap));
	member->asks = pick(0, 2);
	config.phase_ns = 0;
	config.circuit = (struct hyplet_membership){ part_count, part, part, part > 1, MOST_PARTS };
	if (!member->asks)
		config.flags |= HYPLET_TASK_NEVER_ASKS;
	if (!part)
		config.flags = 0;
	member->task = model_add(&core, &config, part ? &repeating : &offlet_record, RUN_NS);
	if (!part)
		return;
	member->task->snapshot.values.count = 1;
	member->task->snapshot.params.count = 1;
	member->task->job.values[0] = &member->memories[0].cycles;
	member->task->job.params[0] = &member->memories[0].wired;
}

static struct circuit *join_parts(void)
{
	struct circuit *circuit = aligned_alloc(_Alignof(struct circuit), circuit_size(part_count));
	struct circuit_part parts[MOST_PARTS];
	struct hyplet_link links[MOST_PARTS];
	size_t link_count = 0;

	memset(circuit, 0, circuit_size(part_count));
	for (unsigned int i = 0; i < part_count; i++) {
		struct model_task *task = members[i].task;

		parts[i] = (struct circuit_part){ &task->job, &task->config, &task->snapshot };
		if (i > 1)
			links[link_count++] = (struct hyplet_link){ .reader = i, .source = 1 };
	}
	assert_int_equal(circuit_init(circuit, parts, part_count, links, link_count), 0);
	return circuit;
}

static bool make_random_set(void)
{
	static const struct model_hooks hooks = { .chores = chores,
						  .called = called,
						  .interrupted = interrupted };
	static const struct offlet_ops plain = { .name = "plain" };
	struct hyplet_config config = model_periodic(pick(25 * US, 100 * US), 1, 2 * US);
	u64 period_ns = pick_scale(200 * US, 4 * MS);

	model_reset(&core, 54000000, &hooks);
	fast = model_add(&core, &config, &plain, RUN_NS);
	part_count = pick(3, MOST_PARTS + 1);
	for (unsigned int part = 0; part < part_count; part++)
		add_part(part, period_ns);
	wanted = 0;
	wanted_at = 0;
	is_swapping = false;
	return model_admit(&core, core.count) && core.admission.verdict == ADMITTED_BY_PRIORITY;
}

static void members_change_in_one_cycle_and_delay_no_faster_task(void **state)
{
	for (unsigned int round = 0; round < rounds(100); round++) {
		static struct hyplet_status status;
		struct circuit *circuit;

		if (!make_random_set())
			continue;
		circuit = join_parts();
		model_run(&core);
		for (unsigned int i = 0; i < core.count; i++)
			assert_int_equal(core.tasks[i].job.counters.missed, 0);
		job_report(&fast->job, &fast->snapshot, &status);
		assert_in_range(status.lateness.max_ns, 0, 50);
		assert_in_range(wanted, 2, RUN_NS / SWAP_NOTICE_NS);
		free(circuit);
	}
	assert_true(seen.swaps > 500);
	assert_true(seen.interruptions_while_swapping && seen.extra_calls_while_swapping);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(members_change_in_one_cycle_and_delay_no_faster_task),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
