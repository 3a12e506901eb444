// SPDX-License-Identifier: MIT
/* offletctl stats: running tasks and saved reports, in any of the formats. */
#include "common.h"
#include "output/exports.h"
#include "output/sink.h"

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
		if (!json_is_array(report_get(report, "lateness_ns.histogram")))
			return fail(
				-EINVAL,
				"%s is not one of offletctl's reports; save one with `offletctl run --json`",
				path);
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

	if (format == JSON)
		show_json(stream,
			  options->word_count == 1 && json_array_size(reports) == 1 ?
				  json_array_get(reports, 0) :
				  several,
			  !options->follow);
	else if (format == CYCLICTEST)
		export_cyclictest_json(stream, reports, options->buckets);
	else if (format == HISTOGRAM)
		export_cyclictest_histogram(stream, reports, options->buckets);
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
		show_report(stream, json_array_get(reports, i), true);
	}
}

static int reset(sd_bus **bus, const json_t *reports)
{
	int err = 0;

	for (size_t i = 0; !err && i < json_array_size(reports); i++)
		if (report_is_live(json_array_get(reports, i)))
			err = bus_call(bus, report_string(json_array_get(reports, i), "name"),
				       "ResetStats", NULL, "");
	return err;
}

/* Returns whether there is more to follow. */
static int show_once(struct sink *sink, int format, sd_bus **bus, const struct options *options)
{
	auto_json json_t *reports = json_array();
	bool live = false;
	int err = gather(reports, bus, options);

	if (err)
		return err;
	sink_begin(sink);
	show(sink->stream, format, reports, options);
	for (size_t i = 0; i < json_array_size(reports); i++)
		live |= report_is_live(json_array_get(reports, i));
	return sink_flush(sink)					  ?:
		       (options->reset ? reset(bus, reports) : 0) ?:
								    options->follow && live;
}

int verb_stats(const struct options *options)
{
	static const char *const names[] = { "text",	   "json", "cyclictest", "histogram",
					     "prometheus", "svg",  NULL };
	static const char *const endings[] = { ".txt", ".json", "", ".hist", ".prom", ".svg" };
	int format = sink_format(options->format       ?:
					 options->json ? "json" :
							 NULL,
				 options->output, names, endings, TEXT),
	    result;
	struct sink sink cleanup(sink_close) = {};
	auto_bus sd_bus *bus = NULL;

	if (format < 0)
		return format;
	if (options->follow && format > JSON)
		return fail(-EINVAL, "only text and json can be followed; drop --follow");
	for (int i = 0; i < options->word_count; i++)
		if (is_file(options->words[i]) && (options->follow || options->reset))
			return fail(
				-EINVAL,
				"a saved report can't be followed or reset; name a running task");
	result = sink_open(&sink, options->output, (const char *const *)options->words);
	if (result)
		return result;
	catch_interrupts(NULL);
	while ((result = show_once(&sink, format, &bus, options)) > 0 && !interrupted)
		sleep(1);
	return result < 0 && result != -EPIPE ? result : 0;
}
