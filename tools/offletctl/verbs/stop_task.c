// SPDX-License-Identifier: MIT
/* offletctl stop. It makes the outputs safe by the shortest way, and then tells systemd. */
#include <fcntl.h>

#include "client/fetch.h"
#include "client/unit_job.h"
#include "common/bus/bus.h"
#include "common/bus/wait.h"
#include "common/taskfile/taskfile.h"
#include "options.h"
#include "output/terminal.h"
#include "runners/thread/thread_stop.h"

/* How long a stop waits for the daemon, and then for systemd, once the outputs are safe */
#define STOP_PATIENCE_US (5 * USEC_PER_SEC)

#define STOP_WAIT_POLLS 500
#define STOP_POLL_US 20000

static bool stop_in_module(const char *name)
{
	auto_close int fd = open(HYPLET_STOP_FILE, O_WRONLY | O_CLOEXEC);

	return fd >= 0 && write(fd, name, strlen(name)) > 0;
}

/*
 * Needs no bus, daemon or systemd. Returns whether it has stopped a task. If it hasn't, for want of
 * the right or with an older module, the daemon either does so or says why not.
 */
static bool stop_directly(const char *name)
{
	int err;

	if (stop_in_module(name))
		return true;
	err = thread_stop_directly(name);
	/* The daemon may be down as well, and its absence says nothing about the outputs. */
	if (err && err != -ESRCH && err != -EACCES)
		show_failure();
	return !err;
}

/* A thread task stops itself, a moment after the daemon tells it to. */
static int await_stop(sd_bus **bus, const char *name)
{
	for (int polls = 0; polls < STOP_WAIT_POLLS; polls++) {
		auto_json json_t *report = NULL;

		if (fetch_report(bus, name, &report) || !report_is_live(report))
			return 0;
		usleep(STOP_POLL_US);
	}
	return fail(-ETIMEDOUT, "task %s doesn't stop; its process may be suspended, so kill it",
		    name);
}

static int succeed_with_caveat(const char *name)
{
	set_failure("task %s has stopped and its outputs are safe, but %s", name, failure());
	show_failure();
	return 0;
}

/* The unit's process sees to it that Restart= doesn't undo a stop that systemd never hears of. */
static int stop_main(const struct options *options)
{
	struct unit_job job cleanup(unit_job_clear) = {};
	char name[HYPLET_NAME_SIZE];
	bool is_stopped;
	int err;

	taskfile_meant_name(options->words[0], name);
	is_stopped = stop_directly(name);
	if (is_stopped)
		bus_give_up_after(STOP_PATIENCE_US);

	err = unit_job_request(&job, "StopTask", options->words[0]);
	if (is_stopped && err == -ESRCH)
		return 0;
	if (is_stopped && err)
		return succeed_with_caveat(name);
	if (!err && !is_stopped)
		err = await_stop(&job.bus, name);
	if (err)
		return err;

	err = unit_job_await(&job, STOP_PATIENCE_US);
	if (err && !unit_job_was_cancelled(&job))
		return succeed_with_caveat(name);
	return err;
}

const struct verb verb_stop = {
	.name = "stop",
	.summary = "Stop a task, however it was started",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.examples = { "spindle" },
	.run = stop_main,
};
