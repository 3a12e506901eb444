// SPDX-License-Identifier: MIT
#include "fault_log.h"

#include <sys/stat.h>
#include <systemd/sd-login.h>

#include "common/systemd/journal.h"
#include "common/systemd/unit_list.h"
#include "common/taskfile/taskfile.h"

#define MARKS_FOLDER "/run/offletd"

/* A task's *mark* names its last run that was logged, so that the next daemon doesn't repeat it. */
static struct text mark_path(const struct task *head)
{
	struct text path;

	snprintf(path.s, sizeof(path.s), MARKS_FOLDER "/logged-%s", head->name);
	return path;
}

/* Returns false if the run has been marked before. */
static bool mark_run(const struct task *head, json_int_t started_ns)
{
	auto_fclose FILE *mark = NULL;
	char run[32], marked[32];

	snprintf(run, sizeof(run), "%lld", started_ns);
	if (!strcmp(run, read_line(marked, sizeof(marked), "%s", mark_path(head).s)))
		return false;
	mkdir(MARKS_FOLDER, 0755);
	mark = fopen(mark_path(head).s, "we");
	if (mark)
		fputs(run, mark);
	return true;
}

/* It can be asked only while the process lives. */
static void remember_unit(struct task *head)
{
	auto_free char *unit = NULL;

	if (head->pid > 0 && sd_pid_get_unit(head->pid, &unit) >= 0)
		COPY_TEXT(head->unit, unit);
}

/* If the process died while no daemon ran, the installed file's unit is the best guess. */
static struct text unit_of(const struct task *head, bool has_no_runner)
{
	struct text unit;
	char path[PATH_MAX];

	if (!*head->unit && !has_no_runner && taskfile_installed(head->name, path))
		return unit_of_file(path);
	COPY_TEXT(unit.s, head->unit);
	return unit;
}

static void log_if_ours(const struct task *head)
{
	static struct hyplet_status status;
	auto_json json_t *report = NULL;
	const char *reason;
	struct text message;
	bool has_no_runner; /* no offletctl, that is, to write the entry */

	if (task_status(head, &status) || task_report(head, &report))
		return;
	has_no_runner = status.config.flags & HYPLET_TASK_EMBEDDED || task_is_in_partition(head);
	reason = report_string(report, "fault.reason");
	if (!has_no_runner && strcmp(reason, reason_name(HYPLET_PROCESS_GONE)) != 0)
		return;
	if (!mark_run(head, report_integer(report, "started_ns")))
		return;
	snprintf(message.s, sizeof(message.s), "%s %s failed: %s: %s",
		 task_is_head(head) ? "circuit" : "task", head->name, reason,
		 report_string(report, "fault.detail"));
	if (!journal_fault(report, message.s, unit_of(head, has_no_runner).s) ||
	    !stream_is_journal(stderr))
		fprintf(stderr, "offletd: %s\n", message.s);
}

/* A circuit's parts fail one by one, and any of them may be the first to have the reason. */
void fault_log_notice(struct task *task, enum task_event event)
{
	if (event == TASK_REMOVED)
		unlink(mark_path(task).s);
	else if (task_is_live(task) && !task->part)
		remember_unit(task);
	else if (task->state == HYPLET_FAILED)
		log_if_ours(task_head(task));
}
