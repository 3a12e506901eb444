// SPDX-License-Identifier: MIT
#include "requirement.h"

#include "common/report/counters.h"
#include "common/util/quantities.h"

#define COMPARISON_SIGNS "<>=!"

static const char *const lateness_keys[] = {
	"min", "mean", "stddev", "p50", "p99", "p999", "max", "sum", "samples", NULL,
};
static const char *const call_keys[] = { "min", "mean", "p99", "max", "sum", "samples", NULL };

/* Each figure goes by its place in the JSON, and by what the text calls it. */
static const struct {
	const char *prefix, *object, *const *keys;
} groups[] = {
	{ "", "lateness_ns", lateness_keys },
	{ "lateness.", "lateness_ns", lateness_keys },
	{ "lateness_ns.", "lateness_ns", lateness_keys },
	{ "calls.", "call_ns", call_keys },
	{ "call_ns.", "call_ns", call_keys },
};

/* Gives the names of all figures in turn, as @index counts up, and false after the last. */
static bool list_figure(size_t index, struct text *name, struct figure *figure)
{
	if (index < report_counter_count) {
		COPY_TEXT(name->s, report_counters[index].name);
		COPY_TEXT(figure->path, report_counters[index].name);
		figure->is_time = report_counters[index].unit == COUNTER_NANOSECONDS;
		return true;
	}
	index -= report_counter_count;
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		for (const char *const *key = groups[i].keys; *key; key++) {
			if (index--)
				continue;
			snprintf(name->s, sizeof(name->s), "%s%s", groups[i].prefix, *key);
			snprintf(figure->path, sizeof(figure->path), "%s.%s", groups[i].object,
				 *key);
			figure->is_time = strcmp(*key, "samples") != 0;
			return true;
		}
	}
	return false;
}

static bool find_figure(const char *typed, struct figure *figure)
{
	struct text name;

	/* That is how the text writes it. */
	if (!strcmp(typed, "p99.9"))
		typed = "p999";
	for (size_t i = 0; list_figure(i, &name, figure); i++)
		if (!strcmp(name.s, typed))
			return true;
	return false;
}

struct text figure_suggest(const char *typed)
{
	struct suggestion nearest = { .typed = typed };
	struct text name, best = {};
	struct figure figure;

	for (size_t i = 0; list_figure(i, &name, &figure); i++) {
		suggest(&nearest, name.s);
		/* The next name overwrites this one. */
		if (nearest.best == name.s) {
			best = name;
			nearest.best = best.s;
		}
	}
	return best;
}

static int refuse_figure(const char *name)
{
	struct text nearest = figure_suggest(name);
	int task_length = (int)strcspn(name, ".:");

	if (*nearest.s)
		return fail(-EINVAL, "'%s' is no figure; did you mean '%s'?", name, nearest.s);
	if (name[task_length])
		nearest = figure_suggest(name + task_length + 1);
	if (*nearest.s)
		return fail(-EINVAL, "'%s' is no figure; did you mean '%.*s.%s'?", name,
			    task_length, name, nearest.s);
	return fail(
		-EINVAL,
		"'%s' is no figure; name one of lateness (min, mean, stddev, p50, p99, p999, max), of calls (calls.p99, calls.max), or a counter such as missed",
		name);
}

/* A task's name may have dots, and so may a figure's. The longest figure wins. */
static int read_subject(struct requirement *requirement, const char *name)
{
	if (find_figure(name, &requirement->figure))
		return 0;
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		if (dot == name || !find_figure(dot + 1, &requirement->figure))
			continue;
		snprintf(requirement->task, sizeof(requirement->task), "%.*s", (int)(dot - name),
			 name);
		return 0;
	}
	return refuse_figure(name);
}

static int read_comparison(struct requirement *requirement, const char *signs)
{
	static const struct {
		const char *signs;
		unsigned int allowed;
	} comparisons[] = {
		{ "<", FIGURE_IS_LESS },    { "<=", FIGURE_IS_LESS | FIGURE_IS_EQUAL },
		{ ">", FIGURE_IS_GREATER }, { ">=", FIGURE_IS_GREATER | FIGURE_IS_EQUAL },
		{ "==", FIGURE_IS_EQUAL },  { "!=", FIGURE_IS_LESS | FIGURE_IS_GREATER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++) {
		if (!strcmp(comparisons[i].signs, signs)) {
			requirement->allowed = comparisons[i].allowed;
			return 0;
		}
	}
	return fail(-EINVAL, "'%s' is no comparison; use <, <=, >, >=, == or !=", signs);
}

static int read_limit(struct requirement *requirement, const char *text)
{
	int64_t count;

	if (strpbrk(text, COMPARISON_SIGNS))
		return fail(-EINVAL, "it has several comparisons; give each its own --require");
	if (requirement->figure.is_time)
		return parse_duration(text, &requirement->limit);
	if (parse_integer(text, &count) || count < 0)
		return fail(-EINVAL, "'%s' is not a count; give a whole number, with no unit",
			    text);
	requirement->limit = count;
	return 0;
}

static struct text trimmed(const char *start, size_t length)
{
	struct text text;

	for (; length && *start == ' '; length--)
		start++;
	while (length && start[length - 1] == ' ')
		length--;
	snprintf(text.s, sizeof(text.s), "%.*s", (int)length, start);
	return text;
}

static int read_requirement(struct requirement *requirement, const char *typed)
{
	const char *signs = typed + strcspn(typed, COMPARISON_SIGNS);
	const char *rest = signs + strspn(signs, COMPARISON_SIGNS);
	struct text name = trimmed(typed, signs - typed), limit = trimmed(rest, strlen(rest));
	int err;

	/* Without quotes, the shell takes < or > for a redirection, and only the name gets here. */
	if (!*name.s || !*limit.s)
		return fail(
			-EINVAL,
			"it needs a figure, a comparison and a limit; write it in quotes, like 'p999<10us'");
	*requirement = (struct requirement){ .typed = typed };
	err = read_subject(requirement, name.s);
	if (!err)
		err = read_comparison(requirement, trimmed(signs, rest - signs).s);
	if (!err)
		err = read_limit(requirement, limit.s);
	return err;
}

int requirements_add(struct requirements *list, const char *typed)
{
	struct requirement requirement, *longer;

	if (read_requirement(&requirement, typed))
		return fail(-EINVAL, "in '%s', %s", typed, failure());
	longer = reallocarray(list->at, list->count + 1, sizeof(*longer));
	if (!longer)
		return fail_memory();
	list->at = longer;
	list->at[list->count++] = requirement;
	return 0;
}
