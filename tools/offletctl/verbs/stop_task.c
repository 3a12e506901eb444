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

/* How long it waits to hear whether a name is a member's, while outputs may still be on */
#define MEMBER_PATIENCE_US USEC_PER_SEC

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
static int await_stop(sd_bus **bus, const char *task)
{
	for (int polls = 0; polls < STOP_WAIT_POLLS; polls++) {
		auto_json json_t *report = NULL;

		if (fetch_report(bus, task, &report) || !report_is_live(report))
			return 0;
		usleep(STOP_POLL_US);
	}
	return fail(-ETIMEDOUT, "task %s doesn't stop; its process may be suspended, so kill it",
		    task);
}

static int succeed_with_caveat(const char *name)
{
	set_failure("task %s has stopped and its outputs are safe, but %s", name, failure());
	show_failure();
	return 0;
}

/*
 * Tells the daemon, and through it systemd. @is_stopped says whether the task has been stopped
 * directly. The unit's process sees to it that Restart= doesn't undo a stop that systemd never
 * hears of.
 */
static int stop_through_daemon(const char *word, const char *name, bool is_stopped)
{
	struct unit_job job cleanup(unit_job_clear) = {};
	int err;

	if (is_stopped)
		bus_give_up_after(STOP_PATIENCE_US);

	err = unit_job_request(&job, "StopTask", word);
	if (is_stopped && err == -ESRCH)
		return 0;
	if (is_stopped && err)
		return succeed_with_caveat(name);
	if (!err && !is_stopped)
		err = await_stop(&job.bus, word);
	if (err)
		return err;

	err = unit_job_await(&job, STOP_PATIENCE_US);
	if (err && !unit_job_was_cancelled(&job))
		return succeed_with_caveat(name);
	return err;
}

/* For a circuit that has been stopped directly */
static int finish_circuit_of(const struct meant_member *member)
{
	int err = stop_through_daemon(member->circuit_word, member->circuit, true);

	if (!err)
		show_warning("members stop only together, so all of %s has stopped",
			     member->circuit);
	return err;
}

/*
 * A circuit in threads answers only to its own name, so it takes the daemon to say whether @word is
 * one of its members. If the daemon is silent, it is safer to stop than not to.
 */
static bool may_be_member(const char *word, const struct meant_member *member)
{
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *report = NULL;
	int err;

	bus_give_up_after(MEMBER_PATIENCE_US);
	err = fetch_report(&bus, word, &report);
	bus_give_up_after(BUS_DEFAULT_TIMEOUT_US);
	if (err)
		return err != -ESRCH;
	return !strcmp(report_string(report, "name"), member->name);
}

/* The word "a:b" is a member of the circuit a, or else the lone task a_b from "a:b.yaml". */
static int stop_member_or_namesake(const char *word, const char *lone,
				   const struct meant_member *member)
{
	auto_bus sd_bus *bus = NULL;

	if (stop_in_module(member->name))
		return finish_circuit_of(member);
	if (stop_directly(lone))
		return stop_through_daemon(word, lone, true);
	if (may_be_member(word, member) && !thread_stop_directly(member->circuit))
		return finish_circuit_of(member);
	return explain_unknown_member(&bus, word, stop_through_daemon(word, lone, false));
}

static int stop_main(const struct options *options)
{
	const char *word = options->words[0];
	struct meant_member member;
	char name[HYPLET_NAME_SIZE];

	taskfile_meant_name(word, name);
	if (taskfile_meant_member(word, &member))
		return stop_member_or_namesake(word, name, &member);
	return stop_through_daemon(word, name, stop_directly(name));
}

const struct verb verb_stop = {
	.name = "stop",
	.summary = "Stop a task or a whole circuit, however it was started",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.examples = { "spindle", "rover" },
	.run = stop_main,
};
