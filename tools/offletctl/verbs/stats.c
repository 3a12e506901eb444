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

enum { TEXT, JSON, CYCLICTEST, HISTOGRAM, PROMETHEUS, SVG };

static bool is_file(const char *word)
{
	const char *ending = strrchr(word, '.');

	return strchr(word, '/') || (ending && !strcasecmp(ending, ".json"));
}

/* One report, or a list of them under "tasks" as `status` and `bench` write it. */
static int add_saved(json_t *reports, const char *path)
{
	json_error_t error;
	auto_json json_t *saved = json_load_file(path, 0, &error);
	auto_json json_t *list = json_is_array(report_get(saved, "tasks")) ?
					 json_incref(report_get(saved, "tasks")) :
					 json_pack("[O?]", saved);
	const json_t *report;
	size_t index;

	if (!saved)
		return fail(-EINVAL, "can't read %s: %s; give a report that was saved with --json",
			    path, error.text);
	json_array_foreach(list, index, report)
		if (report_check_saved(report, path))
			return -EINVAL;
	return json_array_extend(reports, list) ? fail_memory() : 0;
}

static int add_live(json_t *reports, sd_bus **bus, const char *task)
{
	auto_json json_t *report = NULL;
	int err = task ? fetch_report(bus, task, &report) : fetch_status(bus, false, &report);

	if (!err && (task ? json_array_append(reports, report) :
			    json_array_extend(reports, report_get(report, "tasks"))))
		err = fail_memory();
	return err;
}

static int gather(json_t *reports, sd_bus **bus, const struct options *options)
{
	int err = options->word_count ? 0 : add_live(reports, bus, NULL);

	for (int i = 0; !err && i < options->word_count; i++)
		err = is_file(options->words[i]) ? add_saved(reports, options->words[i]) :
						   add_live(reports, bus, options->words[i]);
	return err;
}

static void show(FILE *stream, int format, json_t *reports, const struct options *options)
{
	auto_json json_t *several = json_pack("{sO}", "tasks", reports);
	unsigned int buckets = options->buckets ? options->buckets : DEFAULT_BUCKETS;

	if (format == JSON)
		show_json(stream,
			  options->word_count == 1 && json_array_size(reports) == 1 ?
				  json_array_get(reports, 0) :
				  several,
			  options->follow ? SHOW_ON_ONE_LINE : SHOW_INDENTED);
	else if (format == CYCLICTEST)
		export_cyclictest_json(stream, reports, buckets);
	else if (format == HISTOGRAM)
		export_cyclictest_histogram(stream, reports, buckets);
	else if (format == PROMETHEUS)
		export_prometheus(stream, reports);
	else if (format == SVG)
		export_svg(stream, reports);
	if (format != TEXT)
		return;
	if (options->follow && isatty(fileno(stream)))
		fputs("\033[H\033[J", stream);
	if (!json_array_size(reports))
		fputs("There is no task.\n", stream);
	for (size_t i = 0; i < json_array_size(reports); i++) {
		fputs(i ? "\n" : "", stream);
		show_report(stream, json_array_get(reports, i), REPORT_WITH_HISTOGRAM);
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

static int deliver(struct destination *to, int format, json_t *reports,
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

/* Returns whether there is more to follow. */
static int show_once(struct destination *to, int format, sd_bus **bus,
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

static int check_options(const struct options *options, int format, bool to_file)
{
	if (options->follow && format > JSON && !to_file)
		return fail(
			-EINVAL,
			"only text and json can be followed in a stream; give an --output file, or drop --follow");
	for (int i = 0; i < options->word_count; i++)
		if (is_file(options->words[i]) && (options->follow || options->reset))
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
	struct destination to = { whole_file_suits(options->output) };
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
	return result < 0 && result != -EPIPE ? result : 0;
}

const struct verb verb_stats = {
	.name = "stats",
	.summary = "Show or export jitter",
	.arguments = "[TASK|REPORT.json]...",
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.options = { OPTION_STATS_FORMAT, OPTION_OUTPUT, OPTION_BUCKETS, OPTION_FOLLOW,
		     OPTION_RESET, OPTION_JSON },
	.examples = { "spindle --follow", "--format prometheus --output offlet.prom",
		      "idle.json loaded.json --output jitter.svg" },
	.run = stats_main,
};
