// SPDX-License-Identifier: MIT
#include "param_notes.h"

static const char *written_for(const struct taskfile *part, struct hypfile *file,
			       const struct declared *param)
{
	for (size_t i = 0; i < part->param_count; i++) {
		struct declared *found;

		if (!hypfile_find_param(file, part->params[i].name, &found) && found == param)
			return part->params[i].value;
	}
	return "";
}

json_t *param_notes(const struct checked *checked)
{
	json_t *notes = json_object();

	for (size_t part = 0; part < checked->task->part_count; part++) {
		const struct taskfile *task = checked->task->parts[part];
		struct hypfile *file = checked->files[part];

		for (size_t i = 0; file && i < file->count; i++) {
			const struct declared *param = &file->declared[i];

			if (param->is.kind != HYP_KIND_PARAM || param->is_wired)
				continue;
			json_object_set_new(
				notes, param_store_key(task->config.name, param->is.name).s,
				json_pack("{ss sI}", "written", written_for(task, file, param),
					  "start", (json_int_t)param->bits));
		}
	}
	return notes;
}

bool param_is_to_change(const json_t *earlier, const json_t *fresh, const char *key, uint64_t bits)
{
	const json_t *before = json_object_get(earlier, key), *now = json_object_get(fresh, key);
	uint64_t started_with = report_integer(before, "start");

	if (!before || !now)
		return false;
	if (strcmp(report_string(before, "written"), report_string(now, "written")) != 0)
		return true;
	/* One that nobody has set follows the hyplet's own new number. */
	return bits == started_with && bits != (uint64_t)report_integer(now, "start");
}
