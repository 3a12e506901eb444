// SPDX-License-Identifier: MIT
/* A latency plot: samples against lateness, both logarithmic, with a line for each report. */
#include <math.h>
#include <sys/param.h>

#include "output/exports.h"
#include "output/why_late.h"
#include "svg_parts.h"

#define TOP 50
#define BOTTOM 380
#define LEGEND_TOP (BOTTOM + 70)
#define LEGEND_LINE 16
#define LEGEND_SPACE 8

#define BINS_PER_DECADE 10
#define FIRST_DECADE 1 /* the first bin takes all that is under 10 ns too */
#define DECADES 12
#define BINS (DECADES * BINS_PER_DECADE)

struct axes {
	int decades_across, decades_up;
};

static int bin_of(double ns)
{
	return (int)fmin(BINS - 1, fmax(0, (log10(fmax(ns, 1)) - FIRST_DECADE) * BINS_PER_DECADE));
}

static void fill_bins(const json_t *report, double bins[BINS])
{
	const json_t *bucket;
	size_t index;

	memset(bins, 0, sizeof(double[BINS]));
	json_array_foreach(report_get(report, "lateness_ns.histogram"), index, bucket)
		bins[bin_of(report_number(bucket, "to_ns"))] +=
			fmax(0, report_number(bucket, "count"));
}

static double x_of(const struct axes *axes, int bin)
{
	return SVG_LEFT +
	       (double)bin * (SVG_RIGHT - SVG_LEFT) / (axes->decades_across * BINS_PER_DECADE);
}

/* The axis starts a little under 1, so that a single sample shows. */
static double y_of(const struct axes *axes, double count)
{
	if (count < 1)
		return BOTTOM;
	return BOTTOM - (log10(count) + 0.3) * (BOTTOM - TOP) / (axes->decades_up + 0.3);
}

static void put_axes(FILE *stream, const struct axes *axes)
{
	char label[32];

	for (int decade = 0; decade <= axes->decades_across; decade++)
		svg_mark_across(stream, x_of(axes, decade * BINS_PER_DECADE), TOP, BOTTOM,
				decade ? text_duration(pow(10, FIRST_DECADE + decade)).s :
					 "\u226410ns");
	for (int decade = 0; decade <= axes->decades_up; decade++) {
		snprintf(label, sizeof(label), decade < 7 ? "%.0f" : "%.0e", pow(10, decade));
		svg_mark_up(stream, y_of(axes, pow(10, decade)), label);
	}
	svg_axes(stream, TOP, BOTTOM);
	svg_text(stream, (SVG_LEFT + SVG_RIGHT) / 2.0, BOTTOM + 40, SVG_CENTRED,
		 "Lateness: from the deadline to the cycle's start");
	svg_text(stream, -(TOP + BOTTOM) / 2.0, 24, SVG_CENTRED " transform=\"rotate(-90)\"",
		 "Cycles");
}

static void put_curve(FILE *stream, const struct axes *axes, const json_t *report, size_t index)
{
	double bins[BINS];

	fill_bins(report, bins);
	fprintf(stream,
		"<path fill=\"%s\" fill-opacity=\"0.12\" %s stroke-width=\"1.6\" d=\"M%d %d",
		svg_colour(index), svg_stroke(index).s, SVG_LEFT, BOTTOM);
	for (int bin = 0; bin <= bin_of(report_number(report, "lateness_ns.max")); bin++)
		fprintf(stream, "V%.1fH%.1f", y_of(axes, bins[bin]), x_of(axes, bin + 1));
	fprintf(stream, "V%d\"/>\n", BOTTOM);
}

/* Empty for a report that has neither */
static struct text worst_and_calls(const json_t *report)
{
	struct text worst = late_cycle_text(report, 0), calls = calls_text(report), both;

	snprintf(both.s, sizeof(both.s), "%s%.800s%s%.200s", *worst.s ? "worst " : "", worst.s,
		 *worst.s && *calls.s ? "; " : "", calls.s);
	return both;
}

static size_t legend_height(const json_t *report)
{
	return (*worst_and_calls(report).s ? 3 : 2) * LEGEND_LINE + LEGEND_SPACE;
}

/* Saved runs are often of one task, so only their files tell them apart. */
static void put_legend(FILE *stream, const json_t *report, size_t index, double y)
{
	const json_t *lateness = report_get(report, "lateness_ns");
	const char *file = report_string(report, "file");
	struct text why = worst_and_calls(report);
	char line[6144];

	snprintf(line, sizeof(line),
		 "%s%s%s (%s): p50 %s, p99 %s, max %s; %lld samples, %lld missed",
		 svg_file_label(file).s, *file ? ": " : "", report_string(report, "name"),
		 report_string(report, "runtime"), text_duration(report_number(lateness, "p50")).s,
		 text_duration(report_number(lateness, "p99")).s,
		 text_duration(report_number(lateness, "max")).s,
		 report_integer(lateness, "samples"), report_integer(report, "missed"));
	svg_legend(stream, index, y, line);
	if (*why.s) {
		y += LEGEND_LINE;
		svg_text(stream, SVG_LEGEND_X, y, "font-size=\"11\"", why.s);
	}
	svg_text(stream, SVG_LEGEND_X, y + LEGEND_LINE, SVG_SMALL_PRINT, origin_text(report).s);
}

void export_svg(FILE *stream, const json_t *reports)
{
	size_t height = LEGEND_TOP, y = LEGEND_TOP, index;
	struct axes axes = { .decades_across = 2, .decades_up = 1 };
	const char *title = "Jitter";
	const json_t *report;
	double bins[BINS];

	json_array_foreach(reports, index, report) {
		int decades =
			bin_of(report_number(report, "lateness_ns.max")) / BINS_PER_DECADE + 1;

		height += legend_height(report);
		axes.decades_across = MAX(axes.decades_across, decades);
		if (json_is_true(report_get(report, "emulated")))
			title = "Jitter, emulated: this shows behaviour, not a board's timing";
		fill_bins(report, bins);
		for (int bin = 0; bin < BINS; bin++)
			axes.decades_up = (int)fmin(
				20, fmax(axes.decades_up, ceil(log10(fmax(bins[bin], 1)))));
	}
	svg_begin(stream, height, title);
	put_axes(stream, &axes);
	json_array_foreach(reports, index, report) {
		put_curve(stream, &axes, report, index);
		put_legend(stream, report, index, (double)y);
		y += legend_height(report);
	}
	svg_end(stream);
}
