// SPDX-License-Identifier: MIT
/* Makes a handle the sender of its task's feed. common/feed/sender.h does the sending. */
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>

#include "handle.h"

/* The sender's own message for the task's end says more than the usual one, so it is kept. */
static int explain(struct hyp_task *task, int err)
{
	struct text cause;

	if (err != -ESRCH)
		return explain_by_end(task, err);
	COPY_TEXT(cause.s, failure());
	return fail(explain_by_end(task, err), "%s", cause.s);
}

/* A queue that has room polls readable, which matters only to a caller that has rows left over. */
static int wake_for_feed(const struct hyp_task *task, bool is_wanted)
{
	if (is_wanted)
		return handle_listen(task, task->sender.fd, EPOLLIN);
	handle_stop_listening(task, task->sender.fd);
	return 0;
}

static void stop_sending(struct hyp_task *task)
{
	if (feed_sender_is_open(&task->sender))
		wake_for_feed(task, false);
	feed_sender_close(&task->sender);
}

static int begin_sending(struct hyp_task *task)
{
	auto_bus sd_bus *bus = NULL;
	int err = handle_check_connected(task);

	if (err || feed_sender_is_open(&task->sender))
		return err;
	err = feed_sender_open(&task->sender, &bus, hyp_task_name(task));
	if (err)
		return explain_by_end(task, unless_only_unlisted(task, err));
	/* The feed was found by name. It is this run's if no later one can have begun yet. */
	err = hyp_task_check(task);
	if (err)
		stop_sending(task);
	else if (!task->feed_columns.count)
		task->feed_columns = task->sender.columns;
	return err;
}

int hyp_task_feed_begin(struct hyp_task *task)
{
	int err = handle_check_process(task);

	if (err)
		return err;
	hold(&task->feed_lock);
	return begin_sending(task);
}

int hyp_task_feed_columns(struct hyp_task *task, struct hyp_variable *ret, size_t room)
{
	const struct hyplet_columns *columns = &task->feed_columns;
	int err = hyp_task_feed_begin(task);

	if (err)
		return err;
	for (size_t i = 0; i < columns->count && i < room; i++)
		ret[i] = (struct hyp_variable){
			.name = columns->at[i].name,
			.type = variable_type(columns->at[i].type),
		};
	return (int)columns->count;
}

/* A process that is frozen when its task is stopped never closes the queue, hence the check. */
static int await_feed(struct hyp_task *task, uint64_t deadline_ns)
{
	int err = wait_a_while(task->sender.fd, POLLIN, deadline_ns);

	return err ? err : hyp_task_check(task);
}

/* Adds to *@done the rows that it queues, also if it then fails. */
static int put_all(struct hyp_task *task, const union hyp_number *words, size_t count,
		   uint64_t deadline_ns, size_t *done)
{
	for (;;) {
		const union hyp_number *rest = words + *done * task->sender.columns.count;
		ssize_t rows =
			feed_sender_put(&task->sender, (const uint64_t *)rest, count - *done);
		int err;

		if (rows < 0)
			return explain(task, (int)rows);
		*done += rows;
		if (*done == count)
			return 0;
		err = await_feed(task, deadline_ns);
		if (err)
			return err;
	}
}

int hyp_task_feed(struct hyp_task *task, const union hyp_number *words, size_t count,
		  int timeout_ms)
{
	uint64_t deadline_ns = wait_deadline_ns(timeout_ms);
	int err = handle_check_process(task);
	size_t done = 0;

	if (err)
		return err;
	hold(&task->feed_lock);
	err = begin_sending(task);
	if (err || !count)
		return err;
	err = put_all(task, words, count < INT_MAX ? count : INT_MAX, deadline_ns, &done);
	if (wake_for_feed(task, done < count && err != -EDOM) && !done)
		return -ENOMEM;
	if (done || err == -ETIMEDOUT)
		return (int)done;
	return err;
}

static int finish(struct hyp_task *task)
{
	int err;

	if (feed_sender_is_open(&task->sender))
		return explain(task, feed_sender_finish(&task->sender));
	err = handle_check_connected(task);
	if (err)
		return err;
	return fail(-EINVAL, "this handle is not feeding task %s, so there is nothing to finish",
		    hyp_task_name(task));
}

int hyp_task_feed_finish(struct hyp_task *task)
{
	int err = handle_check_process(task);

	if (err)
		return err;
	hold(&task->feed_lock);
	err = finish(task);
	stop_sending(task);
	return err;
}

/* Returns 1, or an error. */
static int await_all_taken(struct hyp_task *task, uint64_t deadline_ns)
{
	int err = 0;

	for (;;) {
		/* It looks once more after the end, which may have followed the last row. */
		int result = feed_sender_all_taken(&task->sender);

		if (result)
			return result < 0 ? explain(task, result) : 1;
		if (err)
			return err;
		err = await_feed(task, deadline_ns);
	}
}

int hyp_task_feed_drain(struct hyp_task *task, int timeout_ms)
{
	uint64_t deadline_ns = wait_deadline_ns(timeout_ms);
	int result = handle_check_process(task);

	if (result)
		return result;
	hold(&task->feed_lock);
	result = finish(task);
	if (!result)
		result = await_all_taken(task, deadline_ns);
	if (result == -ETIMEDOUT)
		return wake_for_feed(task, true);
	if (result != -EINTR)
		stop_sending(task);
	return result;
}

void hyp_task_feed_abandon(struct hyp_task *task)
{
	if (task->opener != getpid())
		return;
	hold(&task->feed_lock);
	stop_sending(task);
}
