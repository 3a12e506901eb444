// SPDX-License-Identifier: MIT
#include "checked.h"

#include <sys/stat.h>

#include "task_hyplet.h"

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
	checked->file = task_hyplet_open(checked->task, purpose == READ_TO_RUN);
	check_input_columns(checked->task);
	return source_verdict(&checked->task->source);
}

void checked_clear(struct checked *checked)
{
	hypfile_close(checked->file);
	taskfile_free(checked->task);
}
