// SPDX-License-Identifier: MIT
/* Reads the partition's task files, refuses what its payload can't run, and admits the rest. */
#include <sys/param.h>

#include "common/hypfile/architecture.h"
#include "common/taskfile/descriptors/descriptors.h"
#include "partition_plan.h"
#include "task/admit_files.h"
#include "task/task_feed_key.h"
#include "task/warnings.h"

#define UNDER_LINUX "or run the task under Linux"

static bool has_builtin_offlet(const struct taskfile *part)
{
	for (size_t i = 0; i < BUILTIN_OFFLETS; i++)
		if (!strcmp(described_offlets[i]->ops.name, part->config.offlet))
			return true;
	return HYPLET_IS_HEAD(&part->config);
}

static void check_keys(const struct taskfile *part)
{
	const struct hyplet_config *config = &part->config;
	struct source *source = part->source;

	if (part->runtime != RUNTIME_OFFLINE)
		source_error(source, part->runtime_at,
			     "a task of a partition can't have 'runtime: %s'; remove 'runtime'",
			     runtime_names[part->runtime]);
	if (config->cpu != TASKFILE_AUTO_CPU)
		source_error(source, part->cpu_at,
			     "a partition runs all its tasks on its one hart; remove 'cpu'");
	if (HYPLET_IS_ON_DEMAND(config->trigger))
		source_error(source, part->interrupt_at,
			     "a partition takes no interrupts; poll at a 'rate', " UNDER_LINUX);
	if (*config->bus.controller)
		source_error(
			source, part->bus_at,
			"a partition has no driver for a bus controller; put the bus on GPIO lines, " UNDER_LINUX);
	if (!has_builtin_offlet(part))
		source_error(
			source, part->type_at,
			"the offlet '%s' is not built in, and a partition loads no modules; use a built-in one, " UNDER_LINUX,
			config->offlet);
}

static void check_hyplet(const struct checked *file, size_t index)
{
	const struct taskfile *part = file->task->parts[index];
	const struct hypfile *hyplet = file->files[index];

	if (!hyplet)
		return;
	if (hyplet->encrypted)
		source_error(
			part->source, part->hyplet_at,
			"%s is encrypted, and a partition has no key; give the plain hyplet, which Linux can't read there",
			hyplet->path);
	else if (hyplet->machine != EM_RISCV)
		source_error(
			part->source, part->hyplet_at,
			"%s is built for %s, and a partition is riscv64; build it with riscv64-linux-gnu-gcc",
			hyplet->path, architecture_name(hyplet->machine));
	if (checked_columns(file, index).count)
		source_error(
			part->source, part->feed_at.line ? part->feed_at : part->hyplet_at,
			"the hyplet %s takes a feed, and a partition has none; build its rows into a hyplet, " UNDER_LINUX,
			part->hyplet_file);
}

static void check_file(struct partition_plan *plan, struct checked *file)
{
	struct taskfile *head = file->task;

	warn_of_bit_order(head);
	for (size_t i = 0; i < head->part_count; i++) {
		check_keys(head->parts[i]);
		check_hyplet(file, i);
	}
	if (head->source->error_count)
		return;
	plan_lines(plan, file);
	for (size_t i = 0; i < head->part_count; i++) {
		struct hyplet_config *config = &head->parts[i]->config;

		/* With one number for all, admission puts them on one hart. */
		config->cpu = 0;
		config->flags |= HYPLET_TASK_IN_PARTITION;
		/* The payload measures the clock's other costs, and admits the tasks again. */
		config->clock_costs.tick_ns = howmany(NSEC_PER_SEC, plan->settings.counter_hz);
		taskfile_origin(head->source, config->origin);
	}
}

static const struct taskfile *namesake_of(const struct partition_plan *plan,
					  const struct taskfile *task)
{
	for (size_t i = 0; i < plan->task_file_count; i++)
		if (!strcmp(plan->task_files[i]->task->config.name, task->config.name))
			return plan->task_files[i]->task;
	return NULL;
}

static void checked_free(struct checked *file)
{
	checked_clear(file);
	free(file);
}
DEFINE_CLEANUP(struct checked *, checked_free)

static int add_file(struct partition_plan *plan, const struct node *item)
{
	struct checked *file cleanup(checked_free_p) = calloc(1, sizeof(*file));
	const struct taskfile *namesake;
	char path[PATH_MAX];
	int err;

	if (!file)
		return fail_memory();
	file->stock_directory = plan->stock_directory;
	path_beside(path, plan->file->source.path, item->text);
	err = checked_read_file(file, path, READ_TO_CHECK);
	if (err && !(file->task && file->task->source->error_count)) {
		plan_error_at(plan, item->at, "%s", failure());
		return 0;
	}
	namesake = namesake_of(plan, file->task);
	if (namesake) {
		plan_error_at(
			plan, item->at,
			"there is already a task named %s, from %s; remove one of them, or rename its file",
			namesake->config.name, namesake->source->path);
		return 0;
	}
	plan->task_files[plan->task_file_count++] = file;
	if (!err)
		check_file(plan, file);
	file = NULL;
	return 0;
}

int plan_tasks(struct partition_plan *plan)
{
	const struct written_paths *listed = &plan->file->tasks;
	size_t part_count = 0;
	bool all_are_valid = true;

	plan_chips(plan);
	for (size_t i = 0; i < listed->count; i++) {
		int err = add_file(plan, listed->at[i]);

		if (err)
			return err;
	}
	for (size_t i = 0; i < plan->task_file_count; i++) {
		part_count += plan->task_files[i]->task->part_count;
		all_are_valid &= !plan->task_files[i]->task->source->error_count;
	}
	if (part_count > HYPLET_CORE_TASKS) {
		plan_error(
			plan, "tasks",
			"these are %zu tasks, with each circuit's members and one for the circuit itself, and a hart takes %d; remove some",
			part_count, HYPLET_CORE_TASKS);
		return 0;
	}
	return all_are_valid ? admit_files(plan->task_files, plan->task_file_count) : 0;
}
