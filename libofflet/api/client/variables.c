// SPDX-License-Identifier: MIT
/* Reads values and parameters, and sets parameters. */
#include <locale.h>
#include <math.h>

#include "common/report/report.h"
#include "handle.h"

enum kind { VALUES, PARAMS };

const char *hyp_reading_name(long status)
{
	return reading_name((uint64_t)status);
}

int variable_type(uint32_t private_type)
{
	if (private_type == HYPLET_DOUBLE || private_type == HYPLET_THOUSANDTHS)
		return HYP_TYPE_DOUBLE;
	return private_type == HYPLET_READING ? HYP_TYPE_STATUS : HYP_TYPE_LONG;
}

union hyp_number variable_number(uint32_t private_type, uint64_t bits, bool is_missing)
{
	if (is_missing && variable_type(private_type) == HYP_TYPE_DOUBLE)
		return (union hyp_number){ .as_double = NAN };
	if (is_missing)
		return (union hyp_number){ .as_long = 0 };
	if (private_type == HYPLET_THOUSANDTHS)
		return (union hyp_number){ .as_double = (double)(int64_t)bits / 1000 };
	return (union hyp_number){ .as_long = (long)bits };
}

static const struct hyplet_variables *of_kind(const struct hyplet_view *view, enum kind kind)
{
	return kind == VALUES ? &view->values : &view->params;
}

static bool is_listed(const struct variable_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->at[i].name, name))
			return true;
	return false;
}

static void list_part(struct variable_list *list, const struct run_description *run, size_t part,
		      enum kind kind)
{
	const struct hyplet_variables *variables = of_kind(&run->parts[part].view, kind);

	for (size_t i = 0; i < variables->count; i++) {
		struct listed_variable next = { .part = part, .index = i };

		/* A reload has removed it. */
		if (kind == PARAMS && variables->at[i].is_null)
			continue;
		if (part == run->part)
			COPY_TEXT(next.name, variables->at[i].name);
		else
			snprintf(next.name, sizeof(next.name), "%.*s.%.*s", HYPLET_NAME_SIZE - 1,
				 run_short_name(run, part), HYPLET_NAME_SIZE - 1,
				 variables->at[i].name);
		if (!is_listed(list, next.name))
			list->at[list->count++] = next;
	}
}

/* A head comes last. Of its record it adds only the offlets' columns that no member shows. */
static int list_kind(struct variable_list *list, const struct run_description *run, enum kind kind)
{
	list->at = calloc((size_t)run->part_count * HYPLET_MAX_VARIABLES, sizeof(*list->at));
	if (!list->at)
		return fail_memory();
	for (size_t part = 1; run_is_circuit(run) && part < run->part_count; part++)
		list_part(list, run, part, kind);
	list_part(list, run, run->part, kind);
	return 0;
}

int variables_list(struct hyp_task *task)
{
	int err = list_kind(&task->values, task->run, VALUES);

	if (err)
		return err;
	return list_kind(&task->params, task->run, PARAMS);
}

static struct hyp_variable make_public(const struct listed_variable *listed,
				       const struct hyplet_view *view, enum kind kind)
{
	const struct hyplet_variable *variable = &of_kind(view, kind)->at[listed->index];

	return (struct hyp_variable){
		.name = listed->name,
		.type = variable_type(variable->type),
		.is_missing = variable->is_null != 0,
		.value = variable_number(variable->type, variable->bits, variable->is_null),
	};
}

static int read_directly(struct hyp_task *task, const struct listed_variable *listed, size_t count,
			 enum kind kind, struct hyp_variable *variables)
{
	struct hyplet_view view = {};

	for (size_t i = 0; i < count; i++) {
		if (i == 0 || listed[i].part != listed[i - 1].part) {
			int err = link_view(task, listed[i].part, &view);

			if (err)
				return err;
		}
		variables[i] = make_public(&listed[i], &view, kind);
	}
	return 0;
}

static int read_through_daemon(const struct hyp_task *task, const struct listed_variable *listed,
			       size_t count, enum kind kind, struct hyp_variable *variables)
{
	auto_bus sd_bus *bus = NULL;
	auto_free struct run_description *run = NULL;
	auto_close int lifeline = -1;
	int err =
		ask_description(&bus, hyp_task_name(task), task->run->started_ns, &run, &lifeline);

	if (err)
		return err;
	for (size_t i = 0; i < count; i++)
		variables[i] = make_public(&listed[i], &run->parts[listed[i].part].view, kind);
	return 0;
}

static int read_kind(struct hyp_task *task, enum kind kind, struct hyp_variable *variables,
		     size_t room)
{
	const struct variable_list *list = kind == VALUES ? &task->values : &task->params;
	size_t count = list->count < room ? list->count : room;
	int err = hyp_task_check(task);

	if (err)
		return err;
	if (handle_is_connected(task))
		err = read_directly(task, list->at, count, kind, variables);
	else if (count)
		err = read_through_daemon(task, list->at, count, kind, variables);
	if (err)
		return explain_by_end(task, err);
	return (int)list->count;
}

int hyp_task_values(struct hyp_task *task, struct hyp_variable *values, size_t room)
{
	return read_kind(task, VALUES, values, room);
}

int hyp_task_params(struct hyp_task *task, struct hyp_variable *params, size_t room)
{
	return read_kind(task, PARAMS, params, room);
}

/* The shortest form of a large whole number has zeros for its last digits, which a long would keep.
 */
static struct text exact_text(double number)
{
	struct text text;

	if (!(fabs(number) >= 1e15 && fabs(number) <= 0x1p63 && number == floor(number)))
		return text_double(number);
	snprintf(text.s, sizeof(text.s), "%.0f", number);
	return text;
}

/* By way of text, a number meets the same rules and the same messages as one typed to offletctl. */
static int stage(struct staged_set *staged, const struct hyp_variable *param)
{
	struct text value;

	if (!param->name)
		return fail(-EINVAL, "a parameter has no name; give each one its name");
	if (param->is_missing)
		return fail(-EINVAL, "parameter '%s' has no value; give it one, or leave it out",
			    param->name);
	if (param->type == HYP_TYPE_DOUBLE)
		value = exact_text(param->value.as_double);
	else if (param->type == HYP_TYPE_LONG)
		snprintf(value.s, sizeof(value.s), "%ld", param->value.as_long);
	else
		return fail(-EINVAL,
			    "parameter '%s' has the type %d; give HYP_TYPE_LONG or HYP_TYPE_DOUBLE",
			    param->name, param->type);
	return staged_set_add(staged, param->name, value.s);
}

/* The program's own locale may write a decimal comma. */
static int stage_all(struct staged_set *staged, const struct hyp_variable *params, size_t count)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), programs;
	int err = 0;

	if (!plain)
		return fail_memory();
	programs = uselocale(plain);
	for (size_t i = 0; !err && i < count; i++)
		err = stage(staged, &params[i]);
	uselocale(programs);
	freelocale(plain);
	return err;
}

int hyp_task_set(struct hyp_task *task, const struct hyp_variable *params, size_t count)
{
	struct staged_set staged = { .run = task->run };
	int err = handle_check_connected(task);

	if (!err)
		err = stage_all(&staged, params, count);
	if (err)
		return err;
	if (!handle_is_connected(task))
		return explain_by_end(task, ask_set(&staged));
	return explain_by_end(task, link_set(task, &staged.set));
}

int hyp_task_set_long(struct hyp_task *task, const char *name, long value)
{
	struct hyp_variable param = { .name = name, .type = HYP_TYPE_LONG, .value.as_long = value };

	return hyp_task_set(task, &param, 1);
}

int hyp_task_set_double(struct hyp_task *task, const char *name, double value)
{
	struct hyp_variable param = {
		.name = name,
		.type = HYP_TYPE_DOUBLE,
		.value.as_double = value,
	};

	return hyp_task_set(task, &param, 1);
}
