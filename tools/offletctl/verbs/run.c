// SPDX-License-Identifier: MIT
/* offletctl run, which is also the process of offlet@NAME.service */
#include <poll.h>
#include <systemd/sd-daemon.h>

#include "common/bus/wait.h"
#include "common/loader/loaded.h"
#include "common/machine/machine.h"
#include "common/taskfile/taskfile.h"
#include "interrupts.h"
#include "options.h"
#include "output/blocked.h"
#include "output/log_sender.h"
#include "output/prints.h"
#include "output/run_progress.h"
#include "output/terminal.h"
#include "sim/simulation.h"
#include "task/checked.h"
#include "task/final_report.h"
#include "task/in_unit.h"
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
	struct hyplet_status status;
	struct rows rows;
	struct log_sender log;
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

static json_t *report_of(const struct run *run)
{
	return report_task(&run->status, run->task->runtime, &run->machine, run->runner.counter_hz);
}

static int drain(struct run *run)
{
	struct hyplet_shared *shared = run->runner.shared;
	int err;

	if (shared->prints.head != shared->prints.tail ||
	    (run->rows.format != ROWS_NONE && shared->rows.head != run->rows.position))
		run_progress_wipe(&run->progress);
	prints_drain(shared, &run->log);
	err = rows_drain(&run->rows, shared, RING_OWNER);
	if (err)
		return err;
	return sink_flush(&run->rows.sink);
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

/* Nothing here waits for the daemon, for systemd or for the module, since the rings would fill. */
static int follow(struct run *run)
{
	struct pollfd task = { .fd = run->runner.fd, .events = POLLIN };
	struct hyplet_news news;

	for (;;) {
		int err = run->runner.news(&news), wait_ms = run->runner.poll_ms;

		if (err)
			return err;
		if (!run->ready && news.state == HYPLET_RUNNING &&
		    is_ready(&run->task->config, &news)) {
			run->ready = true;
			run_progress_announce_ready(&run->progress);
		}
		err = drain(run);
		if (err || news.state != HYPLET_RUNNING)
			return err;
		run_progress_show(&run->progress);
		if (log_sender_send_if_due(&run->log) && wait_ms > PRINTS_WAIT_MS)
			wait_ms = PRINTS_WAIT_MS;
		poll(&task, 1, wait_ms);
	}
}

static int begin_and_follow(struct run *run)
{
	auto_json json_t *first = NULL;
	int err = run->runner.status(&run->status);

	if (err)
		return err;
	err = run_progress_begin(&run->progress, &run->runner, run->options->duration_ns);
	if (err)
		return err;
	first = report_of(run);
	rows_begin(&run->rows, first);
	return follow(run);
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
	prints_drain(run->runner.shared, &run->log);
	log_sender_flush(&run->log);
	run_progress_end(&run->progress);
	if (run->runner.finish(&run->status))
		return -EIO;
	if (!err && (drain(run) || rows_end(&run->rows, run->status.ended_ns)))
		trouble = strdup(failure());

	last = report_of(run);
	report_stream = err == -EPIPE ? stderr : rows_report_stream(&run->rows);
	err = final_report_show(last, report_stream, run->options);
	sd_notifyf(false, "STATUS=%s", err ? fault_text(last).s : "Stopped");
	if (trouble)
		return fail(-EIO, "the task was stopped: %s", trouble);
	return err;
}

/* A script that asked for a report gets one, of no cycles. */
static int report_cancelled(struct run *run)
{
	auto_json json_t *report = NULL;

	run->status =
		(struct hyplet_status){ .state = HYPLET_STOPPED, .config = run->task->config };
	report = report_of(run);
	if (run->options->json)
		show_json(stdout, report, SHOW_INDENTED);
	fprintf(stderr, "offletctl: task %s was stopped before it started\n",
		run->task->config.name);
	sd_notify(false, "STATUS=Stopped");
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

static int start_and_follow(struct run *run, struct taskfile *task, const struct loaded *hyplet)
{
	int err = blocked_output_watch(&run->rows);

	if (err)
		return err;
	catch_signals();
	run->began_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	if (task->runtime == RUNTIME_THREAD)
		err = thread_runner_start(&run->runner, &run->log.bus, task, hyplet, run->options);
	else
		err = module_runner_start(&run->runner, &run->log.bus, task, hyplet, run->options);
	if (err == -ECANCELED)
		err = report_cancelled(run);
	else if (!err)
		err = follow_to_end(run);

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

static int check_and_run(struct run *run, struct checked *checked)
{
	static struct loaded hyplet;
	const struct options *options = run->options;
	int err = checked_read_to_run(checked, options->words[0]);

	if (err)
		return err;
	if (checked->task->runtime == RUNTIME_SIMULATE)
		return simulate_checked(checked, options);
	taskfile_origin(checked->task->source, checked->task->config.origin);
	run->task = checked->task;
	run->log.task = checked->task->config.name;
	machine_read(&run->machine, "");
	if (checked->task->runtime == RUNTIME_OFFLINE && !run->machine.can_hold)
		return fail(
			-EOPNOTSUPP,
			"only an arm64 machine can hold a core for offletd; use `offletctl simulate`, `runtime: thread` or tools/lab");

	warn_of_ignored_bias(checked->task);
	source_show_warnings(checked->task->source, stderr);
	err = rows_open(&run->rows, options, options->json,
			(const char *[]){ checked->task->source->path,
					  checked->files[0] ? checked->files[0]->path : NULL,
					  NULL });
	if (!err && checked->files[0])
		err = hyplet_load(checked->files[0], &hyplet);
	if (err)
		return err;
	return start_and_follow(run, checked->task, checked->files[0] ? &hyplet : NULL);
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
	log_sender_close(&the_run.log);
	return result;
}

const struct verb verb_run = {
	.name = "run",
	.summary = "Run a task in the foreground, and end with its jitter report",
	.arguments = "FILE|TASK",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_FOR, OPTION_FAIL_OVER, OPTION_ROWS_FORMAT, OPTION_OUTPUT, OPTION_CLOCK,
		     OPTION_QUIET, OPTION_JSON },
	.examples = { "timer-20khz.yaml --for 2s", "ultrasonic.yaml --output distances.csv",
		      "spindle.yaml --for 24h --fail-over 10us --json" },
	.run = run_main,
};
