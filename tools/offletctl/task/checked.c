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
