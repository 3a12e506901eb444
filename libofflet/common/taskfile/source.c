// SPDX-License-Identifier: MIT
#include "source.h"

#include <stdarg.h>

#include "common/util/remedy.h"
#include "common/util/text.h"

#define SHOWN_COLUMNS 160

static char *put_utf8(char *to, uint32_t code)
{
	static const unsigned char leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*to++ = (char)(leads[more] | code >> (6 * more));
	while (more--)
		*to++ = (char)(0x80 | (code >> (6 * more) & 0x3f));
	return to;
}

/* iconv() would need gconv's modules, which small systems leave out. */
static size_t from_utf16(char *text, const unsigned char *bytes, size_t size, bool big_endian)
{
	uint32_t high = 0;
	char *to = text;

	for (size_t i = 0; i + 1 < size; i += 2) {
		uint32_t unit = bytes[i + !big_endian] << 8 | bytes[i + big_endian];

		if (high && unit >> 10 == 0x37)
			unit = 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff));
		else if (high)
			to = put_utf8(to, high);
		high = unit >> 10 == 0x36 ? unit : 0;
		if (!high)
			to = put_utf8(to, unit);
	}
	if (high || size % 2)
		*to++ = '\xff';
	return to - text;
}

static size_t decode(char *text, const char *bytes, size_t size)
{
	bool little = size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || (bytes[0] && !bytes[1]));
	bool big = size >= 2 && (!memcmp(bytes, "\xfe\xff", 2) || (!bytes[0] && bytes[1]));

	if (little || big)
		return from_utf16(text, (const unsigned char *)bytes, size, big);
	memcpy(text, bytes, size);
	return size;
}

/* Drop a BOM, make newlines plain, and stop at the first byte that is not text. */
static void normalise(struct source *source, size_t size)
{
	const char *from = source->text, *end = from + size;
	struct position at = { 1, 1, 1 };
	char *to = source->text;

	if (!strncmp(from, "\ufeff", 3))
		from += 3;
	for (size_t length; from < end; from += length) {
		uint32_t code;

		length = text_character(from, &code);
		if (!length || (code < ' ' && code != '\t' && code != '\r' && code != '\n') ||
		    code == 0x7f) {
			source_error(source, at,
				     "byte 0x%02x is not UTF-8 text; save the file as UTF-8",
				     (unsigned char)*from);
			break;
		}
		if (code == '\r' && from[1] == '\n')
			continue;
		memmove(to, code == '\r' ? "\n" : from, length);
		to += length;
		at.column = to[-1] == '\n' ? 1 : at.column + 1;
		at.line += to[-1] == '\n';
	}
	*to = '\0';
}

int source_init(struct source *source, const char *path, const char *bytes, size_t size)
{
	if (size > SOURCE_LIMIT)
		return fail(-EFBIG, "%s is over 64 KiB; a task file holds just one task", path);
	source->path = strdup(path);
	source->text = calloc(2 * size + 8, 1);
	if (!source->path || !source->text)
		return fail_memory();
	normalise(source, decode(source->text, bytes, size));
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
	return a.line != b.line ? a.line < b.line : a.column < b.column;
}

/* Add to a @list that has @count entries, in the order of the file. */
printf_like(4, 0) static void insert(struct source_error *list, size_t count, struct position at,
				     const char *format, va_list args)
{
	size_t i = count;
	char *message;

	if (count >= SOURCE_MOST_ERRORS)
		return;
	if (!at.line)
		at = (struct position){ 1, 1, 1 };
	if (vasprintf(&message, format, args) < 0)
		message = NULL;
	for (; i && comes_before(at, list[i - 1].at); i--)
		list[i] = list[i - 1];
	list[i] = (struct source_error){ at, message };
}

void source_error(struct source *source, struct position at, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	insert(source->errors, source->error_count++, at, format, args);
	va_end(args);
}

void source_warning(struct source *source, struct position at, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	insert(source->warnings, source->warning_count++, at, format, args);
	va_end(args);
}

static void show_line(FILE *out, const char *text, struct position at)
{
	unsigned int first = at.column > SHOWN_COLUMNS ? at.column - SHOWN_COLUMNS / 2 : 1;
	unsigned int column = 1;

	for (unsigned int line = 1; line < at.line && *text; text++)
		line += *text == '\n';
	fprintf(out, "%5u | ", at.line);
	for (; *text && *text != '\n' && column < first + SHOWN_COLUMNS; column++) {
		uint32_t code;
		size_t length = text_character(text, &code) ?: 1;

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
	struct text message = text_plain(error->message ?: "out of memory");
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
