// SPDX-License-Identifier: MIT
#include "task_feed_key.h"

#include <math.h>
#include <sys/stat.h>

#include "feed/feed_file.h"
#include "feed/feed_loop.h"
#include "uapi/feed_queue.h"

/* A keeper wakes a waiting sender only every 10 ms, and Linux then has to run it. */
#define SHORTEST_QUEUE_NS 30e6

bool feed_key_path(const struct taskfile *part, char path[PATH_MAX])
{
	const char *name = part->feed_file;

	if (!*name)
		return false;
	/* The path appears in messages, where "tasks/./sine.csv" would look odd. */
	if (!strncmp(name, "./", 2) && name[2] != '/')
		name += 2;
	path_beside(path, part->source->path, name);
	/* Only the command line can mean standard input. */
	if (!strcmp(path, "-"))
		copy_text(path, PATH_MAX, "./-");
	return true;
}

struct hyplet_columns checked_columns(const struct checked *checked, size_t part)
{
	struct hyplet_columns columns = {};

	if (checked->files[part])
		hypfile_list_columns(checked->files[part], &columns);
	return columns;
}

static int check_stream(const char *path, const struct hyplet_columns *columns)
{
	struct feed_file *file cleanup(feed_file_close_p) = NULL;
	uint64_t row[HYPLET_MAX_VARIABLES];
	int result = feed_file_open(path, columns, &file);

	if (result)
		return result;
	do {
		result = feed_file_await_row(file, row);
	} while (result == 1);
	return result;
}

static int check_loop(const char *path, const struct hyplet_columns *columns)
{
	struct feed_loop loop = {};
	int err = feed_loop_load(path, columns, &loop);

	free(loop.words);
	return err;
}

static bool is_pipe_or_device(const char *path)
{
	struct stat about;

	return !stat(path, &about) && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

static int check_file(const struct taskfile *part, const struct hyplet_columns *columns,
		      enum read_purpose purpose)
{
	bool repeats = part->config.feed.repeats;
	char path[PATH_MAX];

	if (!feed_key_path(part, path))
		return 0;
	if (repeats && is_pipe_or_device(path))
		return fail(-EINVAL, "%s is a pipe or a device, which can't repeat; give a file",
			    path);
	/* To check a pipe would use up its rows. */
	if (purpose != READ_TO_CHECK || is_pipe_or_device(path))
		return 0;
	return repeats ? check_loop(path, columns) : check_stream(path, columns);
}

static void warn_of_short_queue(const struct taskfile *task)
{
	const struct hyplet_config *config = &task->config;
	double period_ns, lasts_ns;

	if (config->feed.repeats || !config->period_ns || !config->period_divisor)
		return;
	period_ns = (double)config->period_ns / (double)config->period_divisor;
	lasts_ns = (double)feed_capacity(config, 0) * period_ns;
	if (lasts_ns < SHORTEST_QUEUE_NS)
		source_warning(
			task->source, task->feed_at,
			"at a row a cycle the queue lasts only %s, so it may run dry before Linux refills it; give 'queue' %.0f rows or more",
			text_duration(lasts_ns).s, ceil(SHORTEST_QUEUE_NS / period_ns));
}

void feed_key_check(const struct checked *checked, size_t part, enum read_purpose purpose)
{
	const struct taskfile *task = checked->task->parts[part];
	const struct hypfile *hyplet = checked->files[part];
	struct hyplet_columns columns;

	/* What is wrong with the hyplet has been said already. */
	if (!task->feed_at.line || !hyplet || !hyplet->has_declarations)
		return;
	columns = checked_columns(checked, part);
	if (!columns.count)
		source_error(
			task->source, task->feed_at,
			"the hyplet %s takes no feed; remove 'feed', or declare its columns with HYP_FEED()",
			task->hyplet_file);
	else if (check_file(task, &columns, purpose))
		source_error(task->source, task->feed_file_at, "%s", failure());
	else if (purpose == READ_TO_CHECK)
		warn_of_short_queue(task);
}
