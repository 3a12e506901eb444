// SPDX-License-Identifier: MIT
/* The body of a VCD file: times and changes. */
#include "capture.h"

#include <stdarg.h>

#define FS_PER_NS 1000000
#define LONGEST_NS (1ULL << 60)

/* The values of one bit. VHDL's simulators write more of them than VCD's own four. */
#define DIGITS "01xXzZuUwWlLhH-"
#define HIGH_DIGITS "1hH"
#define LOW_DIGITS "0lL"
#define UNKNOWN_DIGITS "xXuU-"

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

/*
 * Returns false at the end of the file. A word that is too long can only be a wide vector's value,
 * so its first letter and its last digits, the low bits, are what is kept.
 */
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
		capture->word[length++] = c ? (char)c : '?';
	}
	if (c != EOF)
		ungetc(c, capture->stream);
	capture->word[length] = '\0';
	return length;
}

static bool level_of(char digit, bool floating)
{
	return strchr(HIGH_DIGITS, digit) || (floating && !strchr(LOW_DIGITS, digit));
}

static int apply_change(struct capture *capture, const char *code, const char *digits, size_t count)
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
		else if (strchr(HIGH_DIGITS, digits[0]))
			digit = '0';
		else
			digit = digits[0];
		level = level_of(digit, probe->floating);
		if (level != probe->level) {
			probe->changes++;
			probe->changed_ns = capture->next_ns;
		}
		probe->level = level;
		probe->is_known = !strchr(UNKNOWN_DIGITS, digit);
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

/* The other keywords only bracket values, which are read like any others. */
static void read_keyword(struct capture *capture)
{
	if (!strcmp(capture->word, "$dumpvars"))
		capture->has_dump = true;
	if (!strcmp(capture->word, "$comment"))
		while (capture_next_word(capture) && strcmp(capture->word, "$end") != 0)
			;
}

static bool is_vector_value(const char *word)
{
	const char *digits = word + 1;

	return strchr("bB", word[0]) && *digits && !digits[strspn(digits, DIGITS)];
}

/* A bit's value has its signal's code in the same word. Any other value has it in the next. */
static int read_change(struct capture *capture)
{
	char digits[CAPTURE_WORD], kind = capture->word[0];

	if (strchr(DIGITS, kind))
		return apply_change(capture, capture->word + 1, capture->word, 1);
	if (kind == '$') {
		read_keyword(capture);
		return 0;
	}
	/* No probe follows a real or a string. */
	if (strchr("rRsS", kind)) {
		capture_next_word(capture);
		return 0;
	}
	if (!is_vector_value(capture->word))
		return capture_error(
			capture,
			"'%.40s' is neither a time nor a value; the file is damaged, so export it again",
			capture->word);
	COPY_TEXT(digits, capture->word + 1);
	capture_next_word(capture);
	return apply_change(capture, capture->word, digits, strlen(digits));
}

/* Read up to the next time. The first values hold from time 0, whenever they are given. */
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
	if (err)
		return err;
	capture->ended = true;
	if (ferror(capture->stream))
		return fail(-EIO, "can't read %s: %m", capture->path);
	return 0;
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
