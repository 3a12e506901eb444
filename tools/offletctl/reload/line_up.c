// SPDX-License-Identifier: MIT
#include "line_up.h"

#include "engine/setup.h"
#include "output/terminal.h"
#include "param_notes.h"

static printf_like(2, 3) void warn(const struct line_up *given, const char *format, ...)
{
	struct text text;
	va_list args;

	va_start(args, format);
	vsnprintf(text.s, sizeof(text.s), format, args);
	va_end(args);
	json_array_append_new(given->warnings, json_string(text_plain(text.s).s));
}

static struct text number_text(const struct hyplet_variable *variable, uint64_t bits)
{
	auto_json json_t *value = report_value(variable->type, bits);

	return value_text(value);
}

static const struct hyplet_variable *find_named(const struct hyplet_variables *list,
						const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!list->at[i].is_null && !strcmp(list->at[i].name, name))
			return &list->at[i];
	return NULL;
}

static size_t find_place(const struct hyplet_variables *list, const struct hyplet_variable *wanted)
{
	size_t place = 0;

	while (place < list->count && (list->at[place].type != wanted->type ||
				       strcmp(list->at[place].name, wanted->name) != 0))
		place++;
	return place;
}

/* Each of @fresh takes the place with its name and type, or a new one. The rest are *@gone. */
static int fill_places(const struct hyplet_variables *running, const struct hyplet_variables *fresh,
		       const uint64_t *leftovers, struct hyplet_variables *list, __u32 *gone)
{
	*list = *running;
	*gone = (uint32_t)((1ULL << running->count) - 1);
	for (size_t i = 0; i < running->count; i++)
		list->at[i].bits = (uintptr_t)&leftovers[i];
	for (size_t i = 0; i < fresh->count; i++) {
		size_t place = find_place(list, &fresh->at[i]);

		if (place == HYPLET_MAX_VARIABLES)
			return fail(
				-E2BIG,
				"there is no place for '%s', since a run has %d each of values and parameters, and counts those that reloads have removed; restart the task",
				fresh->at[i].name, HYPLET_MAX_VARIABLES);
		list->count += place == list->count;
		list->at[place] = fresh->at[i];
		*gone &= ~(1U << place);
	}
	return 0;
}

static int line_up_values(const struct line_up *given, const struct loaded *hyplet,
			  struct hyplet_replacement *replacement)
{
	const struct hyplet_variables *running = &given->running->values;
	struct hyplet_variables *values = &replacement->seal.values;
	int err = fill_places(running, &hyplet->values, hyplet->leftovers, values,
			      &replacement->gone_values);

	for (size_t i = 0; !err && i < values->count; i++) {
		const char *name = values->at[i].name;
		bool is_gone = replacement->gone_values >> i & 1;

		if (is_gone && find_named(&hyplet->values, name))
			return fail(
				-EINVAL,
				"the value '%s' has changed its type, which the task's rows can't; give it a new name, or restart the task",
				name);
		if (is_gone && !running->at[i].is_null)
			warn(given,
			     "the value '%s' is gone, and is null until the task is restarted",
			     param_store_key(given->task->config.name, name).s);
		else if (i >= running->count)
			warn(given,
			     "the new value '%s' is in `status`, but in no row or trace until the task is restarted",
			     param_store_key(given->task->config.name, name).s);
	}
	return err;
}

static bool is_kept(const struct line_up *given, const struct hyplet_variables *params,
		    size_t place)
{
	const struct hyplet_variable *running = &given->running->params.at[place];
	const struct hyplet_variable *param = &params->at[place];
	struct hyplet_set kept = { .mask = 1U << place };
	struct text key = param_store_key(given->task->config.name, param->name);

	if (running->is_null)
		return false;
	if (*running->wired_to)
		return true;
	if (param_is_to_change(given->earlier_notes, given->fresh_notes, key.s, running->bits))
		return false;
	kept.bits[place] = running->bits;
	if (params_allow(params, &kept))
		return true;
	warn(given, "%s=%s is outside the parameter's new range, so it starts again from %s", key.s,
	     number_text(param, running->bits).s,
	     number_text(param, *(const uint64_t *)param->bits).s);
	return false;
}

static int note_lost_param(const struct line_up *given, const struct loaded *hyplet,
			   const struct hyplet_variable *lost)
{
	const struct hyplet_variable *retyped = find_named(&hyplet->params, lost->name);

	if (*lost->wired_to)
		return fail(
			-EINVAL,
			"the parameter '%s' is wired, and has changed its name or its type; change it back, or restart the task",
			lost->name);
	if (retyped && !lost->is_null)
		warn(given, "the parameter '%s' is now a %s, so it starts again from %s",
		     param_store_key(given->task->config.name, lost->name).s,
		     type_names[retyped->type],
		     number_text(retyped, *(const uint64_t *)retyped->bits).s);
	return 0;
}

static int line_up_params(const struct line_up *given, const struct loaded *hyplet,
			  struct hyplet_replacement *replacement)
{
	const struct hyplet_variables *running = &given->running->params;
	struct hyplet_variables *params = &replacement->seal.params;
	int err = fill_places(running, &hyplet->params,
			      (const uint64_t *)hyplet->leftovers + HYPLET_MAX_VARIABLES, params,
			      &replacement->gone_params);

	for (size_t i = 0; !err && i < running->count; i++) {
		if (replacement->gone_params >> i & 1)
			err = note_lost_param(given, hyplet, &running->at[i]);
		else if (is_kept(given, params, i))
			replacement->kept_params |= 1U << i;
	}
	return err;
}

/* The queue holds rows of the running columns, and a sender may be adding more. */
static int line_up_columns(const struct line_up *given, const struct loaded *hyplet,
			   struct hyplet_replacement *replacement)
{
	const struct hyplet_columns *running = &given->running->feed.columns;
	size_t found = 0;

	for (size_t i = 0; i < running->count; i++) {
		for (size_t fresh = 0; fresh < hyplet->columns.count; fresh++) {
			const struct hyplet_column *column = &hyplet->columns.at[fresh];

			if (column->type != running->at[i].type ||
			    strcasecmp(column->name, running->at[i].name) != 0)
				continue;
			replacement->column_addresses[i] = hyplet->column_addresses[fresh];
			found++;
		}
	}
	if (found == running->count && found == hyplet->columns.count)
		return 0;
	return fail(-EINVAL,
		    "its HYP_FEED() columns are not those of the task's queue; restart the task");
}

int line_up(const struct line_up *given, const struct loaded *hyplet,
	    struct hyplet_replacement *replacement)
{
	int err;

	*replacement = (struct hyplet_replacement){
		.part = given->running->config.circuit.part,
		.flags = given->file->task_flags,
		.budget_ns = given->task->config.budget_ns,
		.grace_ns = given->task->config.grace_ns,
		.seal.entry = (uintptr_t)hyplet->function,
		.seal.digest = hyplet->digest,
	};
	err = line_up_values(given, hyplet, replacement);
	if (!err)
		err = line_up_params(given, hyplet, replacement);
	if (!err)
		err = line_up_columns(given, hyplet, replacement);
	return err;
}
