// SPDX-License-Identifier: MIT
/* The header is the first line that names any of the hyplet's columns. */
#include "feed_header.h"

#define MOST_LINES_ABOVE 20
#define MOST_NAMES_SHOWN 12
#define NOT_IN_HEADER SIZE_MAX

/* NumPy's savetxt() puts "# " before its header. */
static const char *name_in(const struct feed_cells *cells, size_t cell)
{
	const char *name = cells->at[cell];

	return cell ? name : name + strspn(name, "# ");
}

static size_t count_columns(const struct feed_cells *cells, const struct hyplet_columns *columns)
{
	size_t count = 0;

	for (size_t cell = 0; cell < cells->count; cell++)
		count += feed_columns_find(columns, name_in(cells, cell)) != FEED_NO_COLUMN;
	return count;
}

/*
 * The separator that brings out the most columns, or else the most cells. A header of one cell
 * shows none. It gets the first, so that its rows can have decimal commas.
 */
static char choose_separator(struct feed_cells *cells, const struct hyplet_columns *columns,
			     const struct feed_lines *lines, struct feed_line line)
{
	size_t most_columns = 0, most_cells = 0;
	char best = ';';

	for (const char *separator = ";,\t"; *separator; separator++) {
		size_t found;

		feed_cells_restart(cells, *separator);
		/* The wrong separator may well trip over a quote. The cells before it still count.
		 */
		feed_cells_add_line(cells, lines, line);
		found = count_columns(cells, columns);
		if (found > most_columns || (found == most_columns && cells->count > most_cells)) {
			most_columns = found;
			most_cells = cells->count;
			best = *separator;
		}
	}
	return best;
}

/* Fills @list with the first few of the row's names, and returns how many it has in all. */
static size_t list_names(const struct feed_cells *cells, struct text *list)
{
	size_t count = 0;

	*list = (struct text){};
	for (size_t cell = 0; cell < cells->count; cell++) {
		if (!*cells->at[cell])
			continue;
		if (count < MOST_NAMES_SHOWN)
			text_list_add(list, feed_excerpt(cells->at[cell]).s);
		if (count++ == MOST_NAMES_SHOWN)
			text_list_add(list, "...");
	}
	return count;
}

int feed_header_refuse(const struct feed_header *header, const struct hyplet_columns *columns,
		       const struct feed_lines *lines)
{
	set_failure(
		"no header names the column '%s', and this line has %s; start the file with a line that names %s%s",
		text_plain(columns->at[0].name).s,
		header->fullest_count ? header->fullest_names.s : "a stray quote",
		feed_columns_list(columns).s,
		columns->count > 1 ? ", between commas, semicolons or tabs" : "");
	return feed_refuse_at(lines, header->fullest_line, 1);
}

static int skip_line(struct feed_header *header, const struct feed_cells *cells,
		     const struct hyplet_columns *columns, const struct feed_lines *lines,
		     struct feed_line line)
{
	bool is_numbers = feed_line_has_only(line, "0123456789+-.eE,;\t\" ");
	struct text names;
	size_t count = list_names(cells, &names);

	if (!header->skipped++ || (count > header->fullest_count && !is_numbers)) {
		header->fullest_count = count;
		header->fullest_line = cells->line;
		header->fullest_names = names;
	}
	if (is_numbers || header->skipped > MOST_LINES_ABOVE)
		return feed_header_refuse(header, columns, lines);
	return 0;
}

static int find_columns(struct feed_header *header, const struct feed_cells *cells,
			const struct hyplet_columns *columns, const struct feed_lines *lines)
{
	for (size_t column = 0; column < columns->count; column++)
		header->cell_of[column] = NOT_IN_HEADER;
	for (size_t cell = 0; cell < cells->count; cell++) {
		int column = feed_columns_find(columns, name_in(cells, cell));

		if (*cells->at[cell])
			header->named_width = cell + 1;
		header->unwired |= feed_columns_unwired_bit(columns, name_in(cells, cell));
		if (column == FEED_NO_COLUMN)
			continue;
		if (header->cell_of[column] != NOT_IN_HEADER) {
			set_failure("'%s' is also the name of column %zu; rename or remove one",
				    feed_excerpt(cells->at[cell]).s, header->cell_of[column] + 1);
			return feed_refuse_at(lines, cells->line, cell + 1);
		}
		header->cell_of[column] = cell;
	}
	for (size_t column = 0; column < columns->count; column++) {
		struct text names;

		if (header->cell_of[column] != NOT_IN_HEADER)
			continue;
		list_names(cells, &names);
		set_failure("the header has %s, but no column '%s'; the hyplet needs %s", names.s,
			    text_plain(columns->at[column].name).s, feed_columns_list(columns).s);
		return feed_refuse_at(lines, cells->line, header->named_width + 1);
	}
	header->width = cells->count;
	header->is_found = true;
	return 0;
}

int feed_header_add_line(struct feed_header *header, struct feed_cells *cells,
			 const struct hyplet_columns *columns, const struct feed_lines *lines,
			 struct feed_line line)
{
	int result;

	if (!cells->is_open) {
		header->separator = choose_separator(cells, columns, lines, line);
		feed_cells_restart(cells, header->separator);
	}
	result = feed_cells_add_line(cells, lines, line);
	if (!result)
		return 0;
	if (count_columns(cells, columns))
		return result < 0 ? result : find_columns(header, cells, columns, lines);
	/* A title may have quotes anywhere. */
	cells->is_open = false;
	return skip_line(header, cells, columns, lines, line);
}
