// SPDX-License-Identifier: MIT
#include "saved_params.h"

#include "common/report/param_store.h"
#include "common/util/params.h"
#include "common/util/quantities.h"
#include "output/terminal.h"

static struct declared *find_param(const struct checked *checked, const char *key)
{
	for (size_t part = 0; part < checked->task->part_count; part++) {
		const char *name = checked->task->parts[part]->config.name;
		struct hypfile *file = checked->files[part];

		for (size_t i = 0; file && i < file->count; i++) {
			struct declared *declared = &file->declared[i];

			if (declared->is.kind == HYP_KIND_PARAM &&
			    !strcmp(param_store_key(name, declared->is.name).s, key))
				return declared;
		}
	}
	return NULL;
}

static struct text number_text(const struct hyplet_variable *param, uint64_t bits)
{
	auto_json json_t *value = report_value(param->type, bits);

	return value_text(value);
}

/* Its failure is only a cause, for warn_of_misfit(). */
static int apply_entry(const struct checked *checked, const char *key, const json_t *entry)
{
	struct declared *declared = find_param(checked, key);
	const char *type = report_string(entry, "type");
	struct hyplet_variable param;
	uint64_t bits = report_integer(entry, "value");

	if (!declared)
		return fail(-ENOENT, "the task no longer has that parameter");
	param = hypfile_variable(declared);
	if (declared->is_wired)
		return fail(-EINVAL, "a wire now feeds that parameter");
	if (strcmp(type, type_names[param.type]) != 0)
		return fail(-EINVAL, "it is a %s, and the parameter is now a %s", type,
			    type_names[param.type]);
	if (param.type == HYPLET_DOUBLE)
		bits = double_to_bits(report_number(entry, "value"));
	if (params_check_range(&param, bits))
		return fail(-ERANGE, "the parameter's range is now %s to %s",
			    number_text(&param, param.least).s, number_text(&param, param.most).s);
	/* Whoever has just edited the file must be able to see why that changed nothing. */
	if (bits != declared->bits)
		fprintf(stderr, "offletctl: using the saved %s=%s in place of %s\n",
			text_plain(key).s, number_text(&param, bits).s,
			number_text(&param, declared->bits).s);
	declared->bits = bits;
	return 0;
}

static void warn_of_misfit(const char *task, const char *key, const json_t *entry)
{
	show_warning("the saved %s=%s is not used, since %s; drop it with `offletctl unsave %s %s`",
		     key, value_text(report_get(entry, "value")).s, failure(), task, key);
}

void saved_params_apply(struct checked *checked)
{
	const char *name = checked->task->config.name, *key;
	auto_json json_t *store = NULL;
	char origin[HYPLET_TEXT_SIZE];
	json_t *entry;

	if (param_store_read(name, &store))
		show_warning("%s, so no saved value is used; drop it with `offletctl unsave %s`",
			     failure(), name);
	if (!store)
		return;
	taskfile_origin(checked->task->source, origin);
	if (strcmp(origin, report_string(store, "origin")) != 0) {
		show_warning(
			"the values that are saved for %s are not used, since they belong to the file %s; if that has gone, drop them with `offletctl unsave %s`",
			name, report_string(store, "origin"), name);
		return;
	}
	json_object_foreach(report_get(store, "params"), key, entry)
		if (apply_entry(checked, key, entry))
			warn_of_misfit(name, key, entry);
}
