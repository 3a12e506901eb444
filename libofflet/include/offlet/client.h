/* SPDX-License-Identifier: MIT */
/*
 * libofflet: work with a task or a circuit that is already running.
 *
 *	hyp_task_open("rover", &rover);
 *	hyp_task_set_double(rover, "loop.command", 500);
 *	while (hyp_task_next_row(rover, &row, HYP_FOREVER) > 0)
 *		printf("%ld\n", row->values[0].as_long);
 *	hyp_task_close(rover);
 *
 * Anyone may open a task and read its status, values and parameters. To set, follow and feed is for
 * root and the group `offlet`; others get -EACCES.
 *
 * A function returns a negative errno if it fails, and hyp_error() then has the cause and the
 * remedy. These errors mean the same everywhere:
 *
 *	-ESTALE		The run that was opened has ended. Close the handle, and open it again.
 *	-EHOSTDOWN	The call needs the daemon offletd, which doesn't answer.
 *	-EOPNOTSUPP	The library, the daemon, the module or the task is of another version.
 *	-EINTR		A signal's handler ran during a wait for @timeout_ms. Nothing was lost.
 *
 * For a task in a partition every call needs the daemon. A set gives -EACCES unless the partition's
 * file allows it.
 *
 * Threads may share a handle: one that waits for rows holds up no other, and one that waits for a
 * feed holds up only other calls about the feed. A forked child may only close it: -ECHILD.
 *
 * Build: cc program.c $(pkg-config --cflags --libs offlet)
 */
#ifndef OFFLET_CLIENT_H
#define OFFLET_CLIENT_H

#include <offlet/offlet.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One run of a task, a circuit or a member. It never comes to mean a later run. */
struct hyp_task;

/** As a @timeout_ms. With 0, a call doesn't wait at all. */
#define HYP_FOREVER (-1)

enum hyp_type {
	HYP_TYPE_LONG,
	HYP_TYPE_DOUBLE, /* also what a status calls a `decimal`, such as a sonar's millimetres */
	HYP_TYPE_STATUS, /* a long that is an enum hyp_reading */
};

/** A 64-bit word. Its variable or its column says of which type. */
union hyp_number {
	long as_long;
	double as_double;
};

/**
 * struct hyp_variable - A value, a parameter or a column.
 * @name: In a circuit, MEMBER.NAME. One that the library gives lasts until the handle is closed.
 * @type: An enum hyp_type.
 * @is_missing: The reading failed, or there has been none. A long is then 0, and a double NaN.
 */
struct hyp_variable {
	const char *name;
	int type;
	int is_missing;
	union hyp_number value;
};

/** hyp_reading_name() - A status as offletctl writes it, such as "no_echo". NULL if unknown. */
const char *hyp_reading_name(long status);

/*
 * The handle
 */

/**
 * hyp_task_open() - Open a running task or circuit, such as "rover", or a member, "rover:wheel".
 *
 * It needs the daemon. It waits up to 10 s for a task that is starting.
 *
 * Return: 0; -ESRCH if there is no such task or it is not running; -EBUSY if a thread task has 64
 * handles already; -EIO if its process is suspended.
 */
int hyp_task_open(const char *name, struct hyp_task **ret);

/** hyp_task_close() - The task runs on. No other call may be in progress. Accepts NULL. */
void hyp_task_close(struct hyp_task *task);

/** hyp_task_name() - Its name in `offletctl status`. It lasts until the handle is closed. */
const char *hyp_task_name(const struct hyp_task *task);

/**
 * hyp_task_fd() - A descriptor to poll for POLLIN. Don't read it or close it.
 *
 * It is readable while there are rows to read, once a call about the feed that timed out can get
 * further, and from the end of the run on. Now and then it wakes for nothing. So each time, call
 * whichever of those are in use, with a timeout of 0; with none, call hyp_task_check().
 */
int hyp_task_fd(const struct hyp_task *task);

/** hyp_task_check() - 0 while the run goes on, and then -ESTALE. */
int hyp_task_check(struct hyp_task *task);

/*
 * Reading. Each call that fills an array returns how many entries there are, and writes no more
 * than @room of them, so @room may be 0. The number and the order never change during a run.
 */

/**
 * hyp_task_status() - The JSON of `offletctl status NAME --json`. It needs the daemon.
 * @json: Gets a string, which the caller must free().
 */
int hyp_task_status(struct hyp_task *task, char **json);

/** hyp_task_status_by_name() - The same for the latest run, even if it has stopped or failed. */
int hyp_task_status_by_name(const char *name, char **json);

/**
 * hyp_task_values() - The latest values. A circuit has those of all its members, and of its record.
 *
 * Each is read whole, but they may be of different cycles; a row's are of one. For a caller outside
 * the group this needs the daemon, and a thread task's values may be 0.1 s old.
 */
int hyp_task_values(struct hyp_task *task, struct hyp_variable *values, size_t room);

/** hyp_task_params() - Likewise, the parameters. */
int hyp_task_params(struct hyp_task *task, struct hyp_variable *params, size_t room);

/*
 * Setting. It needs no daemon. A later set replaces an earlier one, even if no cycle has seen that;
 * to have every point served, use a feed.
 */

/**
 * hyp_task_set() - Change parameters, all of them between the same two cycles or else none.
 * @params: Each has a name, a type and a value. A long suits a double, and so does a whole double a
 *	    long. @is_missing must be 0.
 * @count: It may be 0. Every set that succeeds feeds a dead man's switch: see hyp_last_set_ns().
 *
 * Once it has returned, no cycle starts with the old values.
 *
 * Return: 0; -EINVAL for a name that is unknown or given twice, a value that is out of range or not
 * finite, or a wired parameter; -EIO if a thread task's process is suspended.
 */
int hyp_task_set(struct hyp_task *task, const struct hyp_variable *params, size_t count);

/** hyp_task_set_long(), hyp_task_set_double() - The same for one parameter. */
int hyp_task_set_long(struct hyp_task *task, const char *name, long value);
int hyp_task_set_double(struct hyp_task *task, const char *name, double value);

/*
 * Rows. They need no daemon, and a slow reader holds up nobody: it loses rows. A circuit's are
 * those of its `record`.
 */

/**
 * struct hyp_row - A record of 64-bit words: these three, and one for each column.
 * @time_ns: On CLOCK_MONOTONIC_RAW. In a partition, that plus the status's "clock_ahead_ns".
 * @seq: It counts every row of the run, so a gap means that rows were lost.
 * @missing: Bit N is set if column N has no reading. A long is then 0, and a double NaN.
 */
struct hyp_row {
	int64_t time_ns;
	uint64_t seq;
	uint64_t missing;
	union hyp_number values[];
};

#define HYP_ROW_SIZE(columns) (sizeof(struct hyp_row) + (columns) * sizeof(union hyp_number))

/** hyp_task_columns() - The name and type of each of a row's values. Anyone may ask, at any time.
 */
int hyp_task_columns(struct hyp_task *task, struct hyp_variable *columns, size_t room);

/**
 * hyp_task_follow() - Have rows from now on. The first read does this, if nothing has before.
 *
 * A poller with no hyplet makes a row only at a change, so its latest one comes first.
 *
 * Return: 0, also if it follows already; -EINVAL for a circuit that records nothing.
 */
int hyp_task_follow(struct hyp_task *task);

/**
 * hyp_task_read_rows() - Take as many rows as there are and @size bytes hold. Wait for the first.
 * @rows: Aligned to 8 bytes. Rows lie one after another, each of HYP_ROW_SIZE(columns).
 *
 * Return: how many, or 0 after @timeout_ms. -ESTALE comes only once the last row has been read.
 */
int hyp_task_read_rows(struct hyp_task *task, void *rows, size_t size, int timeout_ms);

/**
 * hyp_task_next_row() - The same for one row, which lasts until any thread's next call of this.
 *
 * Return: 1, or 0 after @timeout_ms.
 */
int hyp_task_next_row(struct hyp_task *task, const struct hyp_row **row, int timeout_ms);

/** hyp_task_lost_rows() - How many rows have been lost since following began, up to the last read.
 */
uint64_t hyp_task_lost_rows(struct hyp_task *task);

/*
 * Feeding: rows for hyp_take(), in order, with none lost or repeated. A task has one sender at a
 * time.
 */

/**
 * hyp_task_feed_begin() - Become the sender. It needs the daemon, and the later calls don't.
 *
 * The next two calls do this, if nothing has before.
 *
 * Return: 0, also if it is the sender already; -EBUSY if another is; -EINVAL if there is no feed.
 */
int hyp_task_feed_begin(struct hyp_task *task);

/** hyp_task_feed_columns() - The name and type of each. The names last until the handle is closed.
 */
int hyp_task_feed_columns(struct hyp_task *task, struct hyp_variable *columns, size_t room);

/**
 * hyp_task_feed() - Queue @count rows, waiting while the queue is full.
 * @words: The rows one after another, each with a word for every column, of that column's type.
 *
 * Return: how many rows were queued. That is fewer than @count after @timeout_ms, or if a signal or
 * an error came after the first; call it again with the rest. -EDOM if the first row has a NaN or
 * an infinity.
 */
int hyp_task_feed(struct hyp_task *task, const union hyp_number *words, size_t count,
		  int timeout_ms);

/**
 * hyp_task_feed_finish() - Say that the last row has been queued, and stop being the sender.
 *
 * It doesn't wait for the task to take them. Running dry is then no underrun.
 */
int hyp_task_feed_finish(struct hyp_task *task);

/**
 * hyp_task_feed_drain() - In place of that: the same, but wait until the task has taken every row.
 *
 * Return: 1; or 0 after @timeout_ms, when the caller is still the sender and may call it again.
 */
int hyp_task_feed_drain(struct hyp_task *task, int timeout_ms);

/**
 * hyp_task_feed_abandon() - Stop being the sender, as if this process had died.
 *
 * The task takes the rows that were queued only if the feed had begun, by filling the queue. Either
 * way, running dry is then an underrun. Closing the handle does the same to an unfinished feed.
 */
void hyp_task_feed_abandon(struct hyp_task *task);

#ifdef __cplusplus
}
#endif

#endif
