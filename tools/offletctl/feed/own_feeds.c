// SPDX-License-Identifier: MIT
#include "own_feeds.h"

#include "feed_loop.h"
#include "output/terminal.h"
#include "task/task_feed_key.h"
#include "uapi/feed_queue.h"

static bool has_feed(const struct checked *checked, size_t part)
{
	return checked_columns(checked, part).count;
}

/* The part that a plain FILE is for. Among several, one that has a file of its own goes last. */
static int find_only_feed(const struct checked *checked, size_t *ret)
{
	const struct taskfile *head = checked->task;
	size_t count = 0, unfed_count = 0, last = 0, last_unfed = 0;
	struct text names = {};

	for (size_t part = 0; part < head->part_count; part++) {
		if (!has_feed(checked, part))
			continue;
		text_list_add(&names, taskfile_short_name(head->parts[part]));
		count++;
		last = part;
		if (!*head->parts[part]->feed_file) {
			unfed_count++;
			last_unfed = part;
		}
	}
	if (!count)
		return fail(
			-EINVAL,
			"--feed: %s takes no feed; use a hyplet that declares columns with HYP_FEED(), such as player",
			head->config.name);
	if (count > 1 && unfed_count != 1)
		return fail(-EINVAL,
			    "--feed: several members take a feed (%s); write it as MEMBER=FILE",
			    names.s);
	*ret = count == 1 ? last : last_unfed;
	return 0;
}

/* Reads FILE or MEMBER=FILE. A file whose own name has an equals sign is still found. */
static int read_option(const struct checked *checked, const char *word, size_t *part,
		       const char **path)
{
	const struct taskfile *head = checked->task;
	size_t length = strcspn(word, "=/");
	struct text members = {};

	*path = word;
	if (word[length] != '=' || head->part_count == 1)
		return find_only_feed(checked, part);
	for (*part = 1; *part < head->part_count; ++*part) {
		const char *name = taskfile_short_name(head->parts[*part]);

		text_list_add(&members, name);
		if (strlen(name) != length || strncmp(name, word, length) != 0)
			continue;
		*path = word + length + 1;
		if (has_feed(checked, *part))
			return 0;
		return fail(
			-EINVAL,
			"--feed: the member %s takes no feed; name one whose hyplet has HYP_FEED()",
			name);
	}
	if (path_exists("%s", word))
		return find_only_feed(checked, part);
	return fail(-EINVAL, "--feed: there is no member '%.*s'; the circuit has %s", (int)length,
		    word, members.s);
}

static bool is_stdin(const char *path)
{
	return path && !strcmp(path, "-");
}

static int choose_paths(struct own_feeds *feeds, const struct checked *checked,
			const struct options *options)
{
	bool is_stdin_taken = is_stdin(options->input);

	for (size_t i = 0; i < options->feeds.count; i++) {
		const char *path;
		size_t part;
		int err = read_option(checked, options->feeds.at[i], &part, &path);

		if (err)
			return err;
		if (feeds->paths[part])
			return fail(-EINVAL, "--feed: %s is given two files; join them into one",
				    checked->task->parts[part]->config.name);
		if (is_stdin(path) && is_stdin_taken)
			return fail(
				-EINVAL,
				"--feed: standard input is wanted twice; give one of the two a file");
		is_stdin_taken |= is_stdin(path);
		feeds->paths[part] = strdup(path);
		if (!feeds->paths[part])
			return fail_memory();
	}
	return 0;
}

static int open_part(struct own_feeds *feeds, struct checked *checked, size_t part)
{
	const struct taskfile *task = checked->task->parts[part];
	struct hyplet_columns columns = checked_columns(checked, part);
	char path[PATH_MAX];

	if (!feeds->paths[part]) {
		if (!feed_key_path(task, path))
			return 0;
		feeds->paths[part] = strdup(path);
		if (!feeds->paths[part])
			return fail_memory();
	}
	if (task->config.feed.repeats)
		return feed_loop_load(feeds->paths[part], &columns, &checked->loops[part]);
	feeds->feeder_count++;
	return feeder_open(feeds->paths[part], &columns, &feeds->feeders[part]);
}

int own_feeds_open(struct own_feeds *feeds, struct checked *checked, const struct options *options)
{
	int err = options ? choose_paths(feeds, checked, options) : 0;

	feeds->task = checked->task;
	for (size_t part = 0; !err && part < checked->task->part_count; part++)
		err = open_part(feeds, checked, part);
	return err;
}

void own_feeds_close(struct own_feeds *feeds)
{
	for (size_t part = 0; part < HYPLET_MAX_PARTS; part++) {
		feeder_close(take(feeds->feeders[part]));
		free(take(feeds->paths[part]));
	}
}

const char **own_feeds_list_paths(const struct own_feeds *feeds, const char **list)
{
	for (size_t part = 0; part < HYPLET_MAX_PARTS; part++)
		if (feeds->paths[part])
			*list++ = feeds->paths[part];
	return list;
}

bool own_feeds_has_run_out(struct own_feeds *feeds, size_t part, const struct hyplet_shared *shared)
{
	const struct feeder *feeder = feeds->feeders[part];
	uint64_t queued_edges;

	if (!feeder->is_over)
		return false;
	if (feeder->bad_row && !feeds->task->parts[part]->config.feed.counts_underruns)
		return false;
	if (READ_ONCE(shared->taker.sought_row) <= feeder->sender.written)
		return false;
	queued_edges = READ_ONCE(shared->edges.queued);
	/* Later edges don't count, since a hyplet that holds its last duty never runs out of them.
	 */
	if (queued_edges < feeds->last_edges[part] || !feeds->last_edges[part])
		feeds->last_edges[part] = queued_edges;
	return READ_ONCE(shared->edges.made) >= feeds->last_edges[part];
}

void own_feeds_warn_of_rows_left(const struct own_feeds *feeds, const json_t *report)
{
	for (size_t part = 0; part < feeds->task->part_count; part++) {
		const struct feeder *feeder = feeds->feeders[part];
		const struct taskfile *task = feeds->task->parts[part];
		const json_t *own = report;
		uintmax_t taken;

		if (!feeder || feeder->bad_row)
			continue;
		if (HYPLET_IS_MEMBER(&task->config))
			own = report_find_member(report, taskfile_short_name(task));
		taken = report_integer(own, "feed.taken");
		if (!feeder->has_read_all || taken < feeder->file->row_count)
			show_warning("task %s ended before %s did, and took %ju of its rows",
				     task->config.name, feeder->file->name, taken);
	}
}

int own_feeds_conclude(const struct own_feeds *feeds, int err)
{
	for (size_t part = 0; part < HYPLET_MAX_PARTS; part++) {
		const struct feeder *feeder = feeds->feeders[part];

		if (!feeder || !feeder->bad_row)
			continue;
		if (err < 0)
			show_failure();
		err = fail(-EINVAL, "%s", feeder->bad_row);
	}
	return err;
}
