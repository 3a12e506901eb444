// SPDX-License-Identifier: MIT
/* The header of a VCD file: its timescale, and its signals' names. */
#include "capture.h"
#include "common/util/text.h"

#define SECTION_SIZE 2048
#define MOST_SIGNALS 1000000
#define HIGHEST_BIT 2047

/* All up to $end, with single spaces. */
static int read_section(struct capture *capture, char text[SECTION_SIZE])
{
	size_t used = 0;

	*text = '\0';
	while (capture_next_word(capture)) {
		if (!strcmp(capture->word, "$end"))
			return 0;
		if (used && used + 2 < SECTION_SIZE)
			text[used++] = ' ';
		copy_text(text + used, SECTION_SIZE - used, capture->word);
		used += strlen(text + used);
	}
	return capture_error(capture, "the file ends inside its header; export it again");
}

static int read_timescale(struct capture *capture, const char *text)
{
	static const char *const units[] = { "fs", "ps", "ns", "us", "ms", "s" };
	char *unit;
	uint64_t fs = strtoul(text, &unit, 10);

	unit += *unit == ' ';
	for (size_t i = 0; fs && i < ARRAY_SIZE(units); i++) {
		if (!strcasecmp(unit, units[i])) {
			capture->tick_fs = fs;
			return 0;
		}
		fs = fs <= UINT64_MAX / 1000 ? fs * 1000 : 0;
	}
	return capture_error(capture,
			     "'%.40s' is not a timescale; write it like '1 us' or '100 ps'", text);
}

/* Cut "[7:0]" or "[3]" off the end of a name. */
static bool cut_range(char *name, long *left, long *right)
{
	char *open = strrchr(name, '['), *end;
	long first, second;

	if (!open || open == name)
		return false;
	first = second = strtol(open + 1, &end, 10);
	if (*end == ':')
		second = strtol(end + 1, &end, 10);
	if (end == open + 1 || strcmp(end, "]") != 0 || first != (int)first ||
	    second != (int)second)
		return false;
	*left = first;
	*right = second;
	open[open[-1] == ' ' ? -1 : 0] = '\0';
	return true;
}

/* TYPE WIDTH CODE NAME, where the name may have spaces */
static int read_variable(struct capture *capture, char *text, const char *scope)
{
	const char *type = strsep(&text, " "), *width = strsep(&text, " "),
		   *code = strsep(&text, " ");
	struct capture_signal *signal;

	if (!text || (int)strtol(width, NULL, 10) < 0 || capture->signal_count == MOST_SIGNALS)
		return capture_error(
			capture,
			"this $var is not valid, or is one too many; it needs a type, a width, a code and a name");
	if (capture->signal_count % 256 == 0) {
		signal = reallocarray(capture->signals, capture->signal_count + 256,
				      sizeof(*signal));
		if (!signal)
			return fail_memory();
		capture->signals = signal;
	}
	signal = &capture->signals[capture->signal_count++];
	*signal = (struct capture_signal){ strdup(code), NULL,
					   strstr(type, "real") || !strcmp(type, "string"),
					   (int)strtol(width, NULL, 10) };
	signal->left = signal->width - 1;
	cut_range(text, &signal->left, &signal->right);
	if (asprintf(&signal->path, "%s%s", scope, text) < 0)
		signal->path = NULL;
	return signal->code && signal->path ? 0 : fail_memory();
}

/* Scopes end in \x01 rather than a dot here, since a name may have dots of its own. */
static int read_declaration(struct capture *capture, char scope[SECTION_SIZE], bool *done)
{
	char keyword[32], text[SECTION_SIZE];
	size_t length = strlen(scope);
	int err;

	COPY_TEXT(keyword, capture->word + (strncmp(capture->word, "\ufeff", 3) ? 0 : 3));
	if (!strcmp(keyword, "META")) { /* sigrok-cli's line before the file */
		for (int c = 0; c != '\n' && c != EOF;)
			c = getc_unlocked(capture->stream);
		capture->line++;
		return 0;
	}
	if (*keyword != '$')
		return capture_error(
			capture,
			"this is not a VCD header; export the capture as VCD in plain text, as with sigrok-cli -O vcd");
	err = read_section(capture, text);
	if (err)
		return err;
	*done = !strcmp(keyword, "$enddefinitions");
	if (!strcmp(keyword, "$scope"))
		snprintf(scope + length, SECTION_SIZE - length, "%.200s\x01",
			 strchr(text, ' ') ? strchr(text, ' ') + 1 : text);
	else if (!strcmp(keyword, "$upscope") && length)
		for (scope[--length] = '\0'; length && scope[length - 1] != '\x01';)
			scope[--length] = '\0';
	if (!strcmp(keyword, "$timescale"))
		return read_timescale(capture, text);
	return strcmp(keyword, "$var") ? 0 : read_variable(capture, text, scope);
}

int capture_open(struct capture *capture, FILE *stream, const char *path)
{
	char scope[SECTION_SIZE] = "";
	bool done = false;
	int err = 0;

	*capture = (struct capture){ stream, path, 1 };
	while (!err && !done)
		err = capture_next_word(capture) ?
			      read_declaration(capture, scope, &done) :
			      capture_error(
				      capture,
				      "the file has no $enddefinitions; give a whole VCD file");
	if (!err && !capture->tick_fs)
		err = capture_error(
			capture,
			"the header has no $timescale; add one, such as '$timescale 1 us $end'");
	return err;
}

void capture_close(struct capture *capture)
{
	for (size_t i = 0; i < capture->signal_count; i++) {
		free(capture->signals[i].code);
		free(capture->signals[i].path);
	}
	free(capture->signals);
}

static struct text dotted(const struct capture_signal *signal)
{
	struct text text;

	COPY_TEXT(text.s, signal->path);
	for (char *at = text.s; (at = strchr(at, '\x01'));)
		*at = '.';
	return text;
}

/* 2 if @name is all of the signal's path, 1 if it lacks some outer scopes, else 0. */
static int likeness(const struct capture_signal *signal, const char *name)
{
	size_t length = strlen(signal->path), own = strlen(name);

	if (own > length || length >= sizeof(struct text) ||
	    strcmp(dotted(signal).s + length - own, name) != 0)
		return 0;
	return own == length ? 2 : signal->path[length - own - 1] == '\x01';
}

static bool has_bit(const struct capture_signal *signal, long bit)
{
	return (bit - signal->left) * (bit - signal->right) <= 0;
}

static int not_found(const struct capture *capture, const char *name)
{
	struct text known = {};

	for (size_t i = 0; i < capture->signal_count && i < 16; i++)
		text_list_add(&known, (strrchr(capture->signals[i].path, '\x01') ?:
					       capture->signals[i].path - 1) +
					      1);
	return fail(-ENOENT, "%s has no signal '%s'; as the line, name one of: %s%s", capture->path,
		    name, *known.s ? known.s : "(it has none)",
		    capture->signal_count > 16 ? ", ..." : "");
}

int capture_probe(struct capture *capture, const char *name, bool floating)
{
	const struct capture_signal *found = NULL, *rival = NULL;
	char bare[HYPLET_NAME_SIZE];
	long bit = 0, unused;
	int best = 0;
	bool indexed;

	COPY_TEXT(bare, name);
	indexed = cut_range(bare, &bit, &unused);
	for (const struct capture_signal *at = capture->signals;
	     at && at < capture->signals + capture->signal_count; at++) {
		int like = indexed && !has_bit(at, bit) ? 0 : likeness(at, bare);

		/* offletctl's own rows have a real and its bits under one name. */
		if (indexed && at->is_real)
			continue;
		if (like > best) {
			best = like;
			found = at;
			rival = NULL;
		} else if (like && like == best && strcmp(at->code, found->code) != 0) {
			rival = at;
		}
	}
	if (!found || capture->probe_count == HYPLET_MAX_PINS)
		return not_found(capture, name);
	if (rival)
		return fail(
			-ENOTUNIQ,
			"'%s' could be more than one signal of %s; give its scope or its bit, as in '%s' or '%s'",
			name, capture->path, dotted(found).s, dotted(rival).s);
	if (found->is_real || (found->width > 1 && !indexed) ||
	    (indexed && labs(bit - found->right) > HIGHEST_BIT))
		return fail(
			-EINVAL,
			"signal '%s' is not one bit; name a wire, or a bit of a vector such as '%s[%ld]'",
			name, bare, found->right);
	capture->probes[capture->probe_count] =
		(struct capture_probe){ found, indexed ? labs(bit - found->right) : 0, floating,
					floating };
	return (int)capture->probe_count++;
}
