// SPDX-License-Identifier: GPL-2.0-only
#include "task_start.h"

#include "engine/circuit_setup.h"
#include "notify.h"
#include "raw_clock.h"
#include "rerun.h"
#include "running.h"
#include "support/support.h"
#include "task_end.h"
#include "task_trace.h"

/* The outputs of a dead process's task wait for no lock, so this doesn't wait for the monitor. */
static void owner_exited(struct owner *owner)
{
	task_halt(container_of(owner, struct task, owner), HYPLET_PROCESS_GONE);
}

int task_bind_to_caller(struct task *task)
{
	return owner_bind(&task->owner, owner_exited);
}

static int make_ready(struct task *task, struct hyplet_start *start)
{
	if (task->state != HYPLET_STARTING || task_is_halted(task))
		return refuse(start->why, -EALREADY,
			      "the task has been started or stopped already");
	if (task->job.has_hyplet && !task->image)
		return refuse(start->why, -ENOEXEC, "the task's hyplet has not been sealed");
	job_limit(&task->job, start, &timebase);
	/* It begins before the others have agreed on a start, so it leaves the end to them. */
	if (HYPLET_IS_MEMBER(&task->config) && HYPLET_IS_ONLINE(task->config.trigger))
		task->job.duration = 0;
	return task_bind_to_caller(task);
}

static int run(struct task *task, char *why)
{
	int err = task->trigger->start(task, why);

	if (err)
		return err;
	task->pid = task_tgid_nr(current);
	/* Pairs with the acquires in is_running() and view_part(). */
	smp_store_release(&task->state, HYPLET_RUNNING);
	running_add(task);
	return 0;
}

static int start_alone(struct task *task, char *why)
{
	int err = task_begin_recording(task, why);

	if (!err)
		err = lines_configure(&task->lines, BORROWED_LINES, task->config.name, why);
	if (err)
		return err;
	return run(task, why);
}

static int link_parts(struct task *head, struct hyplet_start *start,
		      const struct hyplet_link *links)
{
	struct circuit_part parts[HYPLET_MAX_PARTS];

	for (unsigned int i = 0; i < head->part_count; i++) {
		struct task *part = head->parts[i];

		parts[i] = (struct circuit_part){ &part->job, &part->config, &part->snapshot };
	}
	head->circuit = memory_alloc(circuit_size(head->part_count));
	if (!head->circuit)
		return -ENOMEM;
	if (circuit_init(head->circuit, parts, head->part_count, links, start->link_count))
		return refuse(start->why, -EINVAL, "the circuit's links don't suit its members");
	return 0;
}

/* Put @member's name before the refusal in @why. */
static int blame_member(const struct task *member, int err, char *why)
{
	char cause[HYPLET_WHY_SIZE];

	strscpy(cause, why, sizeof(cause));
	if (!*cause)
		return refuse(why, err, "%s can't start (%pe)", member->config.name, ERR_PTR(err));
	return refuse(why, err, "%s: %s", member->config.name, cause);
}

static int run_member(struct task *member, char *why)
{
	/* Linux gives no interrupt for a line that is an output. */
	int err = lines_configure(&member->lines, INTERRUPT_LINE, member->config.name, why);

	if (err)
		return err;
	member->job.leaves_pins_alone = true;
	return run(member, why);
}

static int take_lines(struct task *member, char *why)
{
	return lines_configure(&member->lines, REMAINING_LINES, member->config.name, why);
}

/* A bus then sends its `setup`, so every other select must be inactive by now. */
static int let_pins_move(struct task *member, char *why)
{
	/* Pairs with the acquire in transfer_warm(). */
	smp_store_release(&member->job.leaves_pins_alone, false);
	return 0;
}

static int for_all_members(struct task *head, int (*step)(struct task *member, char *why),
			   char *why)
{
	for (unsigned int i = 1; i < head->part_count; i++) {
		int err = step(head->parts[i], why);

		if (err)
			return blame_member(head->parts[i], err, why);
	}
	return 0;
}

/* No member has a cycle until the head runs. So the lines can wait for all that might fail. */
static int start_circuit(struct task *head, struct hyplet_start *start,
			 const struct hyplet_link *links)
{
	int err;

	*start->why = '\0';
	if (!core_find_held(head->config.cpu, start->why))
		return -ENODEV;
	err = link_parts(head, start, links);
	if (!err)
		err = for_all_members(head, task_begin_recording, start->why);
	if (!err)
		err = for_all_members(head, run_member, start->why);
	if (!err)
		err = for_all_members(head, take_lines, start->why);
	if (!err)
		err = for_all_members(head, let_pins_move, start->why);
	if (!err)
		err = run(head, start->why);
	return err;
}

int task_start(struct task *head, struct hyplet_start *start, const struct hyplet_link *links)
{
	struct task *part;
	int err;

	if (head != head->head)
		return refuse(start->why, -EINVAL, "a member starts only with its circuit");
	for_each_part(part, head) {
		err = make_ready(part, start);
		if (err)
			return err;
	}
	if (HYPLET_IN_CIRCUIT(&head->config)) {
		err = start_circuit(head, start, links);
		if (err)
			task_end(head, HYPLET_OK);
	} else {
		err = start_alone(head, start->why);
	}
	if (err)
		return err;
	rerun_commit(head);
	notify_state_change();
	return 0;
}
