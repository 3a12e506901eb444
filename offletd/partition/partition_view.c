// SPDX-License-Identifier: MIT
/* Judges whether the payload lives, and finds its tasks. */
#include "partition_view.h"

#include <sys/param.h>

#include "common/task/task_name.h"

#define REBUILD "run `offletctl partition` again, load its files, and reset the board"

/* The payload moves every millisecond, but not in the middle of a hyplet's call. */
#define LEAST_PATIENCE_NS NSEC_PER_SEC

static bool is_lone_name(const char *name)
{
	char proper[HYPLET_NAME_SIZE];

	task_name_from_stem(name, proper);
	return !strcmp(name, proper);
}

static bool is_member_name(const char *name, const char *head)
{
	size_t length = strlen(head);

	return !strncmp(name, head, length) && name[length] == ':' &&
	       task_name_suits_member(name + length + 1);
}

/* Whether the task has a name of its own, and its place among the parts of its circuit */
static bool is_in_order(const struct viewed_task *tasks, size_t index, size_t count)
{
	const struct viewed_task *task = &tasks[index], *before;

	for (before = tasks; before < task; before++)
		if (!strcmp(before->name, task->name))
			return false;
	if (task->part_count > HYPLET_MAX_PARTS || task->part >= task->part_count ||
	    task->part_count - task->part > count - index)
		return false;
	if (index == 0)
		return task->part == 0 && is_lone_name(task->name);
	before = task - 1;
	if (before->part + 1 == before->part_count)
		return task->part == 0 && is_lone_name(task->name);
	return task->part == before->part + 1 && task->part_count == before->part_count &&
	       is_member_name(task->name, tasks[index - task->part].name);
}

static uint64_t longest_call_ns(const struct hyplet_config *config)
{
	if (!(config->flags & HYPLET_TASK_HAS_HYPLET))
		return 0;
	return MIN(config->budget_ns, HYPLET_MAX_BUDGET_NS) +
	       MIN(config->grace_ns, HYPLET_MAX_BUDGET_NS);
}

/* Returns false if they make no sense. */
static bool find_tasks(struct partition_view *view)
{
	uint64_t count = READ_ONCE(view->reports->task_count), longest_ns = 0;

	if (count > HYPLET_CORE_TASKS || partition_reports_bytes(count) > view->size)
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct hyplet_config *config = &view->reports->tasks[i].config;
		struct viewed_task *task = &view->tasks[i];

		memcpy(task->name, config->name, sizeof(task->name) - 1);
		task->part = config->circuit.part;
		task->part_count = HYPLET_IN_CIRCUIT(config) ? config->circuit.parts : 1;
		if (!is_in_order(view->tasks, i, count))
			return false;
		longest_ns = MAX(longest_ns, longest_call_ns(config));
	}
	view->task_count = count;
	view->patience_ns = LEAST_PATIENCE_NS + longest_ns;
	return true;
}

static const char *culprit_of(const struct partition_view *view)
{
	uint64_t index = READ_ONCE(view->reports->culprit);

	return index < view->task_count ? view->tasks[index].name : "a task";
}

/* For a @state in which no task runs. The failure gives the cause and the remedy. */
static void explain_state(const struct partition_view *view, uint64_t state)
{
	switch (state) {
	case PARTITION_DAMAGED:
		set_failure(
			"the partition's payload is damaged; see that the boot stage loads all of payload.bin, and reset the board");
		break;
	case PARTITION_NO_TIMER:
		set_failure(
			"the timer's interrupt doesn't reach the partition's hart, so it could enforce no budget and started no task; check that the board's device tree has the right timer and ISA for that hart");
		break;
	case PARTITION_TOO_SLOW:
		set_failure(
			"with what this board's clock costs, %s might miss a deadline, so the partition started no task; lower the rates or the budgets, " REBUILD,
			culprit_of(view));
		break;
	case PARTITION_REFUSED:
		set_failure(
			"the offlet of %s refuses its lines or settings, so the partition started no task; correct them, " REBUILD,
			culprit_of(view));
		break;
	case PARTITION_CRASHED:
		set_failure(
			"the partition's engine has faulted at pc 0x%llx, and runs no task; reset the board, and report this as a bug",
			view->reports->crash_pc);
		break;
	default:
		set_failure("the partition's state is garbled; " REBUILD);
	}
}

/* Notes the payload's progress, and returns whether there has been none for too long. */
static bool stands_still(struct partition_view *view, uint64_t now_ns)
{
	uint64_t progress = READ_ONCE(view->reports->progress);

	if (!view->progress_ns || progress != view->progress) {
		view->has_moved = view->progress_ns != 0;
		view->progress = progress;
		view->progress_ns = now_ns;
	}
	return now_ns - view->progress_ns > MAX(view->patience_ns, LEAST_PATIENCE_NS);
}

/* If it is unreadable or has failed, the failure says why. */
static enum view_health judge(struct partition_view *view, uint64_t now_ns)
{
	const struct partition_reports *reports = view->reports;
	bool has_tasks = view->task_count;
	uint64_t state;

	view->is_understood = false;
	if (view->size < sizeof(*reports) || READ_ONCE(reports->magic) != PARTITION_MAGIC) {
		set_failure(
			"the partition's payload has not started; check that the boot stage loads the payload.bin that was built with this firmware.dtb, where `offletctl partition` says");
		return VIEW_FAILED;
	}
	if (READ_ONCE(reports->protocol) != PARTITION_PROTOCOL) {
		set_failure(
			"the partition's payload is of another version than offletd, which can't show its tasks; " REBUILD);
		return VIEW_UNREADABLE;
	}
	view->is_understood = true;

	/* Pairs with the releases in tell_once_under_way() and give_up(): all is in place. */
	state = smp_load_acquire(&reports->state);
	if (state != PARTITION_BOOTING && !has_tasks)
		has_tasks = find_tasks(view);
	if (state != PARTITION_BOOTING && state != PARTITION_UNDER_WAY) {
		if (!view->progress_ns)
			view->progress_ns = now_ns;
		explain_state(view, state);
		return VIEW_FAILED;
	}
	if (stands_still(view, now_ns)) {
		set_failure(
			"the partition's hart has stopped reporting, so its outputs may not be safe; reset the board");
		return VIEW_FAILED;
	}
	if (state == PARTITION_BOOTING)
		return VIEW_STARTING;
	if (!has_tasks) {
		set_failure("the partition's list of tasks is garbled; " REBUILD);
		return VIEW_UNREADABLE;
	}
	return view->has_moved ? VIEW_RUNNING : VIEW_STARTING;
}

void view_look(struct partition_view *view, uint64_t now_ns)
{
	view->health = judge(view, now_ns);
	if (view->health == VIEW_UNREADABLE || view->health == VIEW_FAILED)
		COPY_TEXT(view->trouble.s, failure());
	else
		*view->trouble.s = '\0';
}
