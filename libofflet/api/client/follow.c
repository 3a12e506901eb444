// SPDX-License-Identifier: MIT
/* Reads a task's ring beside the task's own process, and turns its rows into the public ones. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include "handle.h"

/* A partition can't wake Linux, so its tasks' rows are looked for this often. */
#define TICK_NS 10000000

static const struct hyplet_variables *columns_of(const struct hyp_task *task)
{
	return &task->run->parts[task->run->part].view.values;
}

/* Values that a reload has added come last, and are in no row. */
static size_t count_columns(const struct hyplet_variables *values)
{
	size_t count = 0;

	while (count < values->count && !values->at[count].is_added)
		count++;
	return count;
}

int hyp_task_columns(struct hyp_task *task, struct hyp_variable *ret, size_t room)
{
	const struct hyplet_variables *columns = columns_of(task);
	size_t width = count_columns(columns);

	for (size_t i = 0; i < width && i < room; i++)
		ret[i] = (struct hyp_variable){
			.name = columns->at[i].name,
			.type = variable_type(columns->at[i].type),
		};
	return (int)width;
}

static bool is_behind(const struct hyp_task *task)
{
	return task->reader.position != ring_head(&task->shared->rows);
}

static int news_fd(const struct hyp_task *task)
{
	return handle_is_connected(task) ? task->fds[CONNECTION_NEWS] : task->ticker;
}

static void take_news(const struct hyp_task *task)
{
	eventfd_t ticks;

	if (handle_is_connected(task))
		link_take_news(task);
	else
		eventfd_read(task->ticker, &ticks);
}

/* News tells only that rows have come, so the eventfd keeps the descriptor awake until they go. */
static void update_descriptor(struct hyp_task *task)
{
	bool has_rows_left = is_behind(task);
	eventfd_t count;

	if (!has_rows_left) {
		take_news(task);
		/* That may have been the news of a row that has only just come. */
		has_rows_left = is_behind(task);
	}
	if (has_rows_left && !task->has_rows_left)
		eventfd_write(task->rows_left, 1);
	else if (!has_rows_left && task->has_rows_left)
		eventfd_read(task->rows_left, &count);
	task->has_rows_left = has_rows_left;
}

static int map_partitions_rings(struct hyp_task *task)
{
	const struct itimerspec ticks = { .it_interval.tv_nsec = TICK_NS,
					  .it_value.tv_nsec = TICK_NS };
	auto_close int rings = ask_rings(hyp_task_name(task));

	if (rings < 0)
		return rings;
	if (task->ticker < 0)
		task->ticker = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (task->ticker < 0 || timerfd_settime(task->ticker, 0, &ticks, NULL))
		return fail(-errno, "can't make a timer: %m; raise `ulimit -n`");
	return row_reader_map(rings, &task->shared);
}

static int map_rings(struct hyp_task *task)
{
	if (!handle_is_connected(task))
		return map_partitions_rings(task);
	if (handle_is_on_thread(task))
		return row_reader_map(task->fds[CONNECTION_MEMORY], &task->shared);
	return row_reader_map(task->fds[CONNECTION_NEWS], &task->shared);
}

static int begin_following(struct hyp_task *task)
{
	const struct run_description *run = task->run;
	int err = handle_check_connected(task);

	if (err)
		return err;
	if (!run->has_rows)
		return row_reader_refuse_circuit(run->parts[0].name, run->parts[1].name);
	err = map_rings(task);
	if (err)
		return explain_by_end(task, err);
	row_reader_follow(&task->reader, task->shared, run->rows_are_levels);
	update_descriptor(task);
	return handle_listen(task, news_fd(task), EPOLLIN);
}

int hyp_task_follow(struct hyp_task *task)
{
	/* This comes first, since the lock may have been held when a child was forked. */
	int err = handle_check_process(task);

	if (err)
		return err;
	hold(&task->rows_lock);
	return task->shared ? 0 : begin_following(task);
}

static void make_row_public(const struct hyplet_variables *columns, size_t width,
			    const struct hyplet_row *row, struct hyp_row *ret)
{
	ret->time_ns = (int64_t)row->time_ns;
	ret->seq = row->seq;
	ret->missing = row->nulls & ((1ULL << width) - 1);
	for (size_t i = 0; i < width; i++)
		ret->values[i] =
			variable_number(columns->at[i].type, row->values[i], ret->missing >> i & 1);
}

static int copy_rows(struct hyp_task *task, char *rows, size_t room)
{
	const struct hyplet_variables *columns = columns_of(task);
	size_t width = count_columns(columns);
	uint64_t words[ROW_HEADER_WORDS + HYPLET_MAX_VARIABLES];
	struct hyplet_row *row = (struct hyplet_row *)words;
	size_t count = 0;
	uint64_t head;

	hold(&task->rows_lock);
	head = ring_head(&task->shared->rows);
	while (count < room &&
	       row_reader_next(&task->reader, task->shared, RING_WATCHER, width, head, row))
		make_row_public(columns, width, row,
				(struct hyp_row *)(rows + count++ * HYP_ROW_SIZE(width)));
	row_reader_count_last_gap(&task->reader, task->shared);
	update_descriptor(task);
	return (int)count;
}

int hyp_task_read_rows(struct hyp_task *task, void *rows, size_t size, int timeout_ms)
{
	size_t row_size = HYP_ROW_SIZE(count_columns(columns_of(task)));
	uint64_t deadline_ns = wait_deadline_ns(timeout_ms);
	int err;

	if (size < row_size || (uintptr_t)rows % _Alignof(struct hyp_row))
		return fail(-EINVAL, "no row fits there; give %zu bytes or more, aligned to 8",
			    row_size);
	err = hyp_task_follow(task);
	while (!err) {
		int count = copy_rows(task, rows, size / row_size);

		if (count)
			return count;
		err = hyp_task_check(task);
		if (err) {
			/* The last rows may have come between those two looks. */
			count = copy_rows(task, rows, size / row_size);
			return count ? count : err;
		}
		err = wait_a_while(news_fd(task), POLLIN, deadline_ns);
	}
	return err == -ETIMEDOUT ? 0 : err;
}

int hyp_task_next_row(struct hyp_task *task, const struct hyp_row **row, int timeout_ms)
{
	int count = hyp_task_read_rows(task, task->latest_row,
				       HYP_ROW_SIZE(count_columns(columns_of(task))), timeout_ms);

	if (count > 0)
		*row = (const struct hyp_row *)task->latest_row;
	return count;
}

uint64_t hyp_task_lost_rows(struct hyp_task *task)
{
	return READ_ONCE(task->reader.lost);
}
