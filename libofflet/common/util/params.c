// SPDX-License-Identifier: MIT
#include "params.h"

#include <float.h>

#include "text.h"
#include "quantities.h"

static struct text number_text(const struct hyplet_variable *param, uint64_t bits)
{
	struct text text;

	if (param->type == HYPLET_DOUBLE)
		return text_double(bits_to_double(bits));
	snprintf(text.s, sizeof(text.s), "%jd", (intmax_t)bits);
	return text;
}

static bool is_in_range(const struct hyplet_variable *param, uint64_t bits)
{
	if (param->type == HYPLET_DOUBLE)
		return bits_to_double(bits) >= bits_to_double(param->least) &&
		       bits_to_double(bits) <= bits_to_double(param->most);
	return (int64_t)bits >= (int64_t)param->least && (int64_t)bits <= (int64_t)param->most;
}

/* Whether the range has no upper end, as far as the parameter's type goes */
static bool is_open_above(const struct hyplet_variable *param)
{
	if (param->type == HYPLET_DOUBLE)
		return bits_to_double(param->most) >= DBL_MAX;
	return param->most == INT64_MAX;
}

static int check_range(const struct hyplet_variable *param, const char *name, uint64_t bits)
{
	if (!param->has_range || is_in_range(param, bits))
		return 0;
	if (is_open_above(param))
		return fail(-EINVAL, "%s is out of range for parameter '%.*s'; give %s or more",
			    number_text(param, bits).s, HYPLET_NAME_SIZE - 1, name,
			    number_text(param, param->least).s);
	return fail(-EINVAL, "%s is out of range for parameter '%.*s'; give a number from %s to %s",
		    number_text(param, bits).s, HYPLET_NAME_SIZE - 1, name,
		    number_text(param, param->least).s, number_text(param, param->most).s);
}

int params_check_range(const struct hyplet_variable *param, uint64_t bits)
{
	return check_range(param, param->name, bits);
}

static int refuse_wired(const struct hyplet_variable *param, const char *name, const char *file)
{
	return fail(
		-EINVAL,
		"parameter '%s' is wired to %.*s at %s:%u:%u, so it can't be set; set what feeds it, or put a number in place of the wire",
		name, HYPLET_NAME_SIZE - 1, param->wired_to, file, param->wired_at.line,
		param->wired_at.column);
}

static int parse_value(const struct hyplet_variable *param, const char *name, const char *value,
		       uint64_t *bits)
{
	bool is_double = param->type == HYPLET_DOUBLE;

	if (parse_word(value, is_double, bits))
		return fail(-EINVAL, "parameter '%s' is a %s: %s", name,
			    is_double ? "double" : "long", failure());
	return check_range(param, name, *bits);
}

int params_stage(struct hyplet_set *set, const struct hyplet_variables *params, const char *file,
		 const char *name, const char *value)
{
	struct text known = {};
	uint64_t bits;

	for (size_t i = 0; i < params->count && i < HYPLET_MAX_VARIABLES; i++) {
		char own[HYPLET_WORD_SIZE];

		/* A reload has removed it. */
		if (params->at[i].is_null)
			continue;
		/* The list may come from another process, so a name may lack its terminator. */
		snprintf(own, sizeof(own), "%.*s", HYPLET_WORD_SIZE - 1, params->at[i].name);
		text_list_add(&known, own);
		if (strcmp(own, name) != 0)
			continue;
		if (set->mask >> i & 1)
			return fail(-EINVAL, "parameter '%s' is given twice; keep one", name);
		if (*params->at[i].wired_to)
			return refuse_wired(&params->at[i], name, file);
		if (parse_value(&params->at[i], name, value, &bits))
			return -EINVAL;
		set->bits[i] = bits;
		set->mask |= 1U << i;
		return 0;
	}
	return fail(-EINVAL, "unknown parameter '%s'; the task has %s", name,
		    *known.s ? known.s : "none");
}
