// SPDX-License-Identifier: MIT
/* Reads what HYP_BUDGET() and HYP_RANGE() leave among a hyplet's declarations. */
#include "hypfile.h"

#include <math.h>

#include "common/util/params.h"
#include "common/util/quantities.h"
#include "common/util/text.h"

static int add_budget(struct hypfile *file, const struct hyp_declaration *is)
{
	double ns = is->initial_double;

	if (file->budget_ns)
		return fail(-ENOTUNIQ,
			    "%s declares two budgets; keep HYP_BUDGET() in only one source file",
			    file->path);
	if (isnan(ns) || ns < 1 || ns > HYPLET_MAX_BUDGET_NS)
		return fail(
			-ERANGE,
			"%s declares a budget of %s ns; give HYP_BUDGET() from 1 to %llu nanoseconds",
			file->path, text_double(ns).s, HYPLET_MAX_BUDGET_NS);
	file->budget_ns = (uint64_t)ceil(ns);
	return 0;
}

static const struct hyp_declaration *find_end(const struct hypfile_limits *limits,
					      enum hyp_kind kind, const char *name)
{
	for (size_t i = 0; i < limits->count; i++)
		if (limits->ends[i].kind == kind && !strcmp(limits->ends[i].name, name))
			return &limits->ends[i];
	return NULL;
}

int hypfile_add_limit(struct hypfile *file, struct hypfile_limits *limits,
		      const struct hyp_declaration *is)
{
	if (is->kind == HYP_KIND_BUDGET)
		return add_budget(file, is);
	if (find_end(limits, is->kind, is->name))
		return fail(-ENOTUNIQ, "%s declares two ranges for '%s'; keep one HYP_RANGE()",
			    file->path, is->name);
	if (limits->count == ARRAY_SIZE(limits->ends))
		return fail(-E2BIG, "%s declares too many ranges; keep to one for each parameter",
			    file->path);
	limits->ends[limits->count++] = *is;
	return 0;
}

/* One end of a long's range. An end that was written as a double is rounded inwards. */
static int64_t long_end(const struct hyp_declaration *end)
{
	double real = end->initial_double;

	if (!end->is_double)
		return end->initial_long;
	if (real >= 0x1p63)
		return INT64_MAX;
	if (real <= -0x1p63)
		return INT64_MIN;
	return (int64_t)(end->kind == HYP_KIND_LEAST ? ceil(real) : floor(real));
}

/* Returns whether any number of the parameter's type is in the range. */
static bool set_range(struct declared *param, const struct hyp_declaration *least,
		      const struct hyp_declaration *most)
{
	if (!islessequal(least->initial_double, most->initial_double))
		return false;
	param->has_range = true;
	if (param->is.is_double) {
		param->least = double_to_bits(least->initial_double);
		param->most = double_to_bits(most->initial_double);
		return true;
	}
	param->least = long_end(least);
	param->most = long_end(most);
	return (int64_t)param->least <= (int64_t)param->most;
}

static int apply_range(struct hypfile *file, const struct hypfile_limits *limits, const char *name)
{
	const struct hyp_declaration *least = find_end(limits, HYP_KIND_LEAST, name);
	const struct hyp_declaration *most = find_end(limits, HYP_KIND_MOST, name);
	struct hyplet_variable variable;
	struct declared *param;

	if (!least || !most)
		return fail(-ENOEXEC, "%s is damaged; build it again", file->path);
	if (hypfile_find_param(file, name, &param) || strcmp(param->is.name, name) != 0)
		return fail(
			-ENOENT,
			"%s declares a range for '%s', which is not a parameter; give HYP_RANGE() the name of a HYP_PARAM()",
			file->path, name);
	if (!set_range(param, least, most))
		return fail(
			-ERANGE,
			"%s declares an empty range for '%s'; give HYP_RANGE() the least number and then the most",
			file->path, name);
	variable = hypfile_variable(param);
	if (params_check_range(&variable, param->bits))
		return fail(
			-ERANGE,
			"%s starts '%s' outside its own range; change the initial value in HYP_PARAM(), or widen HYP_RANGE()",
			file->path, name);
	return 0;
}

int hypfile_apply_ranges(struct hypfile *file, const struct hypfile_limits *limits)
{
	for (size_t i = 0; i < limits->count; i++) {
		int err = apply_range(file, limits, limits->ends[i].name);

		if (err)
			return err;
	}
	return 0;
}
