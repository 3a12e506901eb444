// SPDX-License-Identifier: GPL-2.0-only
#include "own_tasks.h"

#include "arena.h"
#include "call_slices.h"
#include "engine/admission.h"
#include "engine/recorder_setup.h"
#include "hyplet_memory.h"
#include "nanovisor.h"
#include "sifive_pins.h"

static void furnish_shared(struct own_task *task, unsigned int index)
{
	struct hyplet_shared *shared = &task->report->shared;

	shared->clock = payload.base.clock;
	shared->counter_hz = board.counter_hz;
	shared->id = index + 1;
	shared->budget_ns = task->config->budget_ns;
}

static void limit_calls(struct own_task *task)
{
	const struct timebase *base = &payload.base;
	struct arch_frame *frame = &task->job->call.frame;

	frame->budget =
		task->job->budget + timebase_ticks(base, clock_entry_ns(&board.clock_costs));
	frame->over_budget = &task->job->counters.over_budget;
	frame->grace = timebase_ticks(base, task->config->grace_ns);
	call_add_slices(frame, timebase_ticks(base, payload.manifest->settings.emulator_grace_ns));
}

/* Returns whether its offlet accepts it. */
static bool set_up_job(struct own_task *task, const struct manifest_task *given, unsigned int index)
{
	struct job *job = task->job;
	const struct job_parts parts = {
		.config = task->config,
		.ops = offlet_builtin(task->config->offlet),
		.base = &payload.base,
		.shared = &task->report->shared,
		.stats = &task->report->stats[0],
	};

	furnish_shared(task, index);
	if (!parts.ops || job_init(job, &task->snapshot, &parts))
		return false;
	sifive_pins_connect(job, task->config);
	job_count_costs(job, &task->snapshot, task->config, &payload.base);
	debounce_install(job, task->config, &payload.base);
	if (job->has_hyplet) {
		hyplet_memory_create(task, given, index);
		limit_calls(task);
	}
	return true;
}

static bool join_circuit(unsigned int head)
{
	const struct manifest_task *given = &payload.manifest->tasks[head];
	unsigned int count = given->config.circuit.parts;
	struct circuit_part parts[HYPLET_MAX_PARTS];

	for (unsigned int i = 0; i < count; i++) {
		struct own_task *task = payload.tasks[head + i];

		parts[i] = (struct circuit_part){ task->job, task->config, &task->snapshot };
	}
	return !circuit_init(arena_take(circuit_size(count)), parts, count,
			     in_file(given->links_offset), given->link_count);
}

/* `offletctl partition` has admitted them too, but couldn't know what this board's clock costs. */
static bool admit(void)
{
	static struct admission set;

	for (unsigned int i = 0; i < payload.task_count; i++)
		admission_add(&set, payload.tasks[i]->config, payload.tasks[i]->job->ops);
	if (!admission_decide(&set)) {
		payload.reports->culprit = set.victim;
		return false;
	}
	for (unsigned int i = 0; i < payload.task_count; i++)
		admission_tell_job(&set, i, payload.tasks[i]->job, &payload.base);
	own_nanovisor.engine.port_chores = timebase_ticks(&payload.base, set.port_chores_ns);
	return true;
}

static void give_recorder(struct own_task *task)
{
	size_t bytes = recorder_bytes(task->job, &task->snapshot, task->config);

	if (!HYPLET_HAS_RECORDER(task->config) || !bytes || bytes > PARTITION_RECORDER_BYTES)
		return;
	recorder_attach(task->job, &task->snapshot, task->config, task->report->recorder);
	task->report->recorder_bytes = bytes;
}

/* This comes first, so that Linux can name the tasks even if they are refused. */
static void add_task(struct manifest_task *given, struct partition_task *report)
{
	struct own_task *task = arena_take(sizeof(*task));

	given->config.clock_costs = board.clock_costs;
	given->config.flags |= HYPLET_TASK_IN_PARTITION;
	task->job = arena_take(sizeof(*task->job));
	task->config = &given->config;
	task->report = report;
	task->spare_stats_cleared = sizeof(struct job_stats);
	report->config = given->config;
	report->digest = given->digest;
	payload.tasks[payload.task_count++] = task;
	payload.reports->task_count = payload.task_count;
}

static void start(struct own_task *task)
{
	u64 ends_before = timebase_ticks(&payload.base, REHEARSAL_ENDS_NS(board.clock_costs));
	struct partition_task *report = task->report;

	give_recorder(task);
	report->config = *task->config;
	report->values = task->snapshot.values;
	report->params = task->snapshot.params;
	report->costs = task->snapshot.costs;
	rehearsal_plan(task->job, ends_before);
	engine_attach(&own_nanovisor.engine, task->job);
}

enum partition_state own_tasks_start(void)
{
	struct manifest *manifest = payload.manifest;
	struct partition_reports *reports = payload.reports;

	for (unsigned int i = 0; i < manifest->task_count; i++)
		add_task(&manifest->tasks[i], &reports->tasks[i]);
	for (unsigned int i = 0; i < payload.task_count; i++) {
		reports->culprit = i;
		if (!set_up_job(payload.tasks[i], &manifest->tasks[i], i))
			return PARTITION_REFUSED;
	}
	for (unsigned int i = 0; i < payload.task_count; i++) {
		reports->culprit = i;
		if (HYPLET_IS_HEAD(payload.tasks[i]->config) && !join_circuit(i))
			return PARTITION_REFUSED;
	}
	if (!admit())
		return PARTITION_TOO_SLOW;
	reports->culprit = 0;
	/* The hyplets' page tables and their stubs have only just been written. */
	arch_catch_up_with_linux();
	for (unsigned int i = 0; i < payload.task_count; i++)
		start(payload.tasks[i]);
	return PARTITION_BOOTING;
}
