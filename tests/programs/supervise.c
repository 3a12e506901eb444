// SPDX-License-Identifier: MIT
/*
 * Scenarios for <offlet/client.h>. The argument is the name of a running task or member, whose
 * hyplet is tests/hyplets/supervised.c unless a scenario takes any. The task's file and the pid of
 * its process are in NAME.yaml and NAME.pid.
 */
#include <limits.h>
#include <math.h>
#include <offlet/client.h>
#include <poll.h>
#include <pthread.h>
#include <sys/time.h>

#include "check.h"
#include "common/util/util.h"

#define MOST_VARIABLES 64
#define SETS 200

enum column { SEEN, TORN, SET_NS, MADE, COLUMNS };

#define LONG_PARAM(name, number) { name, HYP_TYPE_LONG, .value.as_long = (number) }

static struct hyp_task *open_task(const char *name)
{
	struct hyp_task *task;

	CHECK(!hyp_task_open(name, &task));
	return task;
}

/* In @command, $task is the task's name, or a member's circuit's. */
static void shell(const struct hyp_task *task, const char *command)
{
	char line[512];

	snprintf(line, sizeof(line), "part=%s; task=${part%%:*}; %s", hyp_task_name(task), command);
	CHECK(!system(line));
}

static bool wakes(const struct hyp_task *task, int timeout_ms)
{
	struct pollfd readable = { .fd = hyp_task_fd(task), .events = POLLIN };

	return poll(&readable, 1, timeout_ms) == 1;
}

static long value_of(struct hyp_task *task, enum column column)
{
	struct hyp_variable values[COLUMNS];

	CHECK(hyp_task_values(task, values, COLUMNS) == COLUMNS);
	return values[column].value.as_long;
}

static union hyp_number param_of(struct hyp_task *task, const char *name)
{
	struct hyp_variable params[MOST_VARIABLES];
	int count = hyp_task_params(task, params, MOST_VARIABLES), i = 0;

	while (i < count && strcmp(params[i].name, name) != 0)
		i++;
	CHECK(i < count);
	return params[i].value;
}

static int set_pair(struct hyp_task *task, long number)
{
	const struct hyp_variable pair[] = { LONG_PARAM("left", number),
					     LONG_PARAM("right", number) };

	return hyp_task_set(task, pair, 2);
}

static long now_ns(void)
{
	return (long)clock_ns(CLOCK_MONOTONIC_RAW);
}

static int by_size(const void *one, const void *other)
{
	return (*(const long *)one > *(const long *)other) -
	       (*(const long *)one < *(const long *)other);
}

/* No cycle that starts after a set has returned may see an earlier number. */
static void check_rows_obey(struct hyp_task *task, const long *returned_ns)
{
	const struct hyp_row *row;
	long due = 0;

	while (due < SETS) {
		CHECK(hyp_task_next_row(task, &row, HYP_FOREVER) == 1);
		while (due < SETS && returned_ns[due] <= row->time_ns)
			due++;
		CHECK(row->values[SEEN].as_long >= due && !row->values[TORN].as_long);
	}
}

static void check_doubles_arrive_whole(struct hyp_task *task)
{
	static const double numbers[] = { 0.1, 0x1p62, -1.0 / 3, 5e-324, 1.7976931348623157e308,
					  1e22 };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		CHECK(!hyp_task_set_double(task, "any", numbers[i]));
		CHECK(param_of(task, "any").as_double == numbers[i]);
	}
	CHECK(!hyp_task_set_long(task, "gain", -1) && param_of(task, "gain").as_double == -1);
	CHECK(!hyp_task_set_double(task, "rows", 0x1p60));
	CHECK(param_of(task, "rows").as_long == 1L << 60);
}

/* Prints the median and the longest time of a set, in microseconds. */
static void sets(const char *name)
{
	const struct hyp_variable half_good[] = { LONG_PARAM("right", 7), LONG_PARAM("left", -1) };
	struct hyp_task *task = open_task(name);
	long took_ns[SETS], returned_ns[SETS], before_ns;

	shell(task, "kill -STOP $(pgrep -x offletd)");
	CHECK(!hyp_task_follow(task) && !hyp_task_set_long(task, "rows", LONG_MAX));
	for (long i = 0; i < SETS; i++) {
		/* Otherwise each set would come just after the core had read its mail. */
		usleep(random() % 1000);
		before_ns = now_ns();
		CHECK(!set_pair(task, i + 1));
		returned_ns[i] = now_ns();
		took_ns[i] = returned_ns[i] - before_ns;
	}
	check_rows_obey(task, returned_ns);
	CHECK(hyp_task_set(task, half_good, 2) == -EINVAL);
	CHECK(param_of(task, "right").as_long == SETS);
	check_doubles_arrive_whole(task);

	before_ns = now_ns();
	CHECK(!hyp_task_set(task, NULL, 0));
	AWAIT(value_of(task, SET_NS) >= before_ns);
	CHECK(!hyp_task_set_long(task, "rows", 0));
	shell(task, "kill -CONT $(pgrep -x offletd)");
	hyp_task_close(task);
	qsort(took_ns, SETS, sizeof(*took_ns), by_size);
	printf("%ld %ld\n", took_ns[SETS / 2] / 1000, took_ns[SETS - 1] / 1000);
}

static pid_t fork_busy_client(struct hyp_task *parents, const char *name)
{
	struct hyp_task *task;
	int ready[2];
	pid_t child;

	CHECK(!pipe(ready));
	child = fork();
	CHECK(child >= 0);
	if (child) {
		close(ready[1]);
		CHECK(read(ready[0], &(char){ 0 }, 1) == 1);
		close(ready[0]);
		return child;
	}
	CHECK(hyp_task_follow(parents) == -ECHILD && set_pair(parents, 1) == -ECHILD);
	hyp_task_close(parents);
	task = open_task(name);
	CHECK(write(ready[1], "", 1) == 1);
	for (long i = 0;; i++)
		CHECK(!set_pair(task, i));
}

/* A busy client spends nearly all of its time inside a set, so that is where the signals find it.
 */
static void crowd(const char *name)
{
	struct hyp_task *task = open_task(name);
	pid_t stopped, killed;
	int status;

	CHECK(!hyp_task_follow(task));
	stopped = fork_busy_client(task, name);
	killed = fork_busy_client(task, name);
	shell(task, "offletctl set $part gain=0.25");
	CHECK(param_of(task, "gain").as_double == 0.25);
	for (int i = 0; i < 10; i++) {
		CHECK(!kill(stopped, SIGCONT) && !usleep(random() % 3000));
		CHECK(!kill(stopped, SIGSTOP) && waitpid(stopped, &status, WUNTRACED) == stopped);
		CHECK(WIFSTOPPED(status) && !set_pair(task, i));
	}
	CHECK(!kill(killed, SIGKILL) && waitpid(killed, &status, 0) == killed);
	CHECK(WIFSIGNALED(status) && !set_pair(task, 5) && !value_of(task, TORN));
	shell(task, "offletctl set $part gain=0.75");
	kill(stopped, SIGKILL);
}

/* Has the task make @count more rows. Every one must be either read or counted as lost. */
static void make_and_count(struct hyp_task *task, long count)
{
	static union hyp_number block[1000][3 + COLUMNS];
	long made = value_of(task, MADE), read = 0, last_seq = -1;
	uint64_t lost = hyp_task_lost_rows(task);
	int rows;

	CHECK(!hyp_task_set_long(task, "rows", made + count));
	AWAIT(value_of(task, MADE) == made + count);
	while ((rows = hyp_task_read_rows(task, block, sizeof(block), 0)) > 0) {
		for (int i = 0; i < rows; i++) {
			const struct hyp_row *row = (const struct hyp_row *)block[i];

			CHECK((long)row->seq > last_seq);
			last_seq = (long)row->seq;
			CHECK(row->values[MADE].as_long == last_seq + 1 && !row->missing);
		}
		read += rows;
	}
	CHECK(!rows && read > 0 && read < count);
	CHECK(hyp_task_lost_rows(task) - lost == (uint64_t)(count - read));
}

/* First the reader is lapped. Then the ring fills, which only a task in the module survives. */
static void losses(const char *name)
{
	struct hyp_task *task = open_task(name);
	char *status;

	CHECK(!hyp_task_follow(task) && !hyp_task_set_long(task, "rows_per_call", 500));
	make_and_count(task, 20000);
	CHECK(!hyp_task_status(task, &status));
	if (!strstr(status, "\"thread\"")) {
		shell(task, "kill -STOP $(cat $task.pid)");
		make_and_count(task, 20000);
		shell(task, "kill -CONT $(cat $task.pid)");
	}
	free(status);
	CHECK(!hyp_task_set_long(task, "rows_per_call", 1));
}

static void check_all_calls_are_stale(struct hyp_task *task)
{
	struct hyp_variable variable;
	char *status;

	CHECK(hyp_task_status(task, &status) == -ESTALE && strstr(hyp_error(), "open it again"));
	CHECK(set_pair(task, 9) == -ESTALE && hyp_task_set(task, NULL, 0) == -ESTALE);
	CHECK(hyp_task_values(task, &variable, 1) == -ESTALE);
	CHECK(hyp_task_params(task, &variable, 1) == -ESTALE);
	CHECK(hyp_task_check(task) == -ESTALE && wakes(task, 0));
}

static void *await_end_of_rows(void *task)
{
	const struct hyp_row *row;

	CHECK(hyp_task_next_row(task, &row, HYP_FOREVER) == -ESTALE);
	return NULL;
}

static void check_descriptor_follows_rows(struct hyp_task *task, struct hyp_task *idle)
{
	const struct itimerval often = { { .tv_usec = 20000 }, { .tv_usec = 20000 } };
	const struct hyp_row *row;

	CHECK(hyp_task_next_row(task, &row, 1) == 0);
	signal(SIGALRM, note_signal);
	setitimer(ITIMER_REAL, &often, NULL);
	CHECK(hyp_task_next_row(task, &row, HYP_FOREVER) == -EINTR);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	CHECK(hyp_task_read_rows(task, &row, sizeof(void *), 0) == -EINVAL);

	CHECK(!hyp_task_set_long(task, "rows", value_of(task, MADE) + 2));
	for (int rows = 0; rows < 2; rows += hyp_task_next_row(task, &row, 0))
		CHECK(wakes(task, HYP_FOREVER));
	/* News of those rows may come after they have been read, but the waking must end. */
	while (wakes(task, 30))
		CHECK(hyp_task_next_row(task, &row, 0) == 0);
	CHECK(!wakes(idle, 0));
}

/* The task is stopped and run again. `late` is first used once the later run is under way. */
static void restart(const char *name)
{
	struct hyp_task *task = open_task(name), *idle = open_task(name), *late = open_task(name);
	struct hyp_task *shared = open_task(name), *next;
	const struct hyp_row *row;
	pthread_t waiter;
	long made;

	check_descriptor_follows_rows(task, idle);
	made = value_of(task, MADE);
	CHECK(!hyp_task_set_long(task, "rows", made + 5));
	AWAIT(value_of(task, MADE) == made + 5);
	CHECK(!hyp_task_set_long(task, "rows", 0) && !hyp_task_follow(shared));
	CHECK(!pthread_create(&waiter, NULL, await_end_of_rows, shared) && !set_pair(shared, 3));

	shell(task, "offletctl stop $task");
	CHECK(wakes(idle, HYP_FOREVER) && !pthread_join(waiter, NULL));
	check_all_calls_are_stale(task);
	CHECK(hyp_task_open(name, &next) == -ESRCH);
	shell(task, "offletctl run $task.yaml --json >$task.json 2>&1 & echo $! >$task.pid");
	AWAIT(!hyp_task_open(name, &next));

	check_all_calls_are_stale(late);
	CHECK(hyp_task_follow(late) == -ESTALE && !param_of(next, "left").as_long);
	for (long i = 1; i <= 5; i++)
		CHECK(hyp_task_next_row(task, &row, 0) == 1 &&
		      row->values[MADE].as_long == made + i);
	CHECK(hyp_task_next_row(task, &row, 0) == -ESTALE && !hyp_task_lost_rows(task));
}

/* For a thread task. A set that has failed must not take effect when the process wakes. */
static void frozen(const char *name)
{
	struct hyp_task *task = open_task(name);

	shell(task, "kill -STOP $(cat $task.pid)");
	CHECK(set_pair(task, 9) == -EIO && strstr(hyp_error(), "suspended or frozen"));
	shell(task, "kill -CONT $(cat $task.pid)");
	CHECK(param_of(task, "left").as_long != 9);
	shell(task, "kill -STOP $(cat $task.pid); offletctl stop $task");
	CHECK(wakes(task, HYP_FOREVER));
	check_all_calls_are_stale(task);
	shell(task, "kill -CONT $(cat $task.pid)");
}

#define FEED_ROWS 80000 /* over twice what a queue holds */
#define FEED_COLUMNS 2L

static union hyp_number feed_words[FEED_ROWS * FEED_COLUMNS];

static int feed_from(struct hyp_task *task, int first, int end, int timeout_ms)
{
	return hyp_task_feed(task, &feed_words[first * FEED_COLUMNS], end - first, timeout_ms);
}

static void check_feed_is_taken(struct hyp_task *task, long rows)
{
	struct hyp_variable values[2];

	do {
		CHECK(hyp_task_values(task, values, 2) == 2 && !values[1].value.as_long);
	} while (values[0].value.as_long != rows);
}

/* The hyplet is counted_feed.c. One feed is finished, one is drained, and the last is abandoned. */
static void feed(const char *name)
{
	const union hyp_number not_finite[] = { { 0 }, { .as_double = INFINITY } };
	struct hyp_task *task = open_task(name), *rival = open_task(name);
	struct hyp_variable columns[FEED_COLUMNS];
	int done, end = FEED_ROWS - 20, result;

	for (long i = 0; i < FEED_ROWS; i++) {
		feed_words[i * FEED_COLUMNS].as_long = i;
		feed_words[i * FEED_COLUMNS + 1].as_double = (double)i / 2;
	}
	CHECK(hyp_task_feed_finish(task) == -EINVAL);
	CHECK(hyp_task_feed_columns(task, columns, FEED_COLUMNS) == FEED_COLUMNS);
	CHECK(!strcmp(columns[1].name, "half") && columns[1].type == HYP_TYPE_DOUBLE);
	CHECK(hyp_task_feed_begin(rival) == -EBUSY && !wakes(task, 0));
	CHECK(hyp_task_feed(task, not_finite, 1, 0) == -EDOM);

	done = feed_from(task, 0, end, 0);
	CHECK(done > 0 && done < end / 2 && !feed_from(task, done, end, 30) && !wakes(task, 30));
	CHECK(!hyp_task_set_long(task, "rows_per_call", 200) && wakes(task, HYP_FOREVER));
	CHECK(feed_from(task, done, end, HYP_FOREVER) == end - done && !wakes(task, 0));
	CHECK(!hyp_task_feed_finish(task));
	check_feed_is_taken(task, end);

	CHECK(!hyp_task_set_long(task, "rows_per_call", 0));
	CHECK(feed_from(rival, end, end + 10, 0) == 10 && !hyp_task_feed_drain(rival, 0));
	CHECK(!hyp_task_set_long(task, "rows_per_call", 1));
	do {
		CHECK(wakes(rival, HYP_FOREVER));
		result = hyp_task_feed_drain(rival, 0);
	} while (!result);
	CHECK(result == 1 && !wakes(rival, 0));
	check_feed_is_taken(task, end + 10);
	shell(task, "offletctl status $task --json >before.json");

	CHECK(feed_from(task, end + 10, FEED_ROWS, 0) == 10);
	hyp_task_feed_abandon(task);
	shell(task, "until offletctl status $task --json | grep -q '\"underruns\": 1'; do :; done");
	shell(task, "offletctl stop $task");
	CHECK(wakes(task, HYP_FOREVER) && feed_from(task, 0, 1, 0) == -ESTALE);
}

/* For any task. It says when it has opened it, and each time that the daemon comes or goes. */
static void outlive(const char *name)
{
	struct hyp_task *task = open_task(name);
	int err = 0, before = 0;

	puts("open");
	while (err != -ESTALE) {
		CHECK(wakes(task, HYP_FOREVER));
		err = hyp_task_check(task);
		if (err != before && err != -ESTALE)
			puts(err ? "down" : "up");
		before = err;
	}
	check_all_calls_are_stale(task);
}

static void print_variable(const struct hyp_variable *variable)
{
	printf("\"%s\": ", variable->name);
	if (variable->is_missing) {
		CHECK(variable->type == HYP_TYPE_DOUBLE ? isnan(variable->value.as_double) :
							  !variable->value.as_long);
		printf("null");
	} else if (variable->type == HYP_TYPE_STATUS) {
		printf("\"%s\"", hyp_reading_name(variable->value.as_long));
	} else if (variable->type == HYP_TYPE_DOUBLE) {
		printf("%#.17g", variable->value.as_double);
	} else {
		printf("%ld", variable->value.as_long);
	}
}

static void print_variables(const struct hyp_variable *variables, int count)
{
	CHECK(count >= 0 && count <= MOST_VARIABLES);
	for (int i = 0; i < count; i++) {
		printf("%s", i ? ", " : "");
		print_variable(&variables[i]);
	}
	puts("}");
}

/* For any task. Prints its status, values and parameters, and what a set and a follow come to. */
static void show(const char *name)
{
	struct hyp_variable variables[MOST_VARIABLES];
	struct hyp_task *task = open_task(name);
	char *status;

	CHECK(!hyp_task_status(task, &status));
	printf("%s\n{", status);
	free(status);
	print_variables(variables, hyp_task_values(task, variables, MOST_VARIABLES));
	printf("{");
	print_variables(variables, hyp_task_params(task, variables, MOST_VARIABLES));
	printf("%s\n", hyp_task_set(task, NULL, 0) ? hyp_error() : "set");
	printf("%s\n", hyp_task_follow(task) ? hyp_error() : "follows");
}

/* For any task. Prints its next three rows as JSON. */
static void rows(const char *name)
{
	struct hyp_variable columns[MOST_VARIABLES];
	struct hyp_task *task = open_task(name);
	int count = hyp_task_columns(task, columns, MOST_VARIABLES);
	const struct hyp_row *row;

	for (int i = 0; i < 3; i++) {
		CHECK(hyp_task_next_row(task, &row, HYP_FOREVER) == 1);
		for (int column = 0; column < count; column++) {
			columns[column].value = row->values[column];
			columns[column].is_missing = (int)(row->missing >> column & 1);
		}
		printf("{\"time_ns\": %ld, \"seq\": %lu, ", row->time_ns, row->seq);
		print_variables(columns, count);
	}
}

/* For any task. Each line of stdin is a set of KEY=VALUE words. Prints each one's refusal. */
static void refusals(const char *name)
{
	struct hyp_task *task = open_task(name);
	char line[256];

	while (fgets(line, sizeof(line), stdin)) {
		struct hyp_variable params[MOST_VARIABLES];
		size_t count = 0;

		for (char *key = strtok(line, "="); key; key = strtok(NULL, "="))
			params[count++] =
				(struct hyp_variable){ key, HYP_TYPE_DOUBLE,
						       .value.as_double =
							       strtod(strtok(NULL, " \n"), NULL) };
		CHECK(hyp_task_set(task, params, count) == -EINVAL);
		puts(hyp_error());
	}
}

/* Prints why it can't be opened. */
static void unopened(const char *name)
{
	struct hyp_task *task;
	int err = hyp_task_open(name, &task);

	CHECK(err);
	printf("%s %s\n", strerrorname_np(-err), hyp_error());
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "sets", sets },	  { "crowd", crowd },	{ "losses", losses },
		{ "restart", restart },	  { "frozen", frozen }, { "outlive", outlive },
		{ "show", show },	  { "rows", rows },	{ "refusals", refusals },
		{ "unopened", unopened }, { "feed", feed },	{},
	};

	return run_scenario(scenarios, argc, argv);
}
