// SPDX-License-Identifier: MIT
#include "checked.h"

#include <sys/stat.h>

#include "admit_files.h"
#include "resolve_links.h"
#include "share_budgets.h"
#include "task_feed_key.h"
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

	if (!names_a_file(word) && taskfile_installed(word, installed))
		return checked_read_file(checked, installed, purpose);
	return checked_read_file(checked, word, purpose);
}

int checked_read_file(struct checked *checked, const char *path, enum read_purpose purpose)
{
	int err = taskfile_read(path, &checked->task);

	if (err)
		return err;
	for (size_t i = 0; i < checked->task->part_count; i++) {
		struct taskfile *part = checked->task->parts[i];

		checked->files[i] = task_hyplet_open(part, purpose, checked->stock_directory);
		check_input_columns(part);
		feed_key_check(checked, i, purpose);
	}
	share_budgets(checked);
	err = resolve_links(checked);
	if (err)
		return err;
	if (purpose != READ_TO_SIMULATE && !checked->task->source->error_count &&
	    HYPLET_IN_CIRCUIT(&checked->task->config)) {
		err = admit_files(&checked, 1);
		if (err)
			return err;
	}
	return source_verdict(checked->task->source);
}

void checked_clear(struct checked *checked)
{
	for (size_t i = 0; i < HYPLET_MAX_PARTS; i++) {
		hypfile_close(checked->files[i]);
		free(checked->loops[i].words);
	}
	free(checked->links);
	taskfile_free(checked->task);
}
