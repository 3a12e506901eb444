// SPDX-License-Identifier: MIT
#include "source.h"

#include <stdarg.h>

#include "decode.h"
#include "common/util/remedy.h"
#include "common/util/text.h"

#define SHOWN_COLUMNS 160
#define FILE_START ((struct position){ .line = 1, .column = 1, .length = 1 })
#define BYTE_ORDER_MARK "\ufeff"

/* The first character of @text that a task file may not hold, which may be its terminator */
static char *first_forbidden(char *text)
{
	for (;;) {
		uint32_t code;
		size_t length = text_character(text, &code);

		if (!length || code == 0x7f)
			return text;
		if (code < ' ' && code != '\t' && code != '\r' && code != '\n')
			return text;
		text += length;
	}
}

/* Drop a byte order mark, and turn each CR LF or lone CR into LF. */
static void make_plain(char *text)
{
	const char *from = text;
	char *to = text;

	if (!strncmp(from, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		from += strlen(BYTE_ORDER_MARK);
	for (; *from; from++) {
		if (*from != '\r')
			*to++ = *from;
		else if (from[1] != '\n')
			*to++ = '\n';
	}
	*to = '\0';
}

static bool is_no_break_space(const char *text)
{
	return !strncmp(text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE));
}

/* Copies a run of @blanks and no-break spaces, with a plain space for each of the latter. */
static void copy_gap(char **to, const char **from, const char *blanks)
{
	for (;;) {
		if (is_no_break_space(*from)) {
			*(*to)++ = ' ';
			*from += strlen(NO_BREAK_SPACE);
		} else if (**from && strchr(blanks, **from)) {
			*(*to)++ = *(*from)++;
		} else {
			return;
		}
	}
}

static void copy_until(char **to, const char **from, const char *ends)
{
	size_t length = strcspn(*from, ends);

	memmove(*to, *from, length);
	*to += length;
	*from += length;
}

/*
 * Text from a web page has no-break spaces, which to YAML are letters. Those before a line's first
 * word and after its key become plain. Those in a value are the author's, and stay.
 */
static void mend_no_break_spaces(char *text)
{
	const char *from = text;
	char *to = text;

	while (*from) {
		copy_gap(&to, &from, " \t-");
		copy_until(&to, &from, ": \n");
		if (*from == ':')
			copy_gap(&to, &from, ": ");
		copy_until(&to, &from, "\n");
		if (*from)
			*to++ = *from++;
	}
	*to = '\0';
}

/* Where the next character would be */
static struct position end_of(const char *text)
{
	struct position at = FILE_START;
	uint32_t code;

	while (*text) {
		text += text_character(text, &code);
		at.column++;
		if (code == '\n') {
			at.line++;
			at.column = 1;
		}
	}
	return at;
}

int source_init(struct source *source, const char *path, const char *bytes, size_t size)
{
	struct decoded decoded;
	int bad_byte = -1;
	char *end;
	int err;

	if (size > SOURCE_LIMIT)
		return fail(-EFBIG, "%s is over 64 KiB; a task file holds just one task or circuit",
			    path);
	source->path = strdup(path);
	if (!source->path)
		return fail_memory();
	err = decode_to_utf8(bytes, size, &decoded);
	if (err)
		return err;
	source->text = decoded.text;

	/* The text is kept up to the first bad byte, so that the error can show its line. */
	end = first_forbidden(decoded.text);
	if (end < decoded.text + decoded.length)
		bad_byte = (unsigned char)*end;
	else if (decoded.malformed)
		bad_byte = (unsigned char)*decoded.malformed;
	*end = '\0';
	make_plain(source->text);
	mend_no_break_spaces(source->text);
	if (bad_byte >= 0)
		source_error(source, end_of(source->text),
			     "byte 0x%02x is not UTF-8 text; save the file as UTF-8", bad_byte);
	return 0;
}

void source_clear(struct source *source)
{
	for (size_t i = 0; i < source->error_count && i < SOURCE_MOST_ERRORS; i++)
		free(source->errors[i].message);
	for (size_t i = 0; i < source->warning_count && i < SOURCE_MOST_ERRORS; i++)
		free(source->warnings[i].message);
	free(source->path);
	free(source->text);
}

static bool comes_before(struct position a, struct position b)
{
	if (a.line != b.line)
		return a.line < b.line;
	return a.column < b.column;
}

/* Text that members share through an alias is read once for each, but is reported only once. */
static bool is_listed(const struct source_error *list, size_t count, struct position at,
		      const char *message)
{
	for (size_t i = 0; message && i < count && i < SOURCE_MOST_ERRORS; i++)
		if (list[i].at.line == at.line && list[i].at.column == at.column &&
		    list[i].message && !strcmp(list[i].message, message))
			return true;
	return false;
}

/* Add to a @list that has *@count entries, in the order of the file. */
printf_like(4, 0) static void insert(struct source_error *list, size_t *count, struct position at,
				     const char *format, va_list args)
{
	auto_free char *message = NULL;
	size_t i;

	if (!at.line)
		at = FILE_START;
	if (vasprintf(&message, format, args) < 0)
		message = NULL;
	if (is_listed(list, *count, at, message))
		return;
	i = (*count)++;
	if (i >= SOURCE_MOST_ERRORS)
		return;
	for (; i && comes_before(at, list[i - 1].at); i--)
		list[i] = list[i - 1];
	list[i] = (struct source_error){ .at = at, .message = take(message) };
}

void source_error(struct source *source, struct position at, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	insert(source->errors, &source->error_count, at, format, args);
	va_end(args);
}

void source_warning(struct source *source, struct position at, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	insert(source->warnings, &source->warning_count, at, format, args);
	va_end(args);
}

/* Quote the line of @text that @at is in, or the part of a long one around @at, and mark @at. */
static void show_line(FILE *out, const char *text, struct position at)
{
	unsigned int first = 1, column = 1;

	if (at.column > SHOWN_COLUMNS)
		first = at.column - SHOWN_COLUMNS / 2;
	for (unsigned int line = 1; line < at.line && *text; text++)
		if (*text == '\n')
			line++;
	fprintf(out, "%5u | ", at.line);
	for (; *text && *text != '\n' && column < first + SHOWN_COLUMNS; column++) {
		uint32_t code;
		size_t length = text_character(text, &code);

		if (column >= first)
			fwrite(code == '\t' ? " " : text, 1, length, out);
		text += length;
	}
	fprintf(out, "\n      | %*s^", (int)(at.column - first), "");
	for (unsigned int n = 1; n < at.length && at.column + n < column; n++)
		fputc('~', out);
	fputc('\n', out);
}

static void show_one(FILE *out, const struct source *source, const char *kind,
		     const struct source_error *error)
{
	struct text message = text_plain(error->message ? error->message : "out of memory");
	const char *hint = remedy_split(message.s);

	fprintf(out, "%s:%u:%u: %s: %s\n", text_plain(source->path).s, error->at.line,
		error->at.column, kind, message.s);
	show_line(out, source->text, error->at);
	if (hint)
		fprintf(out, "hint: %s\n", hint);
}

static void show_list(FILE *out, const struct source *source, const char *kind,
		      const struct source_error *list, size_t count)
{
	for (size_t i = 0; i < count && i < SOURCE_MOST_ERRORS; i++)
		show_one(out, source, kind, &list[i]);
	if (count > SOURCE_MOST_ERRORS)
		fprintf(out, "and %zu more %ss\n", count - SOURCE_MOST_ERRORS, kind);
}

void source_show_warnings(const struct source *source, FILE *stream)
{
	show_list(stream, source, "warning", source->warnings, source->warning_count);
}

int source_verdict(struct source *source)
{
	auto_free char *report = NULL;
	size_t size;
	FILE *out;

	if (!source->error_count)
		return 0;
	out = open_memstream(&report, &size);
	if (!out)
		return fail_memory();
	show_list(out, source, "error", source->errors, source->error_count);
	if (fclose(out))
		return fail_memory();
	return fail(-EINVAL, "%.*s", (int)size - 1, report);
}
