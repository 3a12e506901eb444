// SPDX-License-Identifier: MIT
/* offletctl run, which is also the process of offlet@NAME.service */
#include <poll.h>
#include <systemd/sd-daemon.h>

#include "common/bus/wait.h"
#include "common/loader/loaded.h"
#include "common/machine/machine.h"
#include "common/report/param_store.h"
#include "common/taskfile/taskfile.h"
#include "feed/feed_loop.h"
#include "feed/feed_threads.h"
#include "interrupts.h"
#include "options.h"
#include "output/blocked.h"
#include "output/log_sender.h"
#include "output/run_progress.h"
#include "output/terminal.h"
#include "reload/reload_server.h"
#include "runners/owned_rings.h"
#include "sim/simulation.h"
#include "task/checked.h"
#include "task/final_report.h"
#include "task/in_unit.h"
#include "task/judge.h"
#include "task/warnings.h"

/* How soon to look again while prints wait to be sent to the daemon */
#define PRINTS_WAIT_MS 100

/* Readiness waits for the first cycle only if the period is no longer than this. */
#define LONGEST_AWAITED_PERIOD_NS (10 * NSEC_PER_SEC)

/* How long a unit that was stopped before it was ready waits for systemd to hear of that */
#define STOP_JOB_POLLS 50
#define STOP_JOB_POLL_US 100000

struct run {
	const struct options *options;
	const struct taskfile *task;
	struct runner runner;
	struct machine machine;
	struct rows rows; /* of the task, or of a circuit's head */
	struct own_feeds feeds;
	sd_bus *bus;
	struct log_sender logs[HYPLET_MAX_PARTS];
	struct run_progress progress;
	uint64_t began_ns;
	bool ready;
	bool ran_full_duration; /* that --for gave */
};

/* Signal handlers and other threads use it, until the process ends. */
static struct run the_run;
static volatile sig_atomic_t is_restarting;

static void stop_task(void)
{
	const struct runner *runner = &the_run.runner;

	if (is_restarting && runner->keep_outputs)
		runner->keep_outputs(true);
	if (runner->stop)
		runner->stop();
}

static void on_signal(void)
{
	stop_task();
	blocked_output_lose_patience();
}

static void on_restart_signal(int number)
{
	int saved = errno;

	is_restarting = true;
	interrupted = true;
	on_signal();
	errno = saved;
}

static void catch_signals(void)
{
	catch_interrupts(on_signal);
	if (is_units_main_process())
		sigaction(RESTART_SIGNAL,
			  &(struct sigaction){ .sa_handler = on_restart_signal,
					       .sa_flags = SA_RESTART },
			  NULL);
	bus_give_up_on(&interrupted);
}

/* The status of a part that was stopped before it started, and so has run no cycles */
static int status_of_cancelled(size_t part, struct hyplet_status *status)
{
	*status = (struct hyplet_status){ .state = HYPLET_STOPPED,
					  .config = the_run.task->parts[part]->config };
	return 0;
}

static int make_report(const struct run *run,
		       int (*read_status)(size_t part, struct hyplet_status *status), json_t **ret)
{
	static struct hyplet_status status;
	auto_json json_t *parts = json_array();

	for (size_t part = 0; part < run->task->part_count; part++) {
		int err = read_status(part, &status);

		if (err)
			return err;
		if (json_array_append_new(parts,
					  report_task(&status, run->task->runtime, &run->machine,
						      run->runner.counter_hz)))
			return fail_memory();
	}
	if (run->task->part_count > 1)
		*ret = report_circuit(parts);
	else
		*ret = json_incref(json_array_get(parts, 0));
	return 0;
}

static void drain_prints(struct run *run)
{
	for (size_t part = 0; part < run->runner.part_count; part++) {
		const char *label = "";

		if (!owned_rings_have_prints(&run->runner, part))
			continue;
		run_progress_wipe(&run->progress);
		if (part > 0)
			label = taskfile_short_name(run->task->parts[part]);
		owned_rings_show_prints(&run->runner, part, label, &run->logs[part]);
	}
}

static int drain(struct run *run)
{
	struct hyplet_shared *shared = run->runner.shared[0];
	int err;

	owned_rings_skip_members_rows(&run->runner);
	drain_prints(run);
	if (run->rows.format != ROWS_NONE && shared->rows.head != run->rows.reader.position)
		run_progress_wipe(&run->progress);
	err = owned_rings_write_rows(&run->runner, &run->rows);
	if (err)
		return err;
	return sink_flush(&run->rows.sink);
}

/* Returns whether any prints still wait to be sent. */
static bool send_due_prints(struct run *run)
{
	bool some_wait = false;

	for (size_t part = 0; part < run->runner.part_count; part++)
		some_wait |= log_sender_send_if_due(&run->logs[part]);
	return some_wait;
}

/* An interrupt may never come, and a slow task's first deadline may be an hour away. */
static bool is_ready(const struct hyplet_config *config, const struct hyplet_news *news)
{
	if (HYPLET_IS_PERIODIC(config->trigger) &&
	    config->period_ns / config->period_divisor > LONGEST_AWAITED_PERIOD_NS)
		return true;
	if (HYPLET_IS_PERIODIC(config->trigger) || config->trigger == HYPLET_ON_FREE_RUN)
		return news->cycles;
	return news->started_ns;
}

/* Takes every part's news, and tells systemd when all are ready for the first time. */
static int hear_news(struct run *run, bool *is_running)
{
	bool all_ready = true;

	for (size_t part = 0; part < run->runner.part_count; part++) {
		struct hyplet_news news;
		int err = run->runner.news(part, &news);

		if (err)
			return err;
		if (part == 0)
			*is_running = news.state == HYPLET_RUNNING;
		if (news.state != HYPLET_RUNNING ||
		    !is_ready(&run->task->parts[part]->config, &news))
			all_ready = false;
	}
	if (all_ready && !run->ready) {
		run->ready = true;
		run_progress_announce_ready(&run->progress);
	}
	return 0;
}

/* The queue may hold an hour's work, so this can't wait for the report at the end. */
static void warn_of_bad_rows(struct run *run)
{
	for (const struct feeder *feeder; (feeder = feed_threads_next_broken());) {
		run_progress_wipe(&run->progress);
		show_warning("the feed breaks off after row %ju: %s", (uintmax_t)feeder->queued,
			     feeder->bad_row);
	}
}

static void await_news(const struct runner *runner, int wait_ms)
{
	struct pollfd parts[HYPLET_MAX_PARTS];

	for (size_t part = 0; part < runner->part_count; part++)
		parts[part] = (struct pollfd){ .fd = runner->fds[part], .events = POLLIN };
	poll(parts, runner->part_count, wait_ms);
}

/* Nothing here waits for the daemon, for systemd or for the module, since the rings would fill. */
static int follow(struct run *run)
{
	for (;;) {
		bool is_running = false;
		int wait_ms = run->runner.poll_ms;
		int err = hear_news(run, &is_running);

		if (err)
			return err;
		err = drain(run);
		if (err || !is_running)
			return err;
		warn_of_bad_rows(run);
		run_progress_show(&run->progress);
		if (send_due_prints(run) && wait_ms > PRINTS_WAIT_MS)
			wait_ms = PRINTS_WAIT_MS;
		await_news(&run->runner, wait_ms);
	}
}

static int begin_and_follow(struct run *run)
{
	auto_json json_t *first = NULL;
	int err = make_report(run, run->runner.status, &first);

	if (err)
		return err;
	err = run_progress_begin(&run->progress, &run->runner, run->options->duration_ns);
	if (err)
		return err;
	rows_begin(&run->rows, first);
	/* A unit outlasts its file, so that it keeps its outputs and can be fed again. */
	err = feed_threads_start(&run->feeds, &run->runner,
				 !run->options->duration_ns && !is_units_main_process());
	if (!err)
		err = reload_server_start();
	if (err)
		return err;
	return follow(run);
}

static int end_rows(struct run *run)
{
	static struct hyplet_status status;
	int err = drain(run);

	if (!err)
		err = run->runner.status(0, &status);
	if (err)
		return err;
	return rows_end(&run->rows, status.ended_ns);
}

/* A status is read for its side effect: it tells the daemon the place of the part's fault. */
static void locate_faults(const struct runner *runner)
{
	static struct hyplet_status status;

	for (size_t part = 0; part < runner->part_count; part++)
		runner->status(part, &status);
}

static int follow_to_end(struct run *run)
{
	auto_json json_t *last = NULL;
	auto_free char *trouble = NULL;
	FILE *report_stream;
	int err;

	/* The signal may have come before the runner could be stopped. */
	if (interrupted)
		stop_task();
	err = begin_and_follow(run);
	run->ran_full_duration =
		run->options->duration_ns &&
		clock_ns(CLOCK_MONOTONIC_RAW) - run->began_ns >= run->options->duration_ns;
	/* A closed pipe only means that a reader such as head has had enough. */
	if (err && err != -EPIPE)
		trouble = strdup(failure());

	stop_task();
	run_progress_wipe(&run->progress);
	drain_prints(run);
	for (size_t part = 0; part < run->runner.part_count; part++)
		log_sender_flush(&run->logs[part]);
	run_progress_end(&run->progress);
	locate_faults(&run->runner);
	run->runner.finish();
	feed_threads_join();
	if (make_report(run, run->runner.status, &last))
		return -EIO;
	if (!err && end_rows(run))
		trouble = strdup(failure());

	param_store_add_to_report(last);
	own_feeds_warn_of_rows_left(&run->feeds, last);
	report_stream = err == -EPIPE ? stderr : rows_report_stream(&run->rows);
	err = final_report_log_and_show(last, report_stream, run->options);
	sd_notifyf(false, "STATUS=%s", err ? fault_text(last).s : "Stopped");
	if (trouble)
		return fail(-EIO, "the task was stopped: %s", trouble);
	if (err)
		return err;
	return judge_report(&run->options->requirements, last);
}

/* A script that asked for a report gets one, of no cycles. */
static int report_cancelled(struct run *run)
{
	auto_json json_t *report = NULL;
	int err = make_report(run, status_of_cancelled, &report);

	if (err)
		return err;
	if (run->options->json)
		show_json(stdout, report, SHOW_INDENTED);
	fprintf(stderr, "offletctl: task %s was stopped before it started\n",
		run->task->config.name);
	sd_notify(false, "STATUS=Stopped");
	if (run->options->requirements.count)
		return fail(-EINTR, "nothing was measured, so --require is not met; run it again");
	return 0;
}

/* With no signal, no failure and time left to run, it was `offletctl stop` that ended the task. */
static int exit_status_for_unit(const struct run *run)
{
	if (interrupted || run->ran_full_duration)
		return 0;
	/*
	 * systemd takes an exit before readiness for a failure, unless it has begun to stop the
	 * unit. So wait for its signal.
	 */
	for (int polls = 0; !run->ready && !interrupted && polls < STOP_JOB_POLLS; polls++)
		usleep(STOP_JOB_POLL_US);
	return EXIT_STOPPED_BY_REQUEST;
}

static int start_and_follow(struct run *run, const struct checked *checked,
			    const struct loaded *hyplets)
{
	int err = blocked_output_watch(&run->rows);

	if (err)
		return err;
	catch_signals();
	run->began_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	if (run->task->runtime == RUNTIME_THREAD)
		err = thread_runner_start(&run->runner, &run->bus, checked, hyplets, run->options);
	else
		err = module_runner_start(&run->runner, &run->bus, checked, hyplets, run->options);
	if (err == -ECANCELED)
		err = report_cancelled(run);
	else if (!err)
		err = own_feeds_conclude(&run->feeds, follow_to_end(run));

	fflush(stdout);
	if (blocked_output_was_cut()) {
		if (err)
			show_failure();
		return fail(
			-EIO,
			"the task has stopped, but the end of its output is lost, since nothing was reading it");
	}
	if (err || !is_units_main_process())
		return err;
	return exit_status_for_unit(run);
}

/* The rows may not be written over the task file, or any of its hyplets or feeds. */
static int open_rows(struct run *run, const struct checked *checked)
{
	const char *inputs[2 * HYPLET_MAX_PARTS + 2] = { checked->task->source->path };
	size_t count = 1;

	for (size_t part = 0; part < checked->task->part_count; part++)
		if (checked->files[part])
			inputs[count++] = checked->files[part]->path;
	own_feeds_list_paths(&run->feeds, &inputs[count]);
	return rows_open(&run->rows, run->options, run->options->json, inputs);
}

static int prepare_parts(struct run *run, const struct checked *checked, struct loaded *hyplets)
{
	for (size_t part = 0; part < checked->task->part_count; part++) {
		struct hyplet_config *config = &checked->task->parts[part]->config;
		int err = 0;

		taskfile_origin(checked->task->source, config->origin);
		run->logs[part] = (struct log_sender){ .task = config->name, .bus = &run->bus };
		if (checked->files[part])
			err = hyplet_load(checked->files[part], &hyplets[part]);
		if (err)
			return err;
		hyplets[part].digest ^=
			feed_loop_digest(&checked->loops[part], &hyplets[part].columns);
	}
	return 0;
}

static int check_and_run(struct run *run, struct checked *checked)
{
	static struct loaded hyplets[HYPLET_MAX_PARTS];
	const struct options *options = run->options;
	int err = checked_read_to_run(checked, options->words[0]);

	if (err)
		return err;
	if (checked->task->runtime == RUNTIME_SIMULATE)
		return simulate_checked(checked, options);
	err = judge_beforehand(&options->requirements, checked->task, false);
	if (err)
		return err;
	run->task = checked->task;
	machine_read(&run->machine, "");
	if (checked->task->runtime == RUNTIME_OFFLINE && !run->machine.can_hold)
		return fail(
			-EOPNOTSUPP,
			"only an arm64 or riscv64 machine can hold a core for offletd; use `offletctl simulate`, `runtime: thread` or tools/lab");

	warn_of_ignored_bias(checked->task);
	if (options->output || options->format)
		warn_of_no_record(checked->task);
	source_show_warnings(checked->task->source, stderr);
	err = own_feeds_open(&run->feeds, checked, options);
	if (!err)
		err = open_rows(run, checked);
	if (!err)
		err = prepare_parts(run, checked, hyplets);
	if (!err)
		err = reload_server_open(checked, hyplets, &run->runner);
	if (err)
		return err;
	return start_and_follow(run, checked, hyplets);
}

static struct text first_line(const char *text)
{
	struct text line;

	snprintf(line.s, sizeof(line.s), "%.*s", (int)strcspn(text, "\n"), text);
	return text_plain(line.s);
}

static int run_main(const struct options *options)
{
	auto_checked struct checked checked = {};
	int result;

	the_run.options = options;
	result = check_and_run(&the_run, &checked);
	/* `offletctl start` and `systemctl status` show this. */
	if (result < 0 && !the_run.ready)
		sd_notifyf(false, "STATUS=%s", first_line(failure()).s);
	rows_close(&the_run.rows);
	own_feeds_close(&the_run.feeds);
	for (size_t part = 0; part < HYPLET_MAX_PARTS; part++)
		log_sender_close(&the_run.logs[part]);
	sd_bus_close_unref(the_run.bus);
	return result;
}

const struct verb verb_run = {
	.name = "run",
	.summary = "Run a task in the foreground, and end with its jitter report",
	.arguments = "FILE|TASK",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_FOR, OPTION_FEED, OPTION_FAIL_OVER, OPTION_REQUIRE, OPTION_ROWS_FORMAT,
		     OPTION_OUTPUT, OPTION_CLOCK, OPTION_QUIET, OPTION_JSON },
	.examples = { "timer-20khz.yaml --for 2s", "ultrasonic.yaml --output distances.csv",
		      "spindle.yaml --for 24h --require 'p999<10us' --require missed==0 --json",
		      "axes.yaml --feed moves.csv" },
	.run = run_main,
};
