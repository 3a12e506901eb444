// SPDX-License-Identifier: MIT
/*
 * A new store is first written in full, as a draft, and then renamed over the old one. So a power
 * cut leaves one or the other, and a full or read-only disk shows before the task is touched.
 */
#include "save_params.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/report/param_store.h"
#include "common/taskfile/taskfile.h"

/* It lacks a store's ending. One that a power cut leaves behind is replaced by the next. */
#define DRAFT PARAM_STORE_DIRECTORY "/.draft"

static int sync_directory(const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || fsync(fd))
		return -errno;
	return 0;
}

/* systemd-tmpfiles makes them too, but may not have run. Tasks and `status` read as any user. */
static void make_directories(void)
{
	if (!mkdir(PARAM_STORE_PARENT, 0755))
		chmod(PARAM_STORE_PARENT, 0755);
	if (!mkdir(PARAM_STORE_DIRECTORY, 0755)) {
		chmod(PARAM_STORE_DIRECTORY, 0755);
		sync_directory(PARAM_STORE_PARENT);
	}
}

static int fail_to_write(int err, const char *outcome)
{
	const char *remedy =
		"make it writable, run `systemd-tmpfiles --create`, and restart offletd";

	if (err == -ENOSPC || err == -EDQUOT)
		remedy = "make room there, and try again";
	return fail(-EIO, "can't write in " PARAM_STORE_DIRECTORY " (%s), so %s; %s",
		    strerror(-err), outcome, remedy);
}

static int write_draft(const json_t *store)
{
	auto_free char *text = json_dumps(store, JSON_INDENT(2) | JSON_SORT_KEYS);
	auto_close int fd = -1;
	int err;

	if (!text)
		return -ENOMEM;
	make_directories();
	fd = open(DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	if (fd < 0)
		return -errno;
	if (!fchmod(fd, 0644) && dprintf(fd, "%s\n", text) >= 0 && !fsync(fd))
		return 0;
	err = -errno;
	unlink(DRAFT);
	return err;
}

static int install_draft(const char *name)
{
	int err;

	if (!rename(DRAFT, param_store_path(name).s))
		return sync_directory(PARAM_STORE_DIRECTORY);
	err = -errno;
	unlink(DRAFT);
	return err;
}

/* The store of @head, or a new one. Values that it can't show are not written over unasked. */
static int open_store(const struct task *head, json_t **ret)
{
	static struct hyplet_status status;
	auto_json json_t *store = NULL, *origin = NULL;
	int err = task_status(head, &status);

	if (err)
		return err;
	if (task_is_in_partition(head))
		return fail(
			-EOPNOTSUPP,
			"task %s starts before Linux, with the values in the partition's payload, so nothing was set or saved; leave out --save, or put the values in its file and run `offletctl partition` again",
			head->name);
	if (!status.config.fingerprint)
		return fail(
			-EINVAL,
			"task %s is part of a program and has no file, so nothing was set or saved; leave out --save",
			head->name);
	if (!*status.config.origin)
		return fail(
			-EINVAL,
			"task %s was started by an earlier release of offlet, which didn't record its file, so nothing was set or saved; restart the task",
			head->name);
	origin = report_text(status.config.origin, sizeof(status.config.origin));
	if (param_store_read(head->name, &store))
		return fail(-EIO,
			    "%s, so nothing was set or saved; drop it with `offletctl unsave %s`",
			    failure(), head->name);
	if (store && !json_equal(report_get(store, "origin"), origin))
		return fail(
			-EINVAL,
			"the values that are saved for %s belong to the file %s, so nothing was set or saved; rename this task's file, or drop them with `offletctl unsave %s`",
			head->name, report_string(store, "origin"), head->name);
	if (!store)
		store = json_pack("{si sO s{}}", "version", PARAM_STORE_VERSION, "origin", origin,
				  "params");
	if (!store)
		return fail_memory();
	*ret = take(store);
	return 0;
}

static int add_part(json_t *store, const struct staged_set *staged, size_t part)
{
	const struct hyplet_variables *params = &staged->run->parts[part].view.params;
	const struct hyplet_set *set = &staged->set.parts[part];

	for (size_t i = 0; i < params->count; i++) {
		enum hyplet_type type =
			params->at[i].type == HYPLET_DOUBLE ? HYPLET_DOUBLE : HYPLET_LONG;
		struct text key;

		if (!(set->mask >> i & 1))
			continue;
		key = param_store_key(staged->run->parts[part].name, params->at[i].name);
		if (json_object_set_new(report_get(store, "params"), key.s,
					json_pack("{ss so}", "type", type_names[type], "value",
						  report_value(type, set->bits[i]))))
			return fail_memory();
	}
	return 0;
}

int task_set_and_save(struct task *task, const struct staged_set *staged)
{
	const struct task *head = task_head(task);
	auto_json json_t *store = NULL;
	int err = open_store(head, &store);

	for (size_t part = 0; !err && part < staged->run->part_count; part++)
		err = add_part(store, staged, part);
	if (err)
		return err;
	if (!json_object_size(report_get(store, "params")))
		return task_set(task, &staged->set);
	err = write_draft(store);
	if (err)
		return fail_to_write(err, "nothing was set or saved");
	err = task_set(task, &staged->set);
	if (err) {
		unlink(DRAFT);
		return fail(err, "nothing was saved: %s", failure());
	}
	err = install_draft(head->name);
	if (err)
		return fail_to_write(err, "the task has the new values, but they may not be saved");
	return 0;
}

static int remove_store(const char *name)
{
	int err;

	if (remove(param_store_path(name).s))
		return fail_to_write(-errno, "nothing was dropped");
	err = sync_directory(PARAM_STORE_DIRECTORY);
	if (err)
		return fail_to_write(err, "the values may come back");
	return 0;
}

static int replace_store(const char *name, const json_t *store)
{
	int err;

	if (!json_object_size(report_get(store, "params")))
		return remove_store(name);
	err = write_draft(store);
	if (err)
		return fail_to_write(err, "nothing was dropped");
	err = install_draft(name);
	if (err)
		return fail_to_write(err, "the values may come back");
	return 0;
}

/* @part is the name of the task, the circuit or the member that @keys are of. */
static int drop_keys(json_t *params, const char *part, char *const *keys)
{
	struct text known = {};
	const char *key;
	json_t *entry;

	json_object_foreach(params, key, entry)
		text_list_add(&known, key);
	for (char *const *at = keys; *at; at++)
		if (!json_object_get(params, param_store_key(part, *at).s))
			return fail(
				-EINVAL,
				"'%s' is not saved, so nothing was dropped; the saved keys are %s",
				param_store_key(part, *at).s, known.s);
	for (char *const *at = keys; *at; at++)
		json_object_del(params, param_store_key(part, *at).s);
	return 0;
}

static int fail_none_saved(const char *name)
{
	return fail(-ESRCH, "no values are saved for '%s'; `offletctl status` lists those that are",
		    name);
}

static int drop_member(json_t *params, const char *member)
{
	struct text prefix = param_store_key(member, "");
	size_t before = json_object_size(params);
	const char *key;
	json_t *entry;
	void *next;

	json_object_foreach_safe(params, next, key, entry)
		if (!strncmp(key, prefix.s, strlen(prefix.s)))
			json_object_del(params, key);
	if (json_object_size(params) == before)
		return fail_none_saved(member);
	return 0;
}

static bool has_store(const char *name)
{
	return path_exists("%s", param_store_path(name).s);
}

int saved_params_drop(const char *word, char *const *keys)
{
	char lone[HYPLET_NAME_SIZE];
	const char *name = lone, *part = lone;
	auto_json json_t *store = NULL;
	bool has_keys = keys && *keys;
	struct meant_member member;
	int err;

	/* The word "a:b" may also mean the lone task a_b, from the file "a:b.yaml". */
	taskfile_meant_name(word, lone);
	if (taskfile_meant_member(word, &member) && has_store(member.circuit)) {
		name = member.circuit;
		part = member.name;
	}
	if (!has_store(name))
		return fail_none_saved(word);
	/* This needs no reading, so it also clears a store that is damaged. */
	if (!has_keys && part == name)
		return remove_store(name);
	if (param_store_read(name, &store))
		return fail(-EIO, "%s; drop all of it with `offletctl unsave %s`", failure(), name);
	if (has_keys)
		err = drop_keys(report_get(store, "params"), part, keys);
	else
		err = drop_member(report_get(store, "params"), part);
	if (err)
		return err;
	return replace_store(name, store);
}
