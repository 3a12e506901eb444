// SPDX-License-Identifier: MIT
#include "feed_file.h"

#include <fcntl.h>
#include <poll.h>

#include "feed_json.h"

#define MOST_READS_FOR_A_ROW 16

int feed_file_open(const char *path, const struct hyplet_columns *columns, struct feed_file **ret)
{
	struct feed_file *file cleanup(feed_file_close_p) = calloc(1, sizeof(*file));
	bool is_stdin = !strcmp(path, "-");
	int err;

	if (!file)
		return fail_memory();
	file->own_fd = -1;
	file->columns = *columns;
	file->name = strdup(is_stdin ? "standard input" : path);
	file->csv.cells = feed_cells_new();
	if (!file->name || !file->csv.cells)
		return fail_memory();
	if (!is_stdin) {
		file->own_fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		if (file->own_fd < 0)
			return fail(-errno, "can't open %s: %m; give a readable file of rows",
				    path);
	}
	err = feed_lines_init(&file->lines, is_stdin ? STDIN_FILENO : file->own_fd, file->name);
	if (err)
		return err;
	*ret = take(file);
	return 0;
}

void feed_file_close(struct feed_file *file)
{
	if (!file)
		return;
	feed_lines_clear(&file->lines);
	feed_cells_free(file->csv.cells);
	close_p(&file->own_fd);
	free(file->name);
	free(file);
}

/* A file with no rows is more likely the output of a program that failed than an empty job. */
static int check_end(const struct feed_file *file)
{
	int err = feed_csv_end(&file->csv, &file->columns, &file->lines);

	if (err || file->row_count)
		return err;
	set_failure(
		"there are no rows; give CSV with a header, or JSON Lines, with the column%s %s",
		file->columns.count > 1 ? "s" : "", feed_columns_list(&file->columns).s);
	return feed_refuse_at(&file->lines, file->lines.number + 1, 1);
}

static int add_line(struct feed_file *file, struct feed_line line, uint64_t *row)
{
	if (file->format == FEED_UNKNOWN_YET) {
		if (feed_line_has_only(line, " \t"))
			return 0;
		file->format = feed_json_begins(line) ? FEED_JSON : FEED_CSV;
	}
	if (file->format == FEED_JSON)
		return feed_json_add_line(&file->columns, &file->lines, line, row,
					  &file->unwired_keys);
	return feed_csv_add_line(&file->csv, &file->columns, &file->lines, line, row);
}

int feed_file_read(struct feed_file *file, uint64_t *row)
{
	uint64_t first_read = file->lines.read_count;

	for (;;) {
		struct feed_line line;
		int result;

		/* The caller must get to hear a stop, even if empty lines come for ever. */
		if (file->lines.read_count > first_read + MOST_READS_FOR_A_ROW)
			return -EAGAIN;
		result = feed_lines_next(&file->lines, &line);

		if (result < 0)
			return result;
		if (!result)
			return check_end(file);
		result = add_line(file, line, row);
		if (result == 1)
			file->row_count++;
		if (result)
			return result;
	}
}

int feed_file_await_row(struct feed_file *file, uint64_t *row)
{
	int result;

	while ((result = feed_file_read(file, row)) == -EAGAIN)
		poll(&(struct pollfd){ .fd = file->lines.fd, .events = POLLIN }, 1,
		     FEED_PATIENCE_MS);
	return result;
}

uint64_t feed_file_line(const struct feed_file *file)
{
	return file->format == FEED_CSV ? file->csv.cells->line : file->lines.number;
}
