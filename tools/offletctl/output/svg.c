// SPDX-License-Identifier: MIT
/* A latency plot: samples against lateness, both logarithmic, with a line for each report. */
#include <math.h>
#include <sys/param.h>

#include "exports.h"
#include "terminal.h"

#define WIDTH 900
#define LEFT 80
#define RIGHT (WIDTH - 30)
#define TOP 50
#define BOTTOM 380
#define LEGEND_TOP (BOTTOM + 70)
#define LEGEND_ROW 40

#define BINS_PER_DECADE 10
#define FIRST_DECADE 1 /* the first bin takes all that is under 10 ns too */
#define DECADES 12
#define BINS (DECADES * BINS_PER_DECADE)

/* Okabe and Ito's palette, which stays distinct with any colour vision */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
				       "#e69f00", "#56b4e9", "#000000" };

/* A circuit can have more members than there are colours, so each round of them has its dashes. */
static const char *const dashes[] = { "none", "8 3", "2 2", "8 2 2 2", "4 5" };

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
	return LEFT + (double)bin * (RIGHT - LEFT) / (axes->decades_across * BINS_PER_DECADE);
}

/* The axis starts a little under 1, so that a single sample shows. */
static double y_of(const struct axes *axes, double count)
{
	if (count < 1)
		return BOTTOM;
	return BOTTOM - (log10(count) + 0.3) * (BOTTOM - TOP) / (axes->decades_up + 0.3);
}

static void put_text(FILE *stream, double x, double y, const char *attributes, const char *text)
{
	struct text plain = text_plain(text);

	fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
	for (const char *at = plain.s; *at; at++)
		fprintf(stream, strchr("<>&\"'", *at) ? "&#%d;" : "%c", *at);
	fputs("</text>\n", stream);
}

static void put_axes(FILE *stream, const struct axes *axes)
{
	char label[32];

	for (int decade = 0; decade <= axes->decades_across; decade++) {
		double x = x_of(axes, decade * BINS_PER_DECADE);

		fprintf(stream, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>\n", x, TOP, BOTTOM);
		put_text(stream, x, BOTTOM + 18, "text-anchor=\"middle\"",
			 decade ? text_duration(pow(10, FIRST_DECADE + decade)).s : "\u226410ns");
	}
	for (int decade = 0; decade <= axes->decades_up; decade++) {
		double y = y_of(axes, pow(10, decade));

		snprintf(label, sizeof(label), decade < 7 ? "%.0f" : "%.0e", pow(10, decade));
		fprintf(stream, "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>\n", LEFT, y, RIGHT);
		put_text(stream, LEFT - 8, y + 4, "text-anchor=\"end\"", label);
	}
	fprintf(stream, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"#333\"/>\n", LEFT, TOP,
		BOTTOM, RIGHT);
	put_text(stream, (LEFT + RIGHT) / 2.0, BOTTOM + 40, "text-anchor=\"middle\"",
		 "Lateness: from the deadline to the cycle's start");
	put_text(stream, -(TOP + BOTTOM) / 2.0, 18,
		 "text-anchor=\"middle\" transform=\"rotate(-90)\"", "Cycles");
}

static void put_report(FILE *stream, const struct axes *axes, const json_t *report, size_t index)
{
	const json_t *lateness = report_get(report, "lateness_ns");
	const char *ink = colours[index % ARRAY_SIZE(colours)];
	const char *dash = dashes[index / ARRAY_SIZE(colours) % ARRAY_SIZE(dashes)];
	double bins[BINS], y = LEGEND_TOP + (double)index * LEGEND_ROW;
	char line[4608];

	fill_bins(report, bins);
	fprintf(stream,
		"<path fill=\"%s\" fill-opacity=\"0.12\" stroke=\"%s\" stroke-width=\"1.6\" stroke-dasharray=\"%s\" d=\"M%d %d",
		ink, ink, dash, LEFT, BOTTOM);
	for (int bin = 0; bin <= bin_of(report_number(lateness, "max")); bin++)
		fprintf(stream, "V%.1fH%.1f", y_of(axes, bins[bin]), x_of(axes, bin + 1));
	fprintf(stream,
		"V%d\"/>\n<path d=\"M%d %.1fh22\" stroke=\"%s\" stroke-width=\"10\" stroke-dasharray=\"%s\"/>\n",
		BOTTOM, LEFT, y - 5, ink, dash);

	snprintf(line, sizeof(line), "%s (%s): p50 %s, p99 %s, max %s; %lld samples, %lld missed",
		 report_string(report, "name"), report_string(report, "runtime"),
		 text_duration(report_number(lateness, "p50")).s,
		 text_duration(report_number(lateness, "p99")).s,
		 text_duration(report_number(lateness, "max")).s,
		 report_integer(lateness, "samples"), report_integer(report, "missed"));
	put_text(stream, LEFT + 32, y, "", line);
	put_text(stream, LEFT + 32, y + 16, "font-size=\"11\" fill=\"#555\"",
		 origin_text(report).s);
}

void export_svg(FILE *stream, const json_t *reports)
{
	size_t height = LEGEND_TOP + json_array_size(reports) * LEGEND_ROW, index;
	struct axes axes = { .decades_across = 2, .decades_up = 1 };
	const char *title = "Jitter";
	const json_t *report;
	double bins[BINS];

	json_array_foreach(reports, index, report) {
		int decades =
			bin_of(report_number(report, "lateness_ns.max")) / BINS_PER_DECADE + 1;

		axes.decades_across = MAX(axes.decades_across, decades);
		if (json_is_true(report_get(report, "emulated")))
			title = "Jitter, emulated: this shows behaviour, not a board's timing";
		fill_bins(report, bins);
		for (int bin = 0; bin < BINS; bin++)
			axes.decades_up = (int)fmin(
				20, fmax(axes.decades_up, ceil(log10(fmax(bins[bin], 1)))));
	}
	fprintf(stream,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\" font-family=\"sans-serif\" font-size=\"13\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		WIDTH, height, WIDTH, height);
	put_text(stream, LEFT, 30, "font-size=\"17\" font-weight=\"bold\"", title);
	put_axes(stream, &axes);
	json_array_foreach(reports, index, report)
		put_report(stream, &axes, report, index);
	fputs("</svg>\n", stream);
}
