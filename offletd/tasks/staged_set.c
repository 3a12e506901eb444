// SPDX-License-Identifier: MIT
#include "staged_set.h"

#include "common/util/member_key.h"
#include "common/util/params.h"

int staged_set_begin(struct staged_set *staged, struct task *task)
{
	static struct hyplet_status status;
	struct task *parts[HYPLET_MAX_PARTS];
	int count = task_parts(task, parts);

	if (count < 0)
		return count;
	staged->task = task;
	staged->part_count = count;
	memset(&staged->set, 0, sizeof(staged->set));
	for (int part = 0; part < count; part++) {
		int err = task_status(parts[part], &status);

		if (err)
			return err;
		COPY_TEXT(staged->file, status.config.origin);
		staged->names[part] = task_short_name(parts[part]);
		staged->params[part] = status.params;
		/* A thread task's status comes from another process, so trust nothing in it. */
		for (size_t i = 0; i < HYPLET_MAX_VARIABLES; i++)
			staged->params[part].at[i].name[HYPLET_WORD_SIZE - 1] = '\0';
	}
	/* A module of an unknown version shows no parameters, so the names would get the blame. */
	return task_check_settable(task);
}

/* Fails only if @name is unknown and another is near it. params_stage() has the other refusals. */
static int check_spelling(const struct hyplet_variables *params, const char *name)
{
	struct suggestion nearest = { .typed = name };

	for (size_t i = 0; i < params->count && i < HYPLET_MAX_VARIABLES; i++) {
		if (!strcmp(params->at[i].name, name))
			return 0;
		suggest(&nearest, params->at[i].name);
	}
	if (!nearest.best)
		return 0;
	return fail(-EINVAL, "unknown parameter '%s'; did you mean '%s'?", name, nearest.best);
}

static int add_to_part(struct staged_set *staged, size_t part, const char *name, const char *value)
{
	int err = check_spelling(&staged->params[part], name);

	if (err)
		return err;
	return params_stage(&staged->set.parts[part], &staged->params[part], staged->file, name,
			    value);
}

int staged_set_add(struct staged_set *staged, const char *key, const char *value)
{
	const char *name;
	int part, err;

	if (!task_is_head(staged->task))
		return add_to_part(staged, staged->task->part, key, value);
	part = member_key_split(key, staged->names, staged->part_count, &name);
	if (part < 0)
		return part;
	err = add_to_part(staged, part, name, value);
	if (err)
		return fail(err, "%s: %s", staged->names[part], failure());
	return 0;
}

int staged_set_apply(const struct staged_set *staged)
{
	return task_set(staged->task, &staged->set);
}
