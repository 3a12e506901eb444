// SPDX-License-Identifier: MIT
/* offletctl stats: running tasks and saved reports, in any of the formats. */
#include "client/fetch.h"
#include "common/bus/bus.h"
#include "interrupts.h"
#include "options.h"
#include "output/exports.h"
#include "output/sink.h"
#include "output/terminal.h"
#include "output/whole_file.h"

#define DEFAULT_BUCKETS 1000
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

static int gather(json_t *reports, sd_bus **bus, const struct options *options)
{
	int err = 0;

	if (!options->word_count)
		return add_all_tasks(reports, bus);
	for (int i = 0; !err && i < options->word_count; i++) {
		if (names_saved_report(options->words[i]))
			err = add_saved(reports, options->words[i]);
		else
			err = add_task(reports, bus, options->words[i]);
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

static void show(FILE *stream, enum stats_format format, json_t *reports,
		 const struct options *options)
{
	unsigned int buckets = options->buckets ? options->buckets : DEFAULT_BUCKETS;
	auto_json json_t *tasks = report_list_tasks(reports);

	switch (format) {
	case TEXT:
		show_as_text(stream, reports, options);
		break;
	case JSON:
		show_as_json(stream, reports, options);
		break;
	case CYCLICTEST:
		export_cyclictest_json(stream, tasks, buckets);
		break;
	case HISTOGRAM:
		export_cyclictest_histogram(stream, tasks, buckets);
		break;
	case PROMETHEUS:
		export_prometheus(stream, reports);
		break;
	case SVG:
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

static int deliver(struct destination *to, enum stats_format format, json_t *reports,
		   const struct options *options)
{
	auto_free char *text = NULL;
	FILE *memory;
	size_t size;

	if (!to->is_file) {
		sink_begin(&to->stream);
		show(to->stream.stream, format, reports, options);
		return sink_flush(&to->stream);
	}
	memory = open_memstream(&text, &size);
	if (!memory)
		return fail_memory();
	show(memory, format, reports, options);
	if (fclose(memory))
		return fail_memory();
	return whole_file_write(options->output, text, size);
}

/* Returns 1 if there is more to follow, 0 if not, or a negative errno. */
static int show_once(struct destination *to, enum stats_format format, sd_bus **bus,
		     const struct options *options)
{
	auto_json json_t *reports = json_array();
	bool live = false;
	int err = gather(reports, bus, options);

	if (!err)
		err = deliver(to, format, reports, options);
	if (!err && options->reset)
		err = reset(bus, reports, options);
	if (err)
		return err;
	for (size_t i = 0; i < json_array_size(reports); i++)
		live |= report_is_live(json_array_get(reports, i));
	return options->follow && live;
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
	if (options->buckets && format != CYCLICTEST && format != HISTOGRAM)
		show_warning("--buckets is only for the formats cyclictest and histogram");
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
	do {
		result = show_once(&to, format, &bus, options);
		if (result > 0 && !interrupted)
			sleep(1);
	} while (result > 0 && !interrupted);
	sink_close(&to.stream);
	if (result < 0 && result != -EPIPE)
		return result;
	return 0;
}

const struct verb verb_stats = {
	.name = "stats",
	.summary = "Show or export jitter",
	.arguments = "[TASK|REPORT.json]...",
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.options = { OPTION_STATS_FORMAT, OPTION_OUTPUT, OPTION_BUCKETS, OPTION_FOLLOW,
		     OPTION_RESET, OPTION_JSON },
	.examples = { "spindle --follow", "--format prometheus --output offlet.prom",
		      "idle.json loaded.json --output jitter.svg", "rover:wheel --reset" },
	.run = stats_main,
};
