// SPDX-License-Identifier: MIT
#include "time_plot.h"

#include <math.h>

struct time_plot *time_plot_new(void)
{
	return calloc(1, sizeof(struct time_plot));
}

void time_plot_free(struct time_plot *plot)
{
	for (size_t panel = 0; plot && panel < plot->panel_count; panel++)
		for (size_t source = 0; source < plot->source_count; source++)
			free(plot->panels[panel].curves[source]);
	free(plot);
}

static struct plot_source *latest_source(struct time_plot *plot)
{
	return &plot->sources[plot->source_count - 1];
}

int time_plot_add_source(struct time_plot *plot, const char *label)
{
	if (plot->source_count == PLOT_MOST_SOURCES)
		return fail(-E2BIG, "a plot can tell only %d files apart; give fewer",
			    PLOT_MOST_SOURCES);
	plot->source_count++;
	COPY_TEXT(latest_source(plot)->label.s, label);
	return 0;
}

int time_plot_panel(struct time_plot *plot, const char *name)
{
	char kept[sizeof(plot->panels[0].name)];

	COPY_TEXT(kept, name);
	for (size_t i = 0; i < plot->panel_count; i++)
		if (!strcmp(plot->panels[i].name, kept))
			return (int)i;
	if (plot->panel_count == PLOT_MOST_PANELS)
		return fail(-E2BIG, "a plot has room for %d columns; leave some out",
			    PLOT_MOST_PANELS);
	COPY_TEXT(plot->panels[plot->panel_count].name, kept);
	return (int)plot->panel_count++;
}

int time_plot_begin_row(struct time_plot *plot, int64_t time_ns, uint64_t lost)
{
	struct plot_source *source = latest_source(plot);
	uint64_t after_ns;

	if (!source->rows && !plot->has_origin)
		plot->first_ns = time_ns;
	after_ns = (uint64_t)time_ns - (uint64_t)plot->first_ns;
	if (time_ns < plot->first_ns || after_ns < source->end_ns)
		return fail(
			-EINVAL,
			"time_ns goes backwards; sort the rows, and give each run a file of its own");
	source->end_ns = after_ns;
	source->follows_gap = lost;
	source->lost += lost;
	source->rows++;
	return 0;
}

static int add_point(struct time_plot *plot, struct panel *panel, double value)
{
	const struct plot_source *source = latest_source(plot);
	struct curve **curve = &panel->curves[plot->source_count - 1];

	if (!*curve)
		*curve = calloc(1, sizeof(**curve));
	if (!*curve)
		return fail_memory();
	if ((*curve)->last_row == source->rows)
		return fail(-EINVAL, "two columns are called '%s'; rename one", panel->name);
	thinned_add(&(*curve)->points, (struct point){ source->end_ns, value },
		    !(*curve)->count || source->follows_gap ||
			    (*curve)->last_row != source->rows - 1);
	(*curve)->count++;
	(*curve)->last_row = source->rows;

	if (!panel->has_values || value < panel->least)
		panel->least = value;
	if (!panel->has_values || value > panel->most)
		panel->most = value;
	panel->has_values = true;
	panel->has_more_than_levels |= value != 0 && value != 1;
	return 0;
}

/* Otherwise one spoilt cell would make a whole column of numbers into statuses. */
static int refuse_mixture(const struct panel *panel, const char *word)
{
	return fail(
		-EINVAL,
		"the column '%s' has numbers, but '%s' is no number; correct that cell, or leave it empty",
		panel->name, word);
}

int time_plot_add_number(struct time_plot *plot, size_t panel, double value)
{
	if (!isfinite(value))
		return 0;
	if (plot->panels[panel].word_count)
		return refuse_mixture(&plot->panels[panel], plot->panels[panel].words[0]);
	return add_point(plot, &plot->panels[panel], value);
}

int time_plot_add_word(struct time_plot *plot, size_t index, const char *word)
{
	struct panel *panel = &plot->panels[index];
	char kept[sizeof(panel->words[0])];
	size_t place = 0;

	COPY_TEXT(kept, word);
	if (panel->has_values && !panel->word_count)
		return refuse_mixture(panel, kept);
	while (place < panel->word_count && strcmp(panel->words[place], kept) != 0)
		place++;
	if (place == PANEL_MOST_WORDS)
		return fail(
			-E2BIG,
			"'%s' has over %d different words; write numbers with a point, or leave the column out",
			panel->name, PANEL_MOST_WORDS);
	if (place == panel->word_count) {
		COPY_TEXT(panel->words[place], kept);
		panel->word_count++;
	}
	return add_point(plot, panel, (double)place);
}

void time_plot_end_source(struct time_plot *plot, int64_t end_ns)
{
	struct plot_source *source = latest_source(plot);
	uint64_t after_ns = (uint64_t)end_ns - (uint64_t)plot->first_ns;

	if ((source->rows || plot->has_origin) && end_ns > plot->first_ns &&
	    after_ns > source->end_ns)
		source->end_ns = after_ns;
}
