// SPDX-License-Identifier: MIT
#include "common.h"

#include <sys/stat.h>

#include "task_hyplet.h"

volatile sig_atomic_t interrupted;

static void (*on_interrupt)(void);
static volatile sig_atomic_t first_signal;
static unsigned int seconds_to_end; /* 0: as long as it takes */

/* With no hyplet, a poller's inputs are the columns of its rows. */
static void check_input_columns(struct taskfile *task)
{
	if (*task->hyplet_file || strcmp(task->config.offlet, "poller") != 0)
		return;
	for (const struct wire *wire = task->wires; wire < task->wires + task->wire_count; wire++)
		if (!wire->is_output &&
		    (!strcmp(wire->pin->name, "time_ns") || !strcmp(wire->pin->name, "seq")))
			source_error(&task->source, wire->at,
				     "every row already has a '%s'; rename the input",
				     wire->pin->name);
}

int checked_read(struct checked *checked, const char *word, bool to_run)
{
	char installed[PATH_MAX];
	struct stat file;
	bool is_here = !stat(word, &file) && !S_ISDIR(file.st_mode);
	int err = taskfile_read(!is_here && taskfile_installed(word, installed) ? installed : word,
				&checked->task);

	if (err)
		return err;
	checked->file = task_hyplet_open(checked->task, to_run);
	check_input_columns(checked->task);
	return source_verdict(&checked->task->source);
}

void checked_clear(struct checked *checked)
{
	hypfile_close(checked->file);
	taskfile_free(checked->task);
}

static int read_json(sd_bus_message *reply, json_t **ret)
{
	const char *text;

	*ret = sd_bus_message_read(reply, "s", &text) > 0 ? json_loads(text, 0, NULL) : NULL;
	return *ret ? 0 :
		      fail(-EPROTO,
			   "offletd's answer is not JSON; restart it, in case it is another version");
}

int fetch_report(sd_bus **bus, const char *task, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;

	return bus_call(bus, task, "Report", &reply, "") ?: read_json(reply, ret);
}

int fetch_status(sd_bus **bus, bool all, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;

	return bus_call(bus, NULL, "Status", &reply, "b", all) ?: read_json(reply, ret);
}

bool report_is_live(const json_t *report)
{
	return !strcmp(report_string(report, "state"), "running") ||
	       !strcmp(report_string(report, "state"), "starting");
}

static void handle_interrupt(int number)
{
	int saved = errno;

	/* A second one ends a process whose output is blocked. Its task has stopped by then. */
	if (interrupted && number == SIGINT)
		signal(SIGINT, SIG_DFL);
	if (!interrupted && seconds_to_end) {
		first_signal = number;
		alarm(seconds_to_end);
	}
	interrupted = true;
	if (on_interrupt)
		on_interrupt();
	errno = saved;
}

void catch_interrupts(void (*stop)(void))
{
	struct sigaction action = { .sa_handler = handle_interrupt, .sa_flags = SA_RESTART },
			 hangup;

	on_interrupt = stop;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* as under nohup */
		sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
}

static void die_of_first_signal(int unused)
{
	signal(first_signal, SIG_DFL);
	raise(first_signal);
	/* A container's first process is immune to signals that it doesn't handle. */
	_exit(128 + first_signal);
}

void catch_interrupts_for(unsigned int seconds, void (*stop)(void))
{
	seconds_to_end = seconds;
	signal(SIGALRM, die_of_first_signal);
	catch_interrupts(stop);
}

int conclude(const json_t *report, FILE *stream, const struct options *options)
{
	if (options->json)
		show_json(stdout, report, SHOW_INDENTED);
	else
		show_report(stream, report, REPORT_WITH_HISTOGRAM);
	if (strcmp(report_string(report, "state"), "failed") != 0)
		return 0;
	return fail(-EIO, "task %s failed: %s", report_string(report, "name"),
		    fault_text(report).s);
}
