// SPDX-License-Identifier: MIT
#include "param_store.h"

#include <glob.h>

/* Several times what the largest circuit could save */
#define LARGEST_STORE (1 << 20)

struct text param_store_path(const char *task)
{
	struct text path;

	snprintf(path.s, sizeof(path.s), PARAM_STORE_DIRECTORY "/%s" PARAM_STORE_ENDING, task);
	return path;
}

/* Tools such as jq write 3.0 as 3, so the number alone wouldn't tell the type. */
static bool is_entry(const json_t *entry)
{
	const char *type = report_string(entry, "type");

	if (!strcmp(type, type_names[HYPLET_LONG]))
		return json_is_integer(report_get(entry, "value"));
	return !strcmp(type, type_names[HYPLET_DOUBLE]) &&
	       json_is_number(report_get(entry, "value"));
}

static int check_store(const json_t *store, const char *path)
{
	json_int_t version = report_integer(store, "version");
	const char *key;
	json_t *entry;

	if (version > PARAM_STORE_VERSION)
		return fail(-EIO, "%s has version %lld, which only a later offlet reads", path,
			    version);
	if (version < 1 || !*report_string(store, "origin") ||
	    !json_is_object(report_get(store, "params")))
		return fail(-EIO, "%s is damaged: it needs a version, an origin and params", path);
	json_object_foreach(report_get(store, "params"), key, entry)
		if (!is_entry(entry))
			return fail(-EIO, "%s is damaged: '%s' is neither a long nor a double",
				    path, key);
	return 0;
}

int param_store_read(const char *task, json_t **ret)
{
	struct text path = param_store_path(task);
	auto_json json_t *store = NULL;
	auto_free char *bytes = NULL;
	json_error_t error;
	size_t size;
	int err = read_file(path.s, LARGEST_STORE, &bytes, &size);

	*ret = NULL;
	if (err == -ENOENT)
		return 0;
	if (err)
		return -EIO;
	store = json_loadb(bytes, size, JSON_REJECT_DUPLICATES, &error);
	if (!store)
		return fail(-EIO, "%s is damaged at line %d: %s", path.s, error.line, error.text);
	err = check_store(store, path.s);
	if (err)
		return err;
	*ret = take(store);
	return 0;
}

struct text param_store_key(const char *name, const char *param)
{
	const char *colon = strchr(name, ':');
	struct text key;

	if (colon)
		snprintf(key.s, sizeof(key.s), "%s.%s", colon + 1, param);
	else
		COPY_TEXT(key.s, param);
	return key;
}

/* The numbers whose keys start with @prefix, under what is left of those keys */
static json_t *values_under(const json_t *store, const char *prefix)
{
	json_t *values = json_object(), *entry;
	const char *key;

	json_object_foreach(report_get(store, "params"), key, entry)
		if (!strncmp(key, prefix, strlen(prefix)))
			json_object_set(values, key + strlen(prefix), report_get(entry, "value"));
	return values;
}

json_t *param_store_values(const json_t *store)
{
	return values_under(store, "");
}

static void add_own_values(json_t *report, const json_t *store)
{
	struct text prefix = param_store_key(report_string(report, "name"), "");

	json_object_set_new(report, "saved_params", values_under(store, prefix.s));
}

void param_store_add_to_report(json_t *report)
{
	const char *name = report_string(report, "name");
	auto_json json_t *store = NULL;
	struct text whole;
	json_t *member;
	size_t index;

	snprintf(whole.s, sizeof(whole.s), "%.*s", (int)strcspn(name, ":"), name);
	/* A damaged store gives the task no values. param_store_list() tells of the damage. */
	if (param_store_read(whole.s, &store) ||
	    !json_equal(report_get(store, "origin"), report_get(report, "origin")))
		return;
	add_own_values(report, store);
	json_array_foreach(report_get(report, "tasks"), index, member)
		add_own_values(member, store);
}

static json_t *describe_store(const char *path)
{
	const char *file = strrchr(path, '/') + 1;
	auto_json json_t *store = NULL;
	struct text task;
	int err;

	snprintf(task.s, sizeof(task.s), "%.*s", (int)(strlen(file) - strlen(PARAM_STORE_ENDING)),
		 file);
	err = param_store_read(task.s, &store);
	return json_pack("{so sO? so so}", "task", report_text(task.s, SIZE_MAX), "origin",
			 report_get(store, "origin"), "params", param_store_values(store), "error",
			 report_text_or_null(err ? failure() : "", SIZE_MAX));
}

json_t *param_store_list(void)
{
	glob_t files cleanup(globfree) = {};
	json_t *list = json_array();

	/* A task's name may start with a dot. */
	if (glob(PARAM_STORE_DIRECTORY "/*" PARAM_STORE_ENDING, GLOB_PERIOD, NULL, &files))
		return list;
	for (size_t i = 0; i < files.gl_pathc; i++)
		json_array_append_new(list, describe_store(files.gl_pathv[i]));
	return list;
}
