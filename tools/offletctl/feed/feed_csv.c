// SPDX-License-Identifier: MIT
#include "feed_csv.h"

/*
 * Separators at the end of a row are harmless, with one exception. Between commas, a decimal comma
 * makes one cell more, and what that pushes out of the row may be an empty remark.
 */
static bool has_harmless_tail(const struct feed_header *header, const struct feed_cells *cells,
			      const struct hyplet_columns *columns)
{
	for (size_t cell = header->width; cell < cells->count; cell++)
		if (*cells->at[cell])
			return false;
	for (size_t column = 0; column < columns->count; column++)
		if (header->cell_of[column] == header->width - 1)
			return true;
	return header->separator != ',';
}

static int check_width(const struct feed_csv *csv, const struct hyplet_columns *columns,
		       const struct feed_lines *lines)
{
	const struct feed_header *header = &csv->header;
	const struct feed_cells *cells = csv->cells;

	if (cells->count < header->named_width) {
		set_failure(
			"the row has only %zu of the header's %zu cells; fill it in, with the same separator",
			cells->count, header->named_width);
		return feed_refuse_at(lines, cells->line, cells->count + 1);
	}
	if (cells->count <= header->width || has_harmless_tail(header, cells, columns))
		return 0;
	set_failure(
		"the row has %zu cells, but the header has %zu; %s", cells->count, header->width,
		header->separator == ',' ?
			"name every column, and write decimals with a point or put them in quotes" :
			"name every column");
	return feed_refuse_at(lines, cells->line, header->width + 1);
}

static void learn_from_row(struct feed_csv *csv, const struct feed_cells *cells,
			   const struct hyplet_columns *columns)
{
	for (size_t column = 0; column < columns->count; column++)
		if (csv->header.cell_of[column] < cells->count)
			feed_number_learn(&csv->marks, cells->at[csv->header.cell_of[column]]);
}

static bool knows_a_mark(const struct feed_csv *csv)
{
	return csv->marks.has_point || csv->marks.has_comma;
}

/* A cosine with decimal commas begins 1,000 and 0,998. The second number explains the first. */
static int look_ahead(struct feed_csv *csv, const struct hyplet_columns *columns,
		      const struct feed_lines *lines)
{
	struct feed_cells *cells cleanup(feed_cells_free_p) = feed_cells_new();
	struct feed_lines preview = feed_lines_preview(lines);
	struct feed_line line;

	if (!cells)
		return fail_memory();
	csv->has_looked_ahead = true;
	learn_from_row(csv, csv->cells, columns);
	feed_cells_restart(cells, csv->header.separator);
	while (!knows_a_mark(csv) && feed_lines_next(&preview, &line) == 1) {
		int result = feed_cells_add_line(cells, &preview, line);

		/* The fault is reported when its turn comes. */
		if (result < 0)
			break;
		if (result)
			learn_from_row(csv, cells, columns);
	}
	return 0;
}

static int read_row(struct feed_csv *csv, const struct hyplet_columns *columns,
		    const struct feed_lines *lines, uint64_t *row)
{
	int err = check_width(csv, columns, lines);

	if (err)
		return err;
	for (size_t i = 0; i < columns->count; i++) {
		const struct hyplet_column *column = &columns->at[i];
		size_t cell = csv->header.cell_of[i];
		const char *text = csv->cells->at[cell];

		if (!knows_a_mark(csv) && !csv->has_looked_ahead && feed_number_is_ambiguous(text))
			err = look_ahead(csv, columns, lines);
		if (err)
			return err;
		if (feed_number_read(&csv->marks, text, column->name, column->type == HYPLET_DOUBLE,
				     &row[i]))
			return feed_refuse_at(lines, csv->cells->line, cell + 1);
	}
	return 1;
}

int feed_csv_add_line(struct feed_csv *csv, const struct hyplet_columns *columns,
		      const struct feed_lines *lines, struct feed_line line, uint64_t *row)
{
	int result;

	if (!csv->header.is_found) {
		result = feed_header_add_line(&csv->header, csv->cells, columns, lines, line);
		csv->marks.has_semicolons = csv->header.separator == ';' && csv->header.width > 1;
		return result;
	}
	result = feed_cells_add_line(csv->cells, lines, line);
	if (result < 1)
		return result;
	return read_row(csv, columns, lines, row);
}

int feed_csv_end(const struct feed_csv *csv, const struct hyplet_columns *columns,
		 const struct feed_lines *lines)
{
	int err = feed_cells_end(csv->cells, lines);

	if (!err && !csv->header.is_found && csv->header.skipped)
		err = feed_header_refuse(&csv->header, columns, lines);
	return err;
}
