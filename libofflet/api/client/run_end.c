// SPDX-License-Identifier: MIT
/*
 * How a handle learns that its run has ended. The module's descriptor always tells. A thread task's
 * socket does unless its process is frozen, and a handle that can only read has neither, so those
 * two also keep the daemon's lifeline. That breaks too when the daemon itself goes, and a caller
 * outside the group gets none. A timer then stands in for it, and wakes the program to look again.
 */
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include "handle.h"

/* The module sees an end at its next tick, once every core of the circuit has let go. */
#define END_WAIT_MS 2000

/* This also clears a tick that is pending. With 0 there is no next one. */
static void wake_after(const struct hyp_task *task, long ns)
{
	timerfd_settime(task->timer, 0, &(struct itimerspec){ .it_value.tv_nsec = ns }, NULL);
}

void look_again_soon(const struct hyp_task *task)
{
	wake_after(task, LOOK_EVERY_MS * 1000000L);
}

static bool lifeline_holds(struct hyp_task *task)
{
	if (task->lifeline < 0)
		return false;
	if (!TEMP_FAILURE_RETRY(poll(&(struct pollfd){ .fd = task->lifeline }, 1, 0)))
		return true;
	handle_stop_listening(task, task->lifeline);
	close(take_fd(&task->lifeline));
	return false;
}

static int renew_lifeline(struct hyp_task *task)
{
	auto_bus sd_bus *bus = NULL;
	auto_free struct run_description *run = NULL;
	auto_close int lifeline = -1;
	int err =
		ask_description(&bus, hyp_task_name(task), task->run->started_ns, &run, &lifeline);

	if (err || lifeline < 0)
		return err;
	err = handle_listen(task, lifeline, 0);
	if (!err)
		task->lifeline = take_fd(&lifeline);
	return err;
}

/* Returns 0, -ESRCH if the run has ended, or another error if that can't be known. */
static int look_for_end(struct hyp_task *task)
{
	bool holds = lifeline_holds(task);
	int err;

	if (handle_is_connected(task)) {
		if (handle_is_on_thread(task) && !holds)
			look_again_soon(task);
		return link_has_ended(task) ? -ESRCH : 0;
	}
	if (holds)
		return 0;
	err = renew_lifeline(task);
	if (task->lifeline < 0)
		look_again_soon(task);
	else
		wake_after(task, 0);
	return err;
}

static int fail_ended(struct hyp_task *task)
{
	eventfd_write(task->ended, 1);
	task->has_ended = true;
	return fail(
		-ESTALE,
		"task %s has ended or been restarted since it was opened; see `offletctl status %s`, and open it again",
		hyp_task_name(task), hyp_task_name(task));
}

int hyp_task_check(struct hyp_task *task)
{
	int err = handle_check_process(task);

	if (err)
		return err;
	hold(&task->end_lock);
	err = task->has_ended ? -ESRCH : look_for_end(task);
	return err == -ESRCH ? fail_ended(task) : err;
}

int explain_by_end(struct hyp_task *task, int err)
{
	struct text cause;

	if (!err)
		return 0;
	COPY_TEXT(cause.s, failure());
	if (err != -ESRCH)
		return hyp_task_check(task) == -ESTALE ? -ESTALE : fail(err, "%s", cause.s);
	/* One part may have ended while another still makes rows, which must not be cut off. */
	if (handle_is_connected(task))
		TEMP_FAILURE_RETRY(
			poll(&(struct pollfd){ .fd = task->fds[CONNECTION_NEWS] }, 1, END_WAIT_MS));
	hold(&task->end_lock);
	return fail_ended(task);
}
