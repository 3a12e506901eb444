// SPDX-License-Identifier: MIT
#include "saved_rows.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>

#include "common/report/report.h"
#include "feed/feed_cells.h"
#include "feed/feed_json.h"
#include "svg_parts.h"

#define NO_CELL SIZE_MAX
#define NO_PANEL INT_MAX
#define NO_SEQ (-1)
#define MOST_CELLS (PLOT_MOST_PANELS + 2)

struct saved_rows {
	struct time_plot *plot;
	struct feed_lines lines;
	int64_t last_seq;

	/* The rest is for CSV. */
	struct feed_cells *cells;
	size_t width; /* 0 until the header has come */
	size_t time_cell, seq_cell;
	int panels[MOST_CELLS]; /* NO_PANEL for those two, and for a column with no name */
};

static void saved_rows_clear(struct saved_rows *file)
{
	feed_lines_clear(&file->lines);
	feed_cells_free(file->cells);
}

bool names_saved_rows(const char *path)
{
	const char *ending = strrchr(path, '.');

	return ending && (!strcasecmp(ending, ".csv") || !strcasecmp(ending, ".jsonl"));
}

/* A long double holds any 64-bit time exactly. */
static bool read_number(const char *text, long double *number)
{
	char *end;

	*number = strtold(text, &end);
	return end != text && !*end;
}

static bool fits_64_bits(long double number)
{
	return fabsl(number) < 0x1p63L;
}

/* Either may be NAN, for one that the row lacks. */
static int begin_row(struct saved_rows *file, long double time_ns, long double seq)
{
	int64_t last_seq = file->last_seq;
	uint64_t lost = 0;

	if (!fits_64_bits(time_ns))
		return fail(-EINVAL,
			    "the row has no number as time_ns; give rows as offletctl saved them");
	file->last_seq = fits_64_bits(seq) && seq >= 0 ? (int64_t)seq : NO_SEQ;
	if (last_seq != NO_SEQ && file->last_seq > last_seq)
		lost = file->last_seq - last_seq - 1;
	return time_plot_begin_row(file->plot, (int64_t)time_ns, lost);
}

static int refuse_cell(const struct saved_rows *file, size_t cell)
{
	return feed_refuse_at(&file->lines, file->cells->line, cell + 1);
}

static int read_header(struct saved_rows *file)
{
	const struct feed_cells *cells = file->cells;

	file->time_cell = file->seq_cell = NO_CELL;
	for (size_t cell = 0; cell < cells->count; cell++) {
		int panel = NO_PANEL;

		if (file->time_cell == NO_CELL && !strcmp(cells->at[cell], "time_ns"))
			file->time_cell = cell;
		else if (file->seq_cell == NO_CELL && !strcmp(cells->at[cell], "seq"))
			file->seq_cell = cell;
		else if (*cells->at[cell])
			panel = time_plot_panel(file->plot, cells->at[cell]);
		if (cell == MOST_CELLS && panel >= 0)
			panel = fail(-E2BIG, "there are too many columns to plot; leave some out");
		if (panel < 0)
			return refuse_cell(file, cell);
		file->panels[cell] = panel;
	}
	if (file->time_cell == NO_CELL) {
		set_failure(
			"the header has no column time_ns; give rows as offletctl saved them, with commas between cells");
		return refuse_cell(file, 0);
	}
	file->width = cells->count;
	return 0;
}

static long double number_in(const struct feed_cells *cells, size_t cell)
{
	long double number;

	if (cell == NO_CELL || !read_number(cells->at[cell], &number))
		return NAN;
	return number;
}

static int add_cell(struct time_plot *plot, size_t panel, const char *text)
{
	char *end;
	double number = strtod(text, &end);

	if (!*text)
		return 0;
	if (*end)
		return time_plot_add_word(plot, panel, text);
	return time_plot_add_number(plot, panel, number);
}

static int add_csv_line(struct saved_rows *file, struct feed_line line)
{
	struct feed_cells *cells = file->cells;
	int result = feed_cells_add_line(cells, &file->lines, line);

	if (result < 1)
		return result;
	if (!file->width)
		return read_header(file);
	if (cells->count != file->width) {
		set_failure("the row has %zu cell%s, but the header has %zu; mend it, or remove it",
			    cells->count, cells->count == 1 ? "" : "s", file->width);
		return refuse_cell(file, 0);
	}
	if (begin_row(file, number_in(cells, file->time_cell), number_in(cells, file->seq_cell)))
		return refuse_cell(file, file->time_cell);
	for (size_t cell = 0; cell < cells->count; cell++)
		if (file->panels[cell] != NO_PANEL &&
		    add_cell(file->plot, file->panels[cell], cells->at[cell]))
			return refuse_cell(file, cell);
	return 0;
}

static long double number_at(const json_t *row, const char *key)
{
	const json_t *value = json_object_get(row, key);

	if (json_is_integer(value))
		return json_integer_value(value);
	return json_is_real(value) ? json_real_value(value) : NAN;
}

static int add_member(struct time_plot *plot, const char *key, const json_t *value)
{
	int panel = time_plot_panel(plot, key);

	if (panel < 0)
		return panel;
	if (json_is_null(value))
		return 0;
	if (json_is_string(value))
		return time_plot_add_word(plot, panel, json_string_value(value));
	if (json_is_number(value))
		return time_plot_add_number(plot, panel, json_number_value(value));
	if (json_is_boolean(value))
		return time_plot_add_number(plot, panel, json_is_true(value));
	return fail(-EINVAL, "'%s' is neither a number nor a word; leave it out", key);
}

static int add_json_line(struct saved_rows *file, struct feed_line line)
{
	auto_json json_t *row = NULL;
	json_error_t error;
	const char *key;
	json_t *value;
	int err;

	if (feed_line_has_only(line, " \t"))
		return 0;
	row = json_loadb(line.text, line.length, 0, &error);
	if (!row) {
		set_failure("%s; give each row as one JSON object, on a line of its own",
			    error.text);
		return feed_refuse_at(&file->lines, file->lines.number, error.column);
	}
	err = begin_row(file, number_at(row, "time_ns"), number_at(row, "seq"));
	json_object_foreach(row, key, value)
		if (!err && strcmp(key, "time_ns") != 0 && strcmp(key, "seq") != 0)
			err = add_member(file->plot, key, value);
	return err ? feed_refuse_at(&file->lines, file->lines.number, 1) : 0;
}

/* Like feed_lines_next(), but it waits for a FIFO. */
static int next_line(struct feed_lines *lines, struct feed_line *line)
{
	int result;

	while ((result = feed_lines_next(lines, line)) == -EAGAIN)
		poll(&(struct pollfd){ .fd = lines->fd, .events = POLLIN }, 1, -1);
	return result;
}

/* The first line shows the format, since --format can put either in a file of any name. */
static int read_lines(struct saved_rows *file)
{
	struct feed_line line;
	bool is_json;
	int result;

	do
		result = next_line(&file->lines, &line);
	while (result == 1 && feed_line_has_only(line, " \t"));
	is_json = result == 1 && feed_json_begins(line);
	for (; result == 1; result = next_line(&file->lines, &line)) {
		int err = is_json ? add_json_line(file, line) : add_csv_line(file, line);

		if (err)
			return err;
	}
	return result ? result : feed_cells_end(file->cells, &file->lines);
}

int saved_rows_plot(struct time_plot *plot, const char *path)
{
	struct saved_rows file cleanup(saved_rows_clear) = { .plot = plot, .last_seq = NO_SEQ };
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	int err;

	if (fd < 0)
		return fail(-errno, "can't open %s: %m; give rows that were saved with --output",
			    path);
	file.cells = feed_cells_new();
	if (!file.cells)
		return fail_memory();
	feed_cells_restart(file.cells, ',');
	err = feed_lines_init(&file.lines, fd, path);
	if (!err)
		err = time_plot_add_source(plot, svg_file_label(path).s);
	if (!err)
		err = read_lines(&file);
	if (!err && !plot->sources[plot->source_count - 1].rows)
		return fail(-ENODATA, "%s has no rows; give rows that were saved with --output",
			    path);
	return err;
}
