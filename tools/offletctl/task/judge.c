// SPDX-License-Identifier: MIT
#include "judge.h"

#include "output/terminal.h"

/* A member also goes by its short name. */
static bool is_about(const struct requirement *requirement, const char *name)
{
	const char *colon = strchr(name, ':');

	return !strcmp(requirement->task, name) || (colon && !strcmp(requirement->task, colon + 1));
}

/* What looks like a member may be a misspelt figure, as in call.max. */
static int refuse_task(const struct requirement *requirement, const struct text *names)
{
	struct text typed, figure;

	snprintf(typed.s, sizeof(typed.s), "%.*s", (int)strcspn(requirement->typed, "<>=! "),
		 requirement->typed);
	figure = figure_suggest(typed.s);
	if (strchr(figure.s, '.'))
		return fail(
			-EINVAL,
			"--require: in '%s', '%s' is no task or member; did you mean '%s', or one of %s?",
			requirement->typed, requirement->task, figure.s, names->s);
	return fail(-EINVAL, "--require: in '%s', '%s' is no task or member; name one of %s",
		    requirement->typed, requirement->task, names->s);
}

static bool is_of_calls(const struct requirement *requirement)
{
	return !strncmp(requirement->figure.path, "call_ns.", strlen("call_ns."));
}

static int check_one_beforehand(const struct requirement *requirement, const struct taskfile *task)
{
	bool is_known = false, has_hyplet = false;
	bool is_of_all = !*requirement->task || is_about(requirement, task->config.name);
	struct text names = {};

	for (size_t part = 0; part < task->part_count; part++) {
		const struct hyplet_config *config = &task->parts[part]->config;

		text_list_add(&names, config->name);
		if (!is_of_all && !is_about(requirement, config->name))
			continue;
		is_known = true;
		has_hyplet |= config->flags & HYPLET_TASK_HAS_HYPLET;
	}
	if (!is_known)
		return refuse_task(requirement, &names);
	if (is_of_calls(requirement) && !has_hyplet)
		return fail(-EINVAL,
			    "--require: in '%s', %s has no hyplet, and so makes no calls; drop it",
			    requirement->typed, is_of_all ? task->config.name : requirement->task);
	return 0;
}

int judge_beforehand(const struct requirements *list, const struct taskfile *task,
		     bool is_simulated)
{
	for (size_t i = 0; i < list->count; i++) {
		int err = check_one_beforehand(&list->at[i], task);

		if (err)
			return err;
		if (is_simulated && list->at[i].figure.is_time)
			return fail(
				-EINVAL,
				"--require: '%s' is about timing, which a simulation doesn't measure; require a counter, or use a held core or a thread",
				list->at[i].typed);
	}
	return 0;
}

/* A report gives 0 for a time with no samples, which would pass for a very good one. */
static bool has_samples(const struct requirement *requirement, const json_t *report)
{
	const char *path = requirement->figure.path;

	if (is_of_calls(requirement))
		return report_integer(report, "call_ns.samples");
	if (!strcmp(path, "max_extra_lateness_ns"))
		return report_integer(report, "extra_calls") ||
		       report_integer(report, "timed_edges");
	if (!strcmp(path, "max_gap_ns"))
		return report_integer(report, "max_gap_ns");
	return report_integer(report, "lateness_ns.samples");
}

/* Returns why the figure can't be judged, or NULL with its @value. */
static const char *measure(const struct requirement *requirement, const json_t *report,
			   long double *value)
{
	const struct figure *figure = &requirement->figure;
	const json_t *number = report_get(report, figure->path);
	bool has_no_call = is_of_calls(requirement) && json_is_null(report_get(report, "call_ns"));

	if (!json_is_number(number) && !has_no_call)
		return "is not in the report";
	if (figure->is_time && report_is_simulated(report))
		return "is not measured in a simulation";
	if (figure->is_time && !has_samples(requirement, report))
		return "has no samples";
	*value = json_number_value(number);
	if (json_is_integer(number))
		*value = json_integer_value(number);
	return NULL;
}

static bool is_allowed(const struct requirement *requirement, long double value)
{
	if (value < requirement->limit)
		return requirement->allowed & FIGURE_IS_LESS;
	if (value > requirement->limit)
		return requirement->allowed & FIGURE_IS_GREATER;
	return requirement->allowed & FIGURE_IS_EQUAL;
}

/* A time is also given in full, since three digits can make a miss look like the limit itself. */
static struct text measured_text(const struct figure *figure, long double value)
{
	struct text text;

	if (figure->is_time)
		snprintf(text.s, sizeof(text.s), "is %.32s (%.15Lg ns)",
			 text_duration((double)value).s, value);
	else
		snprintf(text.s, sizeof(text.s), "is %.0Lf", value);
	return text;
}

static bool meets(const struct requirement *requirement, const json_t *report)
{
	const char *file = report_string(report, "file");
	long double value = 0;
	const char *lack = measure(requirement, report, &value);

	if (!lack && is_allowed(requirement, value))
		return true;
	set_failure("%s%s%s fails '%s': %s %s", text_plain(report_string(report, "name")).s,
		    *file ? " in " : "", file, requirement->typed, requirement->figure.path,
		    lack ? lack : measured_text(&requirement->figure, value).s);
	show_failure();
	return false;
}

/* Each of @reports, followed by its members if it has any */
static json_t *with_members(const json_t *reports)
{
	json_t *all = json_array(), *report;
	size_t index;

	json_array_foreach(reports, index, report) {
		json_array_append(all, report);
		if (report_is_circuit(report))
			json_array_extend(all, report_get(report, "tasks"));
	}
	return all;
}

/* Returns how many of the reports that it is about don't meet it, or an error if there is none. */
static int count_misses(const struct requirement *requirement, const json_t *reports)
{
	auto_json json_t *all = with_members(reports);
	const json_t *candidates = *requirement->task ? all : reports, *report;
	struct text names = {};
	int judged = 0, misses = 0;
	size_t index;

	json_array_foreach(candidates, index, report) {
		text_list_add(&names, report_string(report, "name"));
		if (*requirement->task && !is_about(requirement, report_string(report, "name")))
			continue;
		judged++;
		misses += !meets(requirement, report);
	}
	return judged ? misses : refuse_task(requirement, &names);
}

int judge_reports(const struct requirements *list, const json_t *reports)
{
	size_t unmet = 0;

	if (list->count && !json_array_size(reports))
		return fail(
			-ESRCH,
			"there is no task to meet --require; start one, or name a saved report");
	for (size_t i = 0; i < list->count; i++) {
		int misses = count_misses(&list->at[i], reports);

		if (misses < 0)
			return misses;
		unmet += misses != 0;
	}
	if (!unmet)
		return 0;
	return fail(-ERANGE, "%zu of %zu requirement%s %s not met", unmet, list->count,
		    list->count == 1 ? "" : "s", unmet == 1 ? "is" : "are");
}

int judge_report(const struct requirements *list, json_t *report)
{
	auto_json json_t *reports = json_pack("[O]", report);

	return judge_reports(list, reports);
}
