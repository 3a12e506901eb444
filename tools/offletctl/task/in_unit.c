// SPDX-License-Identifier: MIT
#include "in_unit.h"

#include "checked.h"
#include "common/bus/bus.h"
#include "common/taskfile/taskfile.h"
#include "saved_params.h"
#include "task_feed_key.h"

#include <libgen.h>
#include <pwd.h>

/* Links may form a loop, so the walk in leads_into_tmp() has a limit. */
#define MOST_STEPS 256

static bool is_in_unit(void)
{
	return getenv("OFFLET_UNIT");
}

/* systemd gives no other command of the unit a socket for notifications. */
bool is_units_main_process(void)
{
	return is_in_unit() && getenv("NOTIFY_SOCKET");
}

static bool is_under(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

/* Finds the last folder that exists on the way to @missing, also through links that dangle. */
static bool leads_into_tmp(const char *missing)
{
	char path[PATH_MAX], next[PATH_MAX];

	COPY_TEXT(path, missing);
	for (int steps = 0; steps < MOST_STEPS; steps++) {
		ssize_t length;

		if (realpath(path, next))
			return is_under(next, "/tmp") || is_under(next, "/var/tmp");
		length = readlink(path, next, sizeof(next) - 1);
		if (length > 0) {
			next[length] = '\0';
			path_beside(path, path, next);
		} else {
			COPY_TEXT(next, path);
			COPY_TEXT(path, dirname(next));
		}
	}
	return false;
}

/*
 * Fails if it is the unit's user or sandbox that keeps @path from being read. That needs
 * explaining, since the file's author can read it and sees nothing wrong.
 */
static int check_reach(const char *path)
{
	const struct passwd *user = getpwuid(geteuid());
	int err = access(path, R_OK) ? -errno : 0;

	if (err == -EACCES)
		return fail(
			err,
			"can't read %s: permission denied, since the unit runs as the user %s; make the file readable to all and the folders above it searchable, or copy it to " TASKFILE_DIRECTORY,
			path, user ? user->pw_name : BUS_GROUP);
	if (err == -ENOENT && leads_into_tmp(path))
		return fail(
			err,
			"can't read %s: the unit has an empty /tmp and /var/tmp of its own (PrivateTmp=); copy the file to " TASKFILE_DIRECTORY,
			path);
	return 0;
}

/* Replaces failure() if it finds a better reason. */
static void explain_hyplet(const struct taskfile *task)
{
	char path[PATH_MAX], signature[PATH_MAX + 16];
	const char *name = task->hyplet_file;

	/* A name with no slash and no dot is a stock hyplet's, which every user can read. */
	if (!strpbrk(name, "/."))
		return;
	if (!strncmp(name, "./", 2))
		name += 2;
	path_beside(path, task->source->path, name);
	snprintf(signature, sizeof(signature), "%s.minisig", path);
	if (!check_reach(path) && path_exists(HYPFILE_KEYS))
		check_reach(signature);
}

static int check_feeds_reach(const struct taskfile *head)
{
	char path[PATH_MAX];
	int err = 0;

	for (size_t part = 0; !err && part < head->part_count; part++)
		if (feed_key_path(head->parts[part], path))
			err = check_reach(path);
	return err;
}

static int read_to_run(struct checked *checked, const char *word)
{
	char installed[PATH_MAX];
	int err;

	if (!is_in_unit())
		return checked_read(checked, word, READ_TO_RUN);
	/* A unit works in /, where a task's name such as `init` may be some other file's. */
	if (!strchr(word, '/')) {
		err = taskfile_find(word, installed);
		if (err)
			return err;
		word = installed;
	}
	err = check_reach(word);
	if (err)
		return err;
	err = checked_read(checked, word, READ_TO_RUN);
	if (!err)
		return check_feeds_reach(checked->task);
	if (!checked->task)
		return err;
	for (size_t part = 0; part < checked->task->part_count; part++)
		if (!checked->files[part])
			explain_hyplet(checked->task->parts[part]);
	return err;
}

int checked_read_to_run(struct checked *checked, const char *word)
{
	int err = read_to_run(checked, word);

	/* A simulation gives the same result on any machine, so it goes by the file alone. */
	if (!err && checked->task->runtime != RUNTIME_SIMULATE)
		saved_params_apply(checked);
	return err;
}
