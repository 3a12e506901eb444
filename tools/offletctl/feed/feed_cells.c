// SPDX-License-Identifier: MIT
#include "feed_cells.h"

#define NO_BREAK "\u00a0"

struct feed_cells *feed_cells_new(void)
{
	struct feed_cells *cells = calloc(1, sizeof(*cells));

	if (cells)
		feed_cells_restart(cells, ',');
	return cells;
}

void feed_cells_free(struct feed_cells *cells)
{
	if (cells)
		csv_free(&cells->parser);
	free(cells);
}

/* Left to itself, libcsv takes a tab for a space, even where tabs separate the cells. */
static int is_space_but_no_tab(unsigned char c)
{
	return c == ' ';
}

void feed_cells_restart(struct feed_cells *cells, char separator)
{
	csv_free(&cells->parser);
	/* A lax parser would let a stray quote swallow the rows up to the next one. */
	csv_init(&cells->parser, CSV_STRICT);
	csv_set_delim(&cells->parser, separator);
	if (separator == '\t')
		csv_set_space_func(&cells->parser, is_space_but_no_tab);
	cells->is_open = false;
	cells->count = 0;
}

/* How many bytes of space the @length bytes at @text begin with, or end with: 0, 1 or 2 */
static size_t space_at_edge(const char *text, size_t length, bool at_end)
{
	if (length >= 1 && strchr(" \t\n", text[at_end ? length - 1 : 0]))
		return 1;
	if (length >= 2 && !memcmp(at_end ? text + length - 2 : text, NO_BREAK, 2))
		return 2;
	return 0;
}

/* Each cell has a separator or a line's end after it in the row, which leaves room for its zero. */
static void keep_cell(void *bytes, size_t length, void *context)
{
	struct feed_cells *cells = context;
	char *kept = cells->text + cells->used;
	const char *text = bytes;
	size_t space;

	while ((space = space_at_edge(text, length, true)))
		length -= space;
	while ((space = space_at_edge(text, length, false))) {
		text += space;
		length -= space;
	}
	memcpy(kept, text, length);
	kept[length] = '\0';
	cells->used += length + 1;
	cells->at[cells->count++] = kept;
}

static void end_row(int unused, void *context)
{
	((struct feed_cells *)context)->is_open = false;
}

static bool parse(struct feed_cells *cells, const char *text, size_t length)
{
	return csv_parse(&cells->parser, text, length, keep_cell, end_row, cells) == length;
}

static int refuse_open_quote(const struct feed_cells *cells, const struct feed_lines *lines)
{
	set_failure("the quote that opens this cell is not closed; close it, or remove it");
	return feed_refuse_at(lines, cells->line, cells->count + 1);
}

int feed_cells_add_line(struct feed_cells *cells, const struct feed_lines *lines,
			struct feed_line line)
{
	if (!cells->is_open) {
		cells->count = cells->used = cells->row_length = 0;
		cells->line = lines->number;
		/* A spreadsheet saves an empty row as its separators. */
		if (feed_line_has_only(line, ",; \t"))
			return 0;
	}
	cells->is_open = true;
	cells->row_length += line.length + 1;
	if (cells->row_length > sizeof(cells->text))
		return refuse_open_quote(cells, lines);
	if (!parse(cells, line.text, line.length) || !parse(cells, "\n", 1)) {
		if (csv_error(&cells->parser) != CSV_EPARSE)
			return fail_memory();
		if (lines->number != cells->line)
			return refuse_open_quote(cells, lines);
		set_failure(
			"a quote stands in the middle of this cell; put the whole cell in quotes, and double each quote inside it");
		return feed_refuse_at(lines, cells->line, cells->count + 1);
	}
	/* Cells that are all empty have nothing but their terminators. */
	return !cells->is_open && cells->used > cells->count;
}

int feed_cells_end(const struct feed_cells *cells, const struct feed_lines *lines)
{
	return cells->is_open ? refuse_open_quote(cells, lines) : 0;
}
