// SPDX-License-Identifier: MIT
/* Opens and closes a handle, and keeps its descriptor. */
#include "handle.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#define START_WAIT_NS (10 * NSEC_PER_SEC)
#define START_POLL_US 10000

DEFINE_CLEANUP(struct hyp_task *, hyp_task_close)

int handle_check_process(const struct hyp_task *task)
{
	if (task->opener == getpid())
		return 0;
	return fail(-ECHILD, "task %s was opened before a fork; open it again in this process",
		    hyp_task_name(task));
}

int handle_check_connected(struct hyp_task *task)
{
	int err = hyp_task_check(task);

	if (task->refusal && err != -ESTALE)
		return fail(task->refusal, "%s", task->refusal_text.s);
	return err;
}

static int fail_no_descriptor(void)
{
	return fail(-errno, "can't make a descriptor to poll: %m; raise `ulimit -n`");
}

int handle_listen(const struct hyp_task *task, int fd, uint32_t events)
{
	struct epoll_event event = { .events = events };

	if (!epoll_ctl(task->epoll, EPOLL_CTL_MOD, fd, &event) ||
	    !epoll_ctl(task->epoll, EPOLL_CTL_ADD, fd, &event))
		return 0;
	return fail_no_descriptor();
}

/* To close @fd isn't enough, since another process may have the same open file. */
void handle_stop_listening(const struct hyp_task *task, int fd)
{
	epoll_ctl(task->epoll, EPOLL_CTL_DEL, fd, NULL);
}

uint64_t wait_deadline_ns(int timeout_ms)
{
	if (timeout_ms < 0)
		return UINT64_MAX;
	return clock_ns(CLOCK_MONOTONIC) + timeout_ms * 1000000ULL;
}

int wait_a_while(int fd, short events, uint64_t deadline_ns)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct timespec span = { .tv_nsec = LOOK_EVERY_MS * 1000000L };

	if (now_ns >= deadline_ns)
		return -ETIMEDOUT;
	if (deadline_ns - now_ns < (uint64_t)span.tv_nsec)
		span.tv_nsec = (long)(deadline_ns - now_ns);
	if (ppoll(&(struct pollfd){ .fd = fd, .events = events }, 1, &span, NULL) < 0)
		return fail(-errno, "the wait was cut short: %m; call again");
	return 0;
}

static struct hyp_task *new_handle(void)
{
	struct hyp_task *task = malloc(sizeof(*task));

	if (!task)
		return NULL;
	*task = (struct hyp_task){
		.opener = getpid(),
		.fds = { -1, -1, -1 },
		.epoll = -1,
		.rows_left = -1,
		.ended = -1,
		.timer = -1,
		.lifeline = -1,
		.ticker = -1,
		.orders_lock = PTHREAD_MUTEX_INITIALIZER,
		.end_lock = PTHREAD_MUTEX_INITIALIZER,
		.rows_lock = PTHREAD_MUTEX_INITIALIZER,
		.feed_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return task;
}

/* The values and columns of a task that is still loading its hyplet are not known yet. */
static int describe_once_started(struct hyp_task *task, sd_bus **bus, const char *name)
{
	uint64_t until_ns = clock_ns(CLOCK_MONOTONIC) + START_WAIT_NS;

	for (;;) {
		int err = ask_description(bus, name, ANY_RUN, &task->run, &task->lifeline);

		if (err != -EBUSY)
			return err;
		if (clock_ns(CLOCK_MONOTONIC) > until_ns)
			return -ESRCH;
		usleep(START_POLL_US);
	}
}

/* A caller outside the group, or a task of another version, still gets a handle that can read. */
static int connect_if_allowed(struct hyp_task *task, sd_bus **bus)
{
	int err = ask_connection(bus, task->run, task->fds);

	if (err == -EACCES || err == -EOPNOTSUPP) {
		task->refusal = err;
		COPY_TEXT(task->refusal_text.s, failure());
		return 0;
	}
	if (!err && handle_is_connected(task) && !handle_is_on_thread(task))
		close(take_fd(&task->lifeline));
	return err;
}

static int make_descriptor(struct hyp_task *task)
{
	int err;

	task->epoll = epoll_create1(EPOLL_CLOEXEC);
	task->rows_left = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	task->ended = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	task->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (task->epoll < 0 || task->rows_left < 0 || task->ended < 0 || task->timer < 0)
		return fail_no_descriptor();
	err = handle_listen(task, task->rows_left, EPOLLIN);
	if (!err)
		err = handle_listen(task, task->ended, EPOLLIN);
	if (!err)
		err = handle_listen(task, task->timer, EPOLLIN);
	if (!err && task->lifeline >= 0)
		err = handle_listen(task, task->lifeline, 0);
	if (!err && handle_is_connected(task))
		err = handle_listen(task, task->fds[CONNECTION_NEWS], 0);
	if (task->lifeline < 0 && !handle_is_connected(task))
		look_again_soon(task);
	return err;
}

int hyp_task_open(const char *name, struct hyp_task **ret)
{
	struct hyp_task *task cleanup(hyp_task_close_p) = new_handle();
	auto_bus sd_bus *bus = NULL;
	int err;

	if (!task)
		return fail_memory();
	if (!name || !*name)
		return fail(-EINVAL, "no task was named; `offletctl status` lists them");
	err = describe_once_started(task, &bus, name);
	if (!err)
		err = connect_if_allowed(task, &bus);
	if (!err)
		err = make_descriptor(task);
	if (!err)
		err = variables_list(task);
	if (!err)
		*ret = take(task);
	return err;
}

void hyp_task_close(struct hyp_task *task)
{
	if (!task)
		return;
	/* A forked child lacks the module's mappings, and may have something else there by now. */
	if (task->shared && (task->opener == getpid() || handle_is_on_thread(task)))
		row_reader_unmap(task->shared);
	feed_sender_close(&task->sender);
	for (size_t i = 0; i < CONNECTION_FDS; i++)
		close_p(&task->fds[i]);
	close_p(&task->epoll);
	close_p(&task->rows_left);
	close_p(&task->ended);
	close_p(&task->timer);
	close_p(&task->lifeline);
	close_p(&task->ticker);
	free(task->values.at);
	free(task->params.at);
	free(task->run);
	free(task);
}

const char *hyp_task_name(const struct hyp_task *task)
{
	return task->run->parts[task->run->part].name;
}

int hyp_task_fd(const struct hyp_task *task)
{
	return task->epoll;
}
