// SPDX-License-Identifier: MIT
#include "staged_set.h"

#include "common/util/member_key.h"
#include "common/util/params.h"
#include "common/util/text.h"

const char *run_short_name(const struct run_description *run, size_t part)
{
	const char *name = run->parts[part].name, *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

/* Fails only if @name is unknown and another is near it. params_stage() has the other refusals. */
static int check_spelling(const struct hyplet_variables *params, const char *name)
{
	struct suggestion nearest = { .typed = name };

	for (size_t i = 0; i < params->count && i < HYPLET_MAX_VARIABLES; i++) {
		if (params->at[i].is_null)
			continue;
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
	const struct hyplet_variables *params = &staged->run->parts[part].view.params;
	int err = check_spelling(params, name);

	if (err)
		return err;
	return params_stage(&staged->set.parts[part], params, staged->run->file, name, value);
}

int staged_set_add(struct staged_set *staged, const char *key, const char *value)
{
	const struct run_description *run = staged->run;
	const char *names[HYPLET_MAX_PARTS], *name;
	int part, err;

	if (!run_is_circuit(run))
		return add_to_part(staged, run->part, key, value);
	for (size_t i = 0; i < run->part_count; i++)
		names[i] = run_short_name(run, i);
	part = member_key_split(key, names, run->part_count, &name);
	if (part < 0)
		return part;
	err = add_to_part(staged, part, name, value);
	if (err)
		return fail(err, "%s: %s", names[part], failure());
	return 0;
}
