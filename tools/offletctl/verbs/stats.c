// SPDX-License-Identifier: MIT
/* offletctl stats: running tasks and saved reports, in any of the formats; and saved rows. */
#include "client/fetch.h"
#include "common/bus/bus.h"
#include "interrupts.h"
#include "options.h"
#include "output/exports.h"
#include "output/sink.h"
#include "output/terminal.h"
#include "output/whole_file.h"
#include "plot/saved_rows.h"
#include "task/judge.h"

#define CLEAR_SCREEN "\033[H\033[J"

enum stats_format { TEXT, JSON, CYCLICTEST, HISTOGRAM, PROMETHEUS, SVG };

static bool names_saved_report(const char *word)
{
	const char *ending = strrchr(word, '.');

	return strchr(word, '/') || (ending && !strcasecmp(ending, ".json"));
}

/* One report, or a list of them under "tasks" as `status` and `bench` write it. */
static int add_saved(json_t *reports, const char *path)
{
	json_error_t error;
	auto_json json_t *saved = json_load_file(path, 0, &error);
	auto_json json_t *list = NULL;
	const json_t *report;
	size_t index;

	if (!saved)
		return fail(-EINVAL, "can't read %s: %s; give a report that was saved with --json",
			    path, error.text);
	if (!report_is_circuit(saved) && json_is_array(report_get(saved, "tasks")))
		list = json_incref(report_get(saved, "tasks"));
	else
		list = json_pack("[O]", saved);
	json_array_foreach(list, index, report)
		if (report_check_saved(report, path))
			return -EINVAL;
	return json_array_extend(reports, list) ? fail_memory() : 0;
}

static int add_task(json_t *reports, sd_bus **bus, const char *task)
{
	auto_json json_t *report = NULL;
	int err = fetch_report(bus, task, &report);

	if (err)
		return err;
	return json_array_append(reports, report) ? fail_memory() : 0;
}

static int add_all_tasks(json_t *reports, sd_bus **bus)
{
	auto_json json_t *status = NULL;
	int err = fetch_status(bus, false, &status);

	if (err)
		return err;
	return json_array_extend(reports, report_get(status, "tasks")) ? fail_memory() : 0;
}

struct gathered {
	json_t *reports;
	json_t *labelled; /* copies, in which each saved report and its members name their "file" */
	struct time_plot *rows; /* only if the words name saved rows, and then there is no report */
};

static void gathered_clear(struct gathered *gathered)
{
	json_decref(gathered->reports);
	json_decref(gathered->labelled);
	time_plot_free(gathered->rows);
}

static json_t *labelled_copy(json_t *report, const char *path)
{
	json_t *copy = json_copy(report), *members, *member;
	size_t index;

	json_object_set_new(copy, "file", report_text(path, strlen(path)));
	if (!report_is_circuit(report))
		return copy;
	members = json_array();
	json_array_foreach(report_get(report, "tasks"), index, member)
		json_array_append_new(members, labelled_copy(member, path));
	json_object_set_new(copy, "tasks", members);
	return copy;
}

/* @path is that of the reports that have just been added, or "" if they are from the daemon. */
static void label_latest(struct gathered *gathered, const char *path)
{
	for (size_t i = json_array_size(gathered->labelled); i < json_array_size(gathered->reports);
	     i++)
		json_array_append_new(gathered->labelled,
				      labelled_copy(json_array_get(gathered->reports, i), path));
}

static int gather_rows(struct gathered *gathered, const struct options *options)
{
	int err = 0;

	gathered->rows = time_plot_new();
	if (!gathered->rows)
		return fail_memory();
	for (int i = 0; !err && i < options->word_count; i++)
		err = saved_rows_plot(gathered->rows, options->words[i]);
	return err;
}

static int gather(struct gathered *gathered, sd_bus **bus, const struct options *options)
{
	int err = 0;

	*gathered = (struct gathered){ .reports = json_array(), .labelled = json_array() };
	if (options->word_count && names_saved_rows(options->words[0]))
		return gather_rows(gathered, options);
	if (!options->word_count) {
		err = add_all_tasks(gathered->reports, bus);
		label_latest(gathered, "");
	}
	for (int i = 0; !err && i < options->word_count; i++) {
		const char *word = options->words[i];

		if (names_saved_report(word))
			err = add_saved(gathered->reports, word);
		else
			err = add_task(gathered->reports, bus, word);
		label_latest(gathered, names_saved_report(word) ? word : "");
	}
	return err;
}

static void show_as_text(FILE *stream, const json_t *reports, const struct options *options)
{
	if (options->follow && isatty(fileno(stream)))
		fputs(CLEAR_SCREEN, stream);
	if (!json_array_size(reports))
		fputs("There is no task.\n", stream);
	for (size_t i = 0; i < json_array_size(reports); i++) {
		if (i)
			fputc('\n', stream);
		show_report(stream, json_array_get(reports, i), REPORT_WITH_HISTOGRAM);
	}
}

/* Whoever names one task gets its bare report, and anyone else a list. */
static void show_as_json(FILE *stream, json_t *reports, const struct options *options)
{
	enum json_layout layout = options->follow ? SHOW_ON_ONE_LINE : SHOW_INDENTED;
	auto_json json_t *list = json_pack("{sO}", "tasks", reports);

	if (options->word_count == 1 && json_array_size(reports) == 1)
		show_json(stream, json_array_get(reports, 0), layout);
	else
		show_json(stream, list, layout);
}

static void show(FILE *stream, enum stats_format format, const struct gathered *gathered,
		 const struct options *options)
{
	const struct cyclictest_scale scale = { options->nsecs, options->buckets };
	auto_json json_t *tasks = report_list_tasks(gathered->labelled);
	json_t *reports = gathered->reports;

	switch (format) {
	case TEXT:
		show_as_text(stream, reports, options);
		break;
	case JSON:
		show_as_json(stream, reports, options);
		break;
	case CYCLICTEST:
		export_cyclictest_json(stream, tasks, scale);
		break;
	case HISTOGRAM:
		export_cyclictest_histogram(stream, tasks, scale);
		break;
	case PROMETHEUS:
		export_prometheus(stream, reports, NULL);
		break;
	case SVG:
		if (gathered->rows)
			time_plot_write(gathered->rows, stream);
		else
			export_svg(stream, tasks);
		break;
	}
}

static int reset(sd_bus **bus, const json_t *reports, const struct options *options)
{
	int err = 0;

	for (size_t i = 0; !err && i < json_array_size(reports); i++) {
		const json_t *report = json_array_get(reports, i);
		const char *name = report_string(report, "name");

		if (report_is_live(report))
			err = bus_call(bus, name, "ResetStats", NULL, "");
		else if (!options->follow)
			show_warning(
				"task %s has ended, so its figures stay; `offletctl reset` forgets it",
				name);
	}
	return err;
}

/* Either a regular file, which each showing replaces, or else a stream */
struct destination {
	bool is_file;
	struct sink stream;
};

static int deliver(struct destination *to, enum stats_format format,
		   const struct gathered *gathered, const struct options *options)
{
	auto_free char *text = NULL;
	FILE *memory;
	size_t size;

	if (!to->is_file) {
		sink_begin(&to->stream);
		show(to->stream.stream, format, gathered, options);
		return sink_flush(&to->stream);
	}
	memory = open_memstream(&text, &size);
	if (!memory)
		return fail_memory();
	show(memory, format, gathered, options);
	if (fclose(memory))
		return fail_memory();
	return whole_file_write(options->output, text, size);
}

static bool is_any_live(const json_t *reports)
{
	for (size_t i = 0; i < json_array_size(reports); i++)
		if (report_is_live(json_array_get(reports, i)))
			return true;
	return false;
}

/* Unlike run, stats doesn't fail with its task. But a run that was cut short proves little. */
static int judge(const json_t *reports, const struct requirements *requirements)
{
	const json_t *report;
	size_t index;

	json_array_foreach(reports, index, report)
		if (requirements->count && report_is_trouble(report))
			show_warning("%s has failed, so its figures end there: %s",
				     report_string(report, "name"), fault_text(report).s);
	return judge_reports(requirements, reports);
}

/* Returns 1 if there is more to follow, 0 if not, or a negative errno. */
static int show_once(struct destination *to, enum stats_format format, sd_bus **bus,
		     const struct options *options)
{
	struct gathered gathered cleanup(gathered_clear) = {};
	int err = gather(&gathered, bus, options);

	if (err)
		return err;
	err = deliver(to, format, &gathered, options);
	if (!err && options->reset)
		err = reset(bus, gathered.reports, options);
	if (!err && options->follow && is_any_live(gathered.reports)) {
		if (!interrupted)
			sleep(1);
		if (!interrupted)
			return 1;
	}
	/* A closed pipe only means that a reader such as head has had enough. */
	if (err && err != -EPIPE)
		return err;
	return judge(gathered.labelled, &options->requirements);
}

static int check_saved_rows(const struct options *options, enum stats_format format)
{
	int count = 0;

	for (int i = 0; i < options->word_count; i++)
		count += names_saved_rows(options->words[i]);
	if (!count)
		return 0;
	if (count != options->word_count)
		return fail(-EINVAL, "rows and reports can't share a plot; give only one kind");
	if (format != SVG)
		return fail(-EINVAL, "saved rows can only be plotted; add --output plot.svg");
	if (options->follow || options->reset || options->requirements.count)
		return fail(
			-EINVAL,
			"--follow, --reset and --require are for reports, and not for rows; drop them");
	return 0;
}

static int check_options(const struct options *options, enum stats_format format, bool to_file)
{
	if (options->follow && format != TEXT && format != JSON && !to_file)
		return fail(
			-EINVAL,
			"only text and json can be followed in a stream; give an --output file, or drop --follow");
	for (int i = 0; i < options->word_count; i++)
		if (names_saved_report(options->words[i]) && (options->follow || options->reset))
			return fail(
				-EINVAL,
				"a saved report can't be followed or reset; name a running task");
	if (options->requirements.count && options->follow && options->reset)
		return fail(
			-EINVAL,
			"with --follow and --reset, --require would judge only the last second; drop --reset");
	if ((options->buckets || options->nsecs) && format != CYCLICTEST && format != HISTOGRAM)
		show_warning("%s is only for the formats cyclictest and histogram",
			     options->buckets ? "--buckets" : "--nsecs");
	return 0;
}

static int stats_main(const struct options *options)
{
	static const struct format_name formats[] = {
		[TEXT] = { "text", ".txt" },
		[JSON] = { "json", ".json" },
		[CYCLICTEST] = { "cyclictest" },
		[HISTOGRAM] = { "histogram", ".hist" },
		[PROMETHEUS] = { "prometheus", ".prom" },
		[SVG] = { "svg", ".svg" },
		{},
	};
	const char *const *inputs = (const char *const *)options->words;
	const char *format_name = options->format;
	struct destination to = { .is_file = whole_file_suits(options->output) };
	auto_bus sd_bus *bus = NULL;
	int format, result;

	if (!format_name && options->json)
		format_name = "json";
	format = sink_format(format_name, options->output, formats, TEXT);
	if (format < 0)
		return format;
	result = check_saved_rows(options, format);
	if (!result)
		result = check_options(options, format, to.is_file);
	if (result)
		return result;
	if (to.is_file)
		result = sink_check(options->output, inputs);
	else
		result = sink_open(&to.stream, options->output, inputs);
	if (result)
		return result;
	catch_interrupts_for(SECONDS_TO_FINISH, NULL);
	do
		result = show_once(&to, format, &bus, options);
	while (result > 0);
	sink_close(&to.stream);
	return result;
}

const struct verb verb_stats = {
	.name = "stats",
	.summary = "Show or export jitter, or plot saved rows",
	.arguments = "[TASK|REPORT.json|ROWS.csv]...",
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.options = { OPTION_STATS_FORMAT, OPTION_OUTPUT, OPTION_BUCKETS, OPTION_NSECS,
		     OPTION_REQUIRE, OPTION_FOLLOW, OPTION_RESET, OPTION_JSON },
	.examples = { "spindle --follow", "--format prometheus --output offlet.prom",
		      "idle.json loaded.json --output jitter.svg",
		      "rover --require 'wheel.max<10us' --reset" },
	.run = stats_main,
};
