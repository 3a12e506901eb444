// SPDX-License-Identifier: MIT
#include "thread_stop.h"

#include <poll.h>
#include <sys/socket.h>

#include "common/bus/bus.h"
#include "common/thread/protocol.h"
#include "common/thread/stop_socket.h"

/* Longer than a hyplet's call can last, and than a real-time thread can starve its process */
#define LAST_WAIT_MS 5000

/* Returns the answer, -ETIMEDOUT, or -EPIPE if the other side went without giving one. */
static int await_answer(int connection, int wait_ms)
{
	struct pollfd readable = { .fd = connection, .events = POLLIN };
	int answer;

	if (TEMP_FAILURE_RETRY(poll(&readable, 1, wait_ms)) <= 0)
		return -ETIMEDOUT;
	if (recv(connection, &answer, sizeof(answer), 0) != sizeof(answer))
		return -EPIPE;
	return answer;
}

/* Have the daemon make the outputs safe itself. Returns -ESRCH if none guards the task. */
static int ask_guard(const struct beacon *task)
{
	auto_fclose FILE *list = beacon_list();
	struct beacon guard;

	while (list && beacon_next(list, BEACON_GUARD, &guard)) {
		auto_close int connection = -1;
		struct ucred peer;

		if (guard.pid != task->pid)
			continue;
		connection = beacon_connect(&guard);
		if (socket_peer(connection, &peer) && peer.uid == 0)
			return await_answer(connection, LAST_WAIT_MS);
	}
	return -ESRCH;
}

/* Returns -ESRCH if the beacon has gone, or is not the task's own. */
static int ask_task(const struct beacon *task)
{
	auto_close int connection = beacon_connect(task);
	struct ucred peer;
	int answer = -ETIMEDOUT;

	if (connection == -ECONNREFUSED)
		return -ESRCH;
	if (socket_peer(connection, &peer)) {
		if (peer.pid != task->pid)
			return -ESRCH;
		answer = await_answer(connection, THREAD_STOP_WAIT_MS);
	}
	if (answer != -ETIMEDOUT && answer != -EPIPE)
		return answer;

	answer = ask_guard(task);
	if (answer != -ESRCH && answer != -EPIPE)
		return answer;
	if (connection < 0)
		return -ETIMEDOUT;
	return await_answer(connection, LAST_WAIT_MS);
}

static int explain(int answer, const struct beacon *task)
{
	if (answer == -EACCES)
		return fail(answer,
			    "permission denied: only root, the group " BUS_GROUP
			    " and its own user may stop task %s; use sudo",
			    task->name);
	if (answer == -ETIMEDOUT)
		return fail(
			answer,
			"neither task %s nor offletd answers, so its outputs may still be on; resume or thaw process %d, which then stops",
			task->name, task->pid);
	if (answer == -EPIPE)
		return fail(
			-EIO,
			"the process of task %s died as it was told to stop; see `offletctl status`, and with no offletd check its outputs",
			task->name);
	return fail(-EIO, "task %s has ended, but an output can't be set; check its GPIO chip",
		    task->name);
}

int thread_stop_directly(const char *name)
{
	auto_fclose FILE *list = beacon_list();
	struct beacon task;
	bool found = false;
	int err = 0;

	if (!list)
		return -EIO;
	/* With no daemon to refuse a namesake, there may be several. */
	while (beacon_next(list, BEACON_STOP, &task)) {
		int answer;

		if (strcmp(task.name, name) != 0)
			continue;
		answer = ask_task(&task);
		if (answer == -ESRCH)
			continue;
		found = true;
		if (answer)
			err = explain(answer, &task);
	}
	if (!found)
		return fail(-ESRCH, "no thread task named %s is running", name);
	return err;
}
