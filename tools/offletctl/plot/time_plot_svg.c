// SPDX-License-Identifier: MIT
/* Draws a plot of rows: the legend, and then the panels, one under another. */
#include <math.h>
#include <sys/param.h>

#include "svg_parts.h"
#include "time_plot.h"

#define LEGEND_TOP 56
#define LEGEND_ROW 20
#define PANEL_HEADING 24
#define PANEL_FOOT 30
#define NUMBERS_HEIGHT 150
#define WORD_HEIGHT 22

/* A curve of so few points has a dot on each, since it may be of separate events. */
#define MOST_DOTS 64

/* Where one panel is, and what its edges stand for. Doubles can be too far apart to subtract. */
struct frame {
	int top, bottom;
	long double low, high;
	double span_ns;
};

static bool holds_its_values(const struct panel *panel)
{
	return panel->word_count || !panel->has_more_than_levels;
}

static int height_of(const struct panel *panel)
{
	if (holds_its_values(panel))
		return WORD_HEIGHT * (int)MAX(panel->word_count, 2);
	return NUMBERS_HEIGHT;
}

static double x_of(const struct frame *frame, double ns)
{
	return SVG_LEFT + ns / frame->span_ns * (SVG_RIGHT - SVG_LEFT);
}

static double y_of(const struct frame *frame, long double value)
{
	long double share = (value - frame->low) / (frame->high - frame->low);

	return frame->bottom - (double)share * (frame->bottom - frame->top);
}

/* The least of 1, 2 or 5 times a power of ten that cuts @span into at most @most_steps */
static long double round_step(long double span, int most_steps)
{
	long double power = powl(10, floorl(log10l(span / most_steps)));

	for (const char *digit = "125"; *digit; digit++)
		if (power * (*digit - '0') * most_steps >= span)
			return power * (*digit - '0');
	return power * 10;
}

static void mark_times(FILE *stream, const struct frame *frame)
{
	static const struct {
		const char *name;
		double ns, from_span_ns;
	} units[] = { { "h", 3600e9, 5 * 3600e9 }, { "min", 60e9, 600e9 }, { "s", 1e9, 1e9 },
		      { "ms", 1e6, 1e6 },	   { "us", 1e3, 1e3 },	   { "ns", 1, 0 } };
	size_t unit = 0;
	double step;

	while (unit < ARRAY_SIZE(units) - 1 && frame->span_ns < units[unit].from_span_ns)
		unit++;
	step = (double)round_step(frame->span_ns / units[unit].ns, 10);
	for (int i = 0; round(i * step * units[unit].ns) <= frame->span_ns && i <= 10; i++) {
		char label[64];

		snprintf(label, sizeof(label), "%g%s", i * step, i ? units[unit].name : "");
		svg_mark_across(stream, x_of(frame, i * step * units[unit].ns), frame->top,
				frame->bottom, label);
	}
}

static void mark_words(FILE *stream, struct frame *frame, const struct panel *panel)
{
	size_t count = panel->word_count ? panel->word_count : 2;

	frame->low = -0.4L;
	frame->high = count - 0.6L;
	for (size_t i = 0; i < count; i++)
		svg_mark_up(stream, y_of(frame, i),
			    panel->word_count ? panel->words[i] : text_double((double)i).s);
}

/* Returns what the labels count from. That is 0, unless they would be too long, as times can be. */
static long double mark_numbers(FILE *stream, struct frame *frame, const struct panel *panel)
{
	long double margin = panel->least == panel->most ? fabs(panel->least) / 10 : 0;
	long double least = panel->least - margin, most = panel->most + margin;
	long double step = round_step(most - least, 5), first = floorl(least / step);
	int steps = (int)(ceill(most / step) - first);
	bool is_far = fabsl(first) > 1e6;

	frame->low = first * step;
	frame->high = (first + steps) * step;
	for (int i = 0; i <= steps; i++) {
		char label[64];

		snprintf(label, sizeof(label), "%.8Lg", (is_far ? i : first + i) * step);
		svg_mark_up(stream, y_of(frame, (first + i) * step), label);
	}
	return is_far ? frame->low : 0;
}

static void put_path(FILE *stream, const struct frame *frame, const struct curve *curve, bool holds)
{
	for (size_t i = 0; i < THINNED_SLOTS; i++) {
		const struct time_slot *slot = &curve->points.slots[i];
		struct point points[THINNED_SLOT_POINTS];
		size_t count = slot->is_used ? time_slot_points(slot, points) : 0;

		for (size_t at = 0; at < count; at++) {
			double x = x_of(frame, (double)points[at].ns);
			double y = y_of(frame, points[at].value);

			/* The line of no length shows a point that has a gap on either side. */
			if (!at && slot->follows_gap)
				fprintf(stream, "M%.1f %.1fh0", x, y);
			else if (holds)
				fprintf(stream, "H%.1fV%.1f", x, y);
			else
				fprintf(stream, "L%.1f %.1f", x, y);
		}
	}
}

static void put_dots(FILE *stream, const struct frame *frame, const struct curve *curve,
		     size_t source)
{
	for (size_t i = 0; i < THINNED_SLOTS; i++) {
		const struct time_slot *slot = &curve->points.slots[i];

		if (slot->is_used)
			fprintf(stream, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill=\"%s\"/>\n",
				x_of(frame, (double)slot->first.ns), y_of(frame, slot->first.value),
				svg_colour(source));
	}
}

static void put_curve(FILE *stream, const struct frame *frame, const struct time_plot *plot,
		      const struct panel *panel, size_t source)
{
	const struct curve *curve = panel->curves[source];

	fprintf(stream,
		"<path class=\"curve\" fill=\"none\" %s stroke-width=\"1.6\" stroke-linecap=\"round\" stroke-linejoin=\"round\" d=\"",
		svg_stroke(source).s);
	put_path(stream, frame, curve, holds_its_values(panel));
	if (holds_its_values(panel) && curve->last_row == plot->sources[source].rows)
		fprintf(stream, "H%.1f", x_of(frame, (double)plot->sources[source].end_ns));
	fputs("\"/>\n", stream);
	if (curve->count <= MOST_DOTS)
		put_dots(stream, frame, curve, source);
}

static void put_panel(FILE *stream, struct frame *frame, const struct time_plot *plot,
		      const struct panel *panel)
{
	long double base = 0;
	struct text heading;

	mark_times(stream, frame);
	if (!holds_its_values(panel))
		base = mark_numbers(stream, frame, panel);
	else if (panel->has_values)
		mark_words(stream, frame, panel);
	svg_axes(stream, frame->top, frame->bottom);
	if (base)
		snprintf(heading.s, sizeof(heading.s), "%s, above %.19Lg", panel->name, base);
	else
		snprintf(heading.s, sizeof(heading.s), "%s%s", panel->name,
			 panel->has_values ? "" : ": no values");
	svg_text(stream, SVG_LEFT, frame->top - 8, "font-weight=\"bold\"", heading.s);
	for (size_t source = 0; source < plot->source_count; source++)
		if (panel->curves[source])
			put_curve(stream, frame, plot, panel, source);
}

static void put_legend(FILE *stream, const struct plot_source *source, size_t index)
{
	char lost[64] = "", line[sizeof(source->label) + 128];

	if (source->lost)
		snprintf(lost, sizeof(lost), ", and %ju lost", (uintmax_t)source->lost);
	snprintf(line, sizeof(line), "%s%s%ju row%s%s", source->label.s,
		 *source->label.s ? ": " : "", (uintmax_t)source->rows,
		 source->rows == 1 ? "" : "s", lost);
	svg_legend(stream, index, LEGEND_TOP + (double)index * LEGEND_ROW, line);
}

void time_plot_write(const struct time_plot *plot, FILE *stream)
{
	int y = LEGEND_TOP + (int)plot->source_count * LEGEND_ROW, height;
	struct frame frame = { .span_ns = 10 };

	if (*plot->small_print.s)
		y += LEGEND_ROW;
	height = y + LEGEND_ROW;
	for (size_t i = 0; i < plot->panel_count; i++)
		height += PANEL_HEADING + height_of(&plot->panels[i]) + PANEL_FOOT;
	svg_begin(stream, height, "Rows against time");
	for (size_t i = 0; i < plot->source_count; i++) {
		frame.span_ns = fmax(frame.span_ns, (double)plot->sources[i].end_ns);
		put_legend(stream, &plot->sources[i], i);
	}
	if (*plot->small_print.s)
		svg_text(stream, SVG_LEGEND_X, y - LEGEND_ROW - 4, SVG_SMALL_PRINT,
			 plot->small_print.s);
	for (size_t i = 0; i < plot->panel_count; i++) {
		frame.top = y + PANEL_HEADING - LEGEND_ROW / 2;
		frame.bottom = frame.top + height_of(&plot->panels[i]);
		put_panel(stream, &frame, plot, &plot->panels[i]);
		y += PANEL_HEADING + height_of(&plot->panels[i]) + PANEL_FOOT;
	}
	if (!plot->panel_count)
		svg_text(stream, SVG_LEFT, y, "", "There are no values to plot.");
	else
		svg_text(stream, (SVG_LEFT + SVG_RIGHT) / 2.0, y + 4, SVG_CENTRED,
			 plot->has_origin ? "Time from the start" : "Time from the first row");
	svg_end(stream);
}
