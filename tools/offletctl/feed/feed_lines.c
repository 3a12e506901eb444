// SPDX-License-Identifier: MIT
#include "feed_lines.h"

#include <poll.h>
#include <sys/stat.h>

#define BUFFER_SIZE (4 * FEED_LONGEST_LINE)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define EXCERPT_SIZE 48

int feed_lines_init(struct feed_lines *lines, int fd, const char *name)
{
	struct stat about;

	*lines = (struct feed_lines){ .fd = fd, .name = name };
	if (fstat(fd, &about))
		return fail(-errno, "can't read %s: %m; give a file of rows", name);
	if (S_ISDIR(about.st_mode))
		return fail(-EISDIR, "%s is a folder; give a file of rows", name);
	lines->is_file = S_ISREG(about.st_mode);
	lines->buffer = malloc(BUFFER_SIZE);
	return lines->buffer ? 0 : fail_memory();
}

void feed_lines_clear(struct feed_lines *lines)
{
	free(take(lines->buffer));
}

struct feed_lines feed_lines_preview(const struct feed_lines *lines)
{
	struct feed_lines preview = *lines;

	preview.is_preview = true;
	return preview;
}

/* Standard input is shared with other programs, so it is polled and never made non-blocking. */
static int read_more(struct feed_lines *lines)
{
	struct pollfd input = { .fd = lines->fd, .events = POLLIN };
	ssize_t got;

	if (lines->is_preview || (!lines->is_file && poll(&input, 1, 0) < 1))
		return -EAGAIN;
	lines->end -= lines->start;
	memmove(lines->buffer, lines->buffer + lines->start, lines->end);
	lines->start = 0;
	got = read(lines->fd, lines->buffer + lines->end, BUFFER_SIZE - lines->end);
	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return -EAGAIN;
	if (got < 0)
		return fail(-errno, "can't read %s after line %ju: %m; check the file and its disk",
			    lines->name, (uintmax_t)lines->number);
	lines->read_count++;
	lines->end += got;
	lines->has_ended = !got;
	return 0;
}

static bool ends_text(char c)
{
	return c == '\n' || c == '\r' || !c;
}

/* Like feed_lines_next(), from the bytes in the buffer alone */
static int cut_line(struct feed_lines *lines, struct feed_line *line)
{
	const char *text;
	size_t length = 0, left;

	if (lines->after_return && lines->start < lines->end) {
		lines->start += lines->buffer[lines->start] == '\n';
		lines->after_return = false;
	}
	text = lines->buffer + lines->start;
	left = lines->end - lines->start;
	while (length < left && !ends_text(text[length]))
		length++;

	if (length > FEED_LONGEST_LINE) {
		set_failure("the line is over %lu KiB long; give each row a line of its own",
			    FEED_LONGEST_LINE >> 10);
		return feed_refuse_at(lines, lines->number + 1, 1);
	}
	if (length == left && !lines->has_ended)
		return -EAGAIN;
	if (!left)
		return 0;
	if (length < left && !text[length]) {
		set_failure(
			"the line has a zero byte, as UTF-16 and a spreadsheet's own files have; save the rows as CSV in UTF-8");
		return feed_refuse_at(lines, lines->number + 1, 1);
	}

	lines->start += length;
	if (length < left)
		lines->after_return = lines->buffer[lines->start++] == '\r';
	lines->number++;
	*line = (struct feed_line){ .text = text, .length = length };
	return 1;
}

static void skip_byte_order_mark(struct feed_line *line)
{
	size_t size = strlen(BYTE_ORDER_MARK);

	if (line->length >= size && !memcmp(line->text, BYTE_ORDER_MARK, size)) {
		line->text += size;
		line->length -= size;
	}
}

/* A file is read ahead of need, for the sake of feed_lines_preview(). */
static bool is_running_low(const struct feed_lines *lines)
{
	return lines->is_file && !lines->has_ended && !lines->is_preview &&
	       lines->end - lines->start < FEED_LONGEST_LINE;
}

int feed_lines_next(struct feed_lines *lines, struct feed_line *line)
{
	int result = is_running_low(lines) ? read_more(lines) : 0;

	while (!result) {
		result = cut_line(lines, line);
		if (result == 1 && lines->number == 1)
			skip_byte_order_mark(line);
		if (result != -EAGAIN)
			return result;
		result = read_more(lines);
	}
	return result;
}

bool feed_line_has_only(struct feed_line line, const char *set)
{
	for (size_t i = 0; i < line.length; i++)
		if (!strchr(set, line.text[i]))
			return false;
	return true;
}

int feed_refuse_at(const struct feed_lines *lines, uint64_t line, size_t column)
{
	return fail(-EINVAL, "%s:%ju:%zu: %s", text_plain(lines->name).s, (uintmax_t)line, column,
		    failure());
}

struct text feed_excerpt(const char *text)
{
	char start[EXCERPT_SIZE + sizeof("...")];

	if (!copy_text(start, EXCERPT_SIZE, text))
		memcpy(start + strlen(start), "...", sizeof("..."));
	return text_plain(start);
}
