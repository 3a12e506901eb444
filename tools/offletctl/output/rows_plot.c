// SPDX-License-Identifier: MIT
#include "rows_plot.h"

#include <sys/param.h>

#include "rows.h"
#include "terminal.h"

_Static_assert(ROWS_MOST_COLUMNS <= PLOT_MOST_PANELS, "raise PLOT_MOST_PANELS");

int rows_plot_open(struct rows_plot *gathered)
{
	gathered->plot = time_plot_new();
	if (!gathered->plot)
		return fail_memory();
	return time_plot_add_source(gathered->plot, "");
}

void rows_plot_label(struct rows_plot *gathered, const json_t *report)
{
	struct time_plot *plot = gathered->plot;

	COPY_TEXT(plot->sources[0].label.s, report_string(report, "name"));
	plot->small_print = origin_text(report);
	plot->has_origin = report_is_simulated(report);
}

static int add_value(struct time_plot *plot, size_t panel, uint32_t type, uint64_t bits)
{
	auto_json json_t *value = NULL;

	/* Most cells are of this kind, and they need no JSON value in between. */
	if (type == HYPLET_LONG)
		return time_plot_add_number(plot, panel, (double)(int64_t)bits);
	value = report_value(type, bits);
	if (type == HYPLET_READING)
		return time_plot_add_word(plot, panel, value_text(value).s);
	if (json_is_null(value))
		return 0;
	return time_plot_add_number(plot, panel, json_number_value(value));
}

/* No two columns share a name, so each has the panel of its own number. */
static void add_panels(const struct rows *rows)
{
	for (size_t column = 0; column < rows->count; column++)
		time_plot_panel(rows->svg.plot, rows->names[column]);
}

void rows_plot_add(struct rows *rows, const struct hyplet_row *row)
{
	struct rows_plot *gathered = &rows->svg;
	struct time_plot *plot = gathered->plot;
	bool follows_gap = rows->written && row->seq > gathered->next_seq;

	if (!rows->written)
		add_panels(rows);
	/* A hyplet can write over its ring, so the order of the times is not to be trusted. */
	gathered->latest_ns = MAX(gathered->latest_ns, MIN(row->time_ns, INT64_MAX));
	time_plot_begin_row(plot, (int64_t)gathered->latest_ns,
			    follows_gap ? row->seq - gathered->next_seq : 0);
	gathered->next_seq = row->seq + 1;
	for (size_t column = 0; column < plot->panel_count; column++)
		if (!row_is_null(row, column) &&
		    add_value(plot, column, rows->types[column], row->values[column]) == -ENOMEM)
			gathered->lacks_memory = true;
}

int rows_plot_write(struct rows *rows, uint64_t end_ns)
{
	if (rows->svg.lacks_memory)
		return fail_memory();
	add_panels(rows);
	time_plot_end_source(rows->svg.plot, (int64_t)end_ns);
	time_plot_write(rows->svg.plot, rows->sink.stream);
	return sink_flush(&rows->sink);
}
