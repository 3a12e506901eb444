// SPDX-License-Identifier: MIT
#include "checked.h"

#include <sys/stat.h>

#include "task_hyplet.h"

/* With no hyplet, a poller's inputs are the columns of its rows. */
static void check_input_columns(struct taskfile *task)
{
	if (*task->hyplet_file || strcmp(task->config.offlet, "poller") != 0)
		return;
	for (const struct task_line *line = task->lines; line < task->lines + task->line_count;
	     line++)
		if (!line->is_output &&
		    (!strcmp(line->pin->name, "time_ns") || !strcmp(line->pin->name, "seq")))
			source_error(task->source, line->at,
				     "every row already has a '%s'; rename the input",
				     line->pin->name);
}

static bool names_a_file(const char *word)
{
	struct stat about;

	return !stat(word, &about) && !S_ISDIR(about.st_mode);
}

int checked_read(struct checked *checked, const char *word, enum read_purpose purpose)
{
	char installed[PATH_MAX];
	const char *path = word;
	int err;

	if (!names_a_file(word) && taskfile_installed(word, installed))
		path = installed;
	err = taskfile_read(path, &checked->task);
	if (err)
		return err;
	checked->files[0] = task_hyplet_open(checked->task, purpose == READ_TO_RUN);
	check_input_columns(checked->task);
	return source_verdict(checked->task->source);
}

void checked_clear(struct checked *checked)
{
	hypfile_close(checked->files[0]);
	taskfile_free(checked->task);
}
