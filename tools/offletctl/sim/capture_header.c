// SPDX-License-Identifier: MIT
/* The header of a VCD file: its timescale, and its signals' names. */
#include "capture.h"

#define SECTION_SIZE 2048
#define MOST_SIGNALS 1000000
#define SIGNALS_AT_A_TIME 256
#define BYTE_ORDER_MARK "\ufeff"

/* Read all the words up to $end, and join them with single spaces. */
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

	if (*unit == ' ')
		unit++;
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

bool capture_cut_range(char *name, long *left, long *right)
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
	if (open[-1] == ' ')
		open--;
	*open = '\0';
	return true;
}

/* @text is TYPE WIDTH CODE NAME, and the name may have spaces. */
static int read_variable(struct capture *capture, char *text, const char *scope)
{
	const char *type = strsep(&text, " ");
	const char *width = strsep(&text, " ");
	const char *code = strsep(&text, " ");
	struct capture_signal *signal;

	if (!text || (int)strtol(width, NULL, 10) < 0 || capture->signal_count == MOST_SIGNALS)
		return capture_error(
			capture,
			"this $var is not valid, or is one too many; it needs a type, a width, a code and a name");
	if (capture->signal_count % SIGNALS_AT_A_TIME == 0) {
		signal = reallocarray(capture->signals, capture->signal_count + SIGNALS_AT_A_TIME,
				      sizeof(*signal));
		if (!signal)
			return fail_memory();
		capture->signals = signal;
	}
	signal = &capture->signals[capture->signal_count++];
	*signal = (struct capture_signal){
		.code = strdup(code),
		.is_real = strstr(type, "real") || !strcmp(type, "string"),
		.width = (int)strtol(width, NULL, 10),
	};
	signal->left = signal->width - 1;
	capture_cut_range(text, &signal->left, &signal->right);
	if (asprintf(&signal->path, "%s%s", scope, text) < 0)
		signal->path = NULL;
	return signal->code && signal->path ? 0 : fail_memory();
}

/* @text is the scope's type and its name. */
static void enter_scope(char scope[SECTION_SIZE], const char *text)
{
	const char *space = strchr(text, ' ');
	size_t length = strlen(scope);

	snprintf(scope + length, SECTION_SIZE - length, "%.200s%c", space ? space + 1 : text,
		 CAPTURE_SCOPE_END);
}

static void leave_scope(char *scope)
{
	size_t length = strlen(scope);

	if (length)
		length--;
	while (length && scope[length - 1] != CAPTURE_SCOPE_END)
		length--;
	scope[length] = '\0';
}

static void skip_line(struct capture *capture)
{
	int c;

	do {
		c = getc_unlocked(capture->stream);
	} while (c != '\n' && c != EOF);
	capture->line++;
}

static int read_declaration(struct capture *capture, char scope[SECTION_SIZE], bool *done)
{
	char keyword[32], text[SECTION_SIZE];
	const char *word = capture->word;
	int err;

	if (!strncmp(word, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		word += strlen(BYTE_ORDER_MARK);
	COPY_TEXT(keyword, word);
	/* sigrok-cli writes such a line before the file. */
	if (!strcmp(keyword, "META")) {
		skip_line(capture);
		return 0;
	}
	if (*keyword != '$')
		return capture_error(
			capture,
			"this is not a VCD header; export the capture as VCD in plain text, as with sigrok-cli -O vcd");
	err = read_section(capture, text);
	if (err)
		return err;
	if (!strcmp(keyword, "$timescale"))
		return read_timescale(capture, text);
	if (!strcmp(keyword, "$var"))
		return read_variable(capture, text, scope);
	if (!strcmp(keyword, "$scope"))
		enter_scope(scope, text);
	else if (!strcmp(keyword, "$upscope"))
		leave_scope(scope);
	else if (!strcmp(keyword, "$enddefinitions"))
		*done = true;
	return 0;
}

int capture_open(struct capture *capture, FILE *stream, const char *path)
{
	char scope[SECTION_SIZE] = "";
	bool done = false;

	*capture = (struct capture){ .stream = stream, .path = path, .line = 1 };
	while (!done) {
		int err;

		if (!capture_next_word(capture))
			return capture_error(
				capture, "the file has no $enddefinitions; give a whole VCD file");
		err = read_declaration(capture, scope, &done);
		if (err)
			return err;
	}
	if (!capture->tick_fs)
		return capture_error(
			capture,
			"the header has no $timescale; add one, such as '$timescale 1 us $end'");
	return 0;
}

void capture_close(struct capture *capture)
{
	for (size_t i = 0; i < capture->signal_count; i++) {
		free(capture->signals[i].code);
		free(capture->signals[i].path);
	}
	free(capture->signals);
}
