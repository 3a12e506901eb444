// SPDX-License-Identifier: MIT
/* The daemon only introduces a sender to its task, so a feed goes on while the daemon is away. */
#include "task_feed.h"

#include "common/feed/refusal.h"

static int find_fed_member(const struct task *head, struct task **ret)
{
	static struct hyplet_status status;
	struct task *parts[HYPLET_MAX_PARTS];
	int count = task_parts(head, parts), found = 0;
	struct text names = {};

	if (count < 0)
		return count;
	for (int part = 1; part < count; part++) {
		int err = task_status(parts[part], &status);

		if (err)
			return err;
		/* A member that loops takes no sender, so it is meant only if there is no other. */
		if (!status.feed.columns.count || (status.config.feed.repeats && found))
			continue;
		*ret = parts[part];
		if (status.config.feed.repeats)
			continue;
		found++;
		text_list_add(&names, parts[part]->name);
	}
	if (found > 1)
		return fail(-EINVAL, "circuit %s has more than one feed; name one of %s",
			    head->name, names.s);
	if (*ret == head)
		return fail(
			-EINVAL,
			"no member of circuit %s has a feed; declare its columns in a hyplet with HYP_FEED()",
			head->name);
	return 0;
}

int task_open_feed(struct task *task)
{
	if (task_is_in_partition(task))
		return fail(
			-EINVAL,
			"task %s belongs to the partition, which takes no feed; use `offletctl set`, or run the task on a held core",
			task->name);
	if (task_head(task)->state != HYPLET_RUNNING)
		return feed_refusal(-ESRCH, task->name);
	if (task_is_head(task)) {
		int err = find_fed_member(task, &task);

		if (err)
			return err;
	}
	return task->ops->open_feed(task);
}
