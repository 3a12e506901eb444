// SPDX-License-Identifier: MIT
/* The body of a VCD file: times and changes. */
#include "capture.h"

#include <stdarg.h>

#define FS_PER_NS 1000000
#define LONGEST_NS (1ULL << 60)

int capture_error(const struct capture *capture, const char *format, ...)
{
	char message[512];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return fail(-EINVAL, "%s:%lu: error: %s", capture->path, capture->line, message);
}

static bool is_space(int c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Of an overlong word, a wide vector's value, it keeps the first letter and the low bits. */
bool capture_next_word(struct capture *capture)
{
	size_t length = 0;
	int c;

	while (is_space(c = getc_unlocked(capture->stream)))
		capture->line += c == '\n';
	for (; c != EOF && !is_space(c); c = getc_unlocked(capture->stream)) {
		if (length == CAPTURE_WORD - 1) {
			length -= CAPTURE_WORD / 4;
			memmove(capture->word + 1, capture->word + 1 + CAPTURE_WORD / 4,
				length - 1);
		}
		capture->word[length++] = (char)(c ?: '?');
	}
	if (c != EOF)
		ungetc(c, capture->stream);
	capture->word[length] = '\0';
	return length;
}

static bool level_of(char digit, bool floating)
{
	return strchr("1hH", digit) || (floating && !strchr("0lL", digit));
}

static int change(struct capture *capture, const char *code, const char *digits, size_t count)
{
	if (!*code)
		return capture_error(
			capture,
			"a value names no signal; the file is cut short or damaged, so export it again");
	if (!capture->has_values)
		capture->first_values_ns = capture->next_ns;
	capture->has_values = true;
	for (struct capture_probe *probe = capture->probes;
	     probe < capture->probes + capture->probe_count; probe++) {
		char digit;
		bool level;

		if (strcmp(probe->signal->code, code) != 0)
			continue;
		/* A short value is widened with zeros, or with its own x or z. */
		if (probe->bit < count)
			digit = digits[count - 1 - probe->bit];
		else if (strchr("1hH", digits[0]))
			digit = '0';
		else
			digit = digits[0];
		level = level_of(digit, probe->floating);
		if (level != probe->level) {
			capture->changes++;
			capture->changed_ns = capture->next_ns;
		}
		probe->level = level;
		probe->is_known = !strchr("xXuU-", digit);
	}
	return 0;
}

static int read_time(struct capture *capture)
{
	const char *digits = capture->word + 1;
	unsigned __int128 ns;
	uint64_t tick;
	char *end;

	errno = 0;
	tick = strtoull(digits, &end, 10);
	ns = ((unsigned __int128)tick * capture->tick_fs + FS_PER_NS - 1) / FS_PER_NS;
	if (*digits < '0' || *digits > '9' || *end || errno || ns > LONGEST_NS)
		return capture_error(
			capture,
			"'%.40s' is not a time; it must be a whole number of the $timescale's ticks",
			capture->word);
	if (tick < capture->tick)
		return capture_error(
			capture,
			"time goes back from %ju to %ju; the file is cut short or out of order, so export it again",
			(uintmax_t)capture->tick, (uintmax_t)tick);
	capture->tick = tick;
	capture->next_ns = (uint64_t)ns;
	return 0;
}

#define DIGITS "01xXzZuUwWlLhH-"

static int read_change(struct capture *capture)
{
	char value[CAPTURE_WORD], kind = capture->word[0];

	if (strchr(DIGITS, kind))
		return change(capture, capture->word + 1, capture->word, 1);
	if (kind == '$') {
		capture->has_dump |= !strcmp(capture->word, "$dumpvars");
		for (bool comment = !strcmp(capture->word, "$comment"); comment;)
			comment = capture_next_word(capture) && strcmp(capture->word, "$end") != 0;
		return 0;
	}
	if (!strchr("bBrRsS", kind) ||
	    (strchr("bB", kind) &&
	     (!capture->word[1] || capture->word[1 + strspn(capture->word + 1, DIGITS)])))
		return capture_error(
			capture,
			"'%.40s' is neither a time nor a value; the file is damaged, so export it again",
			capture->word);
	COPY_TEXT(value, capture->word + 1);
	capture_next_word(capture);
	return strchr("bB", kind) ? change(capture, capture->word, value, strlen(value)) : 0;
}

/* Up to the next time. The first values hold from time 0, whenever they are given. */
static int read_changes(struct capture *capture)
{
	int err = 0;

	while (!err && capture_next_word(capture)) {
		if (capture->word[0] != '#') {
			err = read_change(capture);
			continue;
		}
		err = read_time(capture);
		if (capture->has_time || capture->has_values)
			return err;
		capture->has_time = true;
	}
	capture->ended = !err;
	return err ?: ferror(capture->stream) ? fail(-EIO, "can't read %s: %m", capture->path) : 0;
}

int capture_advance(struct capture *capture, uint64_t ns)
{
	while (!capture->ended && capture->next_ns <= ns) {
		int err = read_changes(capture);

		if (err)
			return err;
	}
	return capture->ended && ns > capture->next_ns;
}
