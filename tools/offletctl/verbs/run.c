// SPDX-License-Identifier: MIT
/* offletctl run, which is also the process of offlet@NAME.service */
#include <poll.h>
#include <systemd/sd-daemon.h>

#include "common.h"
#include "output/prints.h"
#include "output/rows.h"
#include "runtimes/runner.h"
#include "warnings.h"

#define PROGRESS_EVERY_NS NSEC_PER_SEC
#define PRINTS_WAIT_MS 100

struct run {
	const struct options *options;
	const struct taskfile *task;
	struct runner runner;
	struct machine machine;
	struct hyplet_status status;
	struct rows rows;
	struct prints prints;
	bool ready, progress_shown;
	uint64_t progress_ns;
};

static json_t *report_of(const struct run *run)
{
	return report_task(&run->status, run->task->runtime, &run->machine, run->runner.counter_hz);
}

static void clear_progress(struct run *run)
{
	if (run->progress_shown)
		fputs("\r\033[K", stderr);
	run->progress_shown = false;
}

static void show_progress(struct run *run)
{
	bool terminal = isatty(STDERR_FILENO);
	const struct hyplet_status *status = &run->status;
	uint64_t elapsed_ns;
	char line[3072];

	if ((!terminal && !getenv("NOTIFY_SOCKET")) || run->runner.status(&run->status))
		return;
	elapsed_ns = clock_ns(CLOCK_MONOTONIC_RAW) - status->started_ns;
	snprintf(line, sizeof(line), "%llu cycles, %llu missed, worst lateness %s",
		 status->counters.cycles, status->counters.missed,
		 text_duration((double)status->lateness.max_ns).s);
	sd_notifyf(false, "STATUS=%s", line);
	if (!terminal)
		return;
	clear_progress(run);
	fprintf(stderr, "%ju:%02ju:%02ju", (uintmax_t)(elapsed_ns / NSEC_PER_SEC / 3600),
		(uintmax_t)(elapsed_ns / NSEC_PER_SEC / 60 % 60),
		(uintmax_t)(elapsed_ns / NSEC_PER_SEC % 60));
	if (run->options->duration_ns)
		fprintf(stderr, " (%.0f%%)",
			100.0 * (double)elapsed_ns / (double)run->options->duration_ns);
	fprintf(stderr, "  %s", line);
	run->progress_shown = true;
}

static int drain(struct run *run)
{
	struct hyplet_shared *shared = run->runner.shared;

	if (shared->prints.head != shared->prints.tail ||
	    (run->rows.format != ROWS_NONE && shared->rows.head != run->rows.position))
		clear_progress(run);
	prints_drain(&run->prints, shared);
	return rows_drain(&run->rows, shared, true) ?: sink_flush(&run->rows.sink);
}

/* A task that waits for an interrupt is ready before its first cycle, which may never come. */
static void note_news(struct run *run, const struct hyplet_news *news)
{
	enum hyplet_trigger trigger = run->task->config.trigger;
	bool timed = trigger == HYPLET_ON_PERIOD || trigger == HYPLET_ON_FREE_RUN ||
		     trigger == HYPLET_ON_HRTIMER;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (!run->ready && (timed ? news->cycles : news->started_ns)) {
		run->ready = true;
		show_progress(run);
		sd_notify(false, "READY=1");
	}
	if (run->ready && now_ns - run->progress_ns >= PROGRESS_EVERY_NS) {
		run->progress_ns = now_ns;
		show_progress(run);
	}
}

static int follow(struct run *run)
{
	struct pollfd task = { run->runner.fd, POLLIN };
	struct hyplet_news news;

	for (;;) {
		int err = run->runner.news(&news) ?: drain(run), wait_ms = run->runner.poll_ms;

		if (err || news.state != HYPLET_RUNNING)
			return err;
		note_news(run, &news);
		if (prints_send(&run->prints, false) && wait_ms > PRINTS_WAIT_MS)
			wait_ms = PRINTS_WAIT_MS;
		poll(&task, 1, wait_ms);
	}
}

static int see_through(struct run *run)
{
	auto_json json_t *first = NULL, *last = NULL;
	auto_free char *trouble = NULL;
	int err = run->runner.status(&run->status);

	catch_interrupts(run->runner.stop);
	if (interrupted)
		run->runner.stop();
	first = report_of(run);
	rows_begin(&run->rows, first);
	err = err ?: follow(run);
	if (err && err != -EPIPE) /* which only means that a reader such as head has had enough */
		trouble = strdup(failure());

	run->runner.stop();
	prints_drain(&run->prints, run->runner.shared);
	prints_send(&run->prints, true);
	if (run->runner.finish(&run->status))
		return -EIO;
	if (!err && (drain(run) || rows_end(&run->rows, run->status.ended_ns)))
		trouble = strdup(failure());
	clear_progress(run);

	last = report_of(run);
	err = conclude(last, err == -EPIPE ? stderr : rows_report_stream(&run->rows), run->options);
	sd_notifyf(false, "STATUS=%s", err ? fault_text(last).s : "Stopped");
	return trouble ? fail(-EIO, "the task was stopped: %s", trouble) : err;
}

static void run_clear(struct run *run)
{
	rows_close(&run->rows);
	prints_close(&run->prints);
}

int verb_run(const struct options *options)
{
	static struct loaded hyplet;
	auto_checked struct checked checked = {};
	struct run run cleanup(run_clear) = { options };
	int err = checked_read(&checked, options->words[0], true);

	if (err)
		return err;
	if (checked.task->runtime == RUNTIME_SIMULATE)
		return simulate_checked(&checked, options);
	run.task = checked.task;
	run.prints.task = checked.task->config.name;
	machine_read(&run.machine, "");
	if (checked.task->runtime == RUNTIME_OFFLINE && !run.machine.is_arm64)
		return fail(
			-EOPNOTSUPP,
			"only an arm64 machine can hold a core for offletd; use `offletctl simulate`, `runtime: thread` or tools/lab");

	warn_of_ignored_bias(checked.task);
	source_show_warnings(&checked.task->source, stderr);
	err = rows_open(&run.rows, options, options->json,
			(const char *[]){ checked.task->source.path,
					  checked.file ? checked.file->path : NULL, NULL });
	if (!err && checked.file)
		err = hyplet_load(checked.file, &hyplet);
	if (err)
		return err;
	catch_interrupts(NULL);
	err = (checked.task->runtime == RUNTIME_THREAD ? thread_start : offline_start)(
		&run.runner, &run.prints.bus, checked.task, checked.file ? &hyplet : NULL, options);
	return err ?: see_through(&run);
}
