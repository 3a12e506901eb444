// SPDX-License-Identifier: MIT
/* The pieces from which the verbs make their output. show_report() is in summary.c. */
#include "terminal.h"

#include <stdarg.h>
#include <sys/param.h>

#include "common/systemd/journal.h"

const char *colour(FILE *stream, const char *code)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (!isatty(fileno(stream)) || (no_colour && *no_colour))
		return "";
	if (terminal && !strcmp(terminal, "dumb"))
		return "";
	return code;
}

/* The journal takes a line's priority from such a prefix. */
static void show_priority(int priority)
{
	if (stream_is_journal(stderr))
		fprintf(stderr, "<%d>", priority);
}

void show_failure(void)
{
	fflush(stdout);
	show_priority(LOG_ERR);
	/* Errors in a task file bring their own prefix, which editors look for. */
	if (!strstr(failure(), ": error: "))
		fputs("offletctl: ", stderr);
	text_put(stderr, failure(), true);
	fputc('\n', stderr);
}

void show_warning(const char *format, ...)
{
	struct text message;
	va_list args;

	va_start(args, format);
	vsnprintf(message.s, sizeof(message.s), format, args);
	va_end(args);
	show_priority(LOG_WARNING);
	fprintf(stderr, "offletctl: warning: %s\n", text_plain(message.s).s);
}

/* Jansson gives every double one precision, so find the least that keeps them all exact. */
static int digits_needed(const json_t *json)
{
	int digits = 15;
	const char *key;
	json_t *member;
	size_t index;
	char text[64];

	for (; json_is_real(json) && digits < 17; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, json_real_value(json));
		if (strtod(text, NULL) == json_real_value(json))
			break;
	}
	json_object_foreach((json_t *)json, key, member) {
		int own = digits_needed(member);

		digits = MAX(digits, own);
	}
	json_array_foreach(json, index, member) {
		int own = digits_needed(member);

		digits = MAX(digits, own);
	}
	return digits;
}

void show_json(FILE *stream, const json_t *json, enum json_layout layout)
{
	size_t spacing = layout == SHOW_INDENTED ? JSON_INDENT(2) : JSON_COMPACT;

	json_dumpf(json, stream,
		   spacing | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits_needed(json)));
	fputc('\n', stream);
}

struct text value_text(const json_t *value)
{
	struct text text;

	if (json_is_real(value))
		return text_double(json_real_value(value));
	if (!json_is_integer(value))
		return text_plain(report_string_value(value));
	snprintf(text.s, sizeof(text.s), "%lld", json_integer_value(value));
	return text;
}

struct text fault_text(const json_t *report)
{
	const json_t *fault = report_get(report, "fault");
	const char *task = report_string(fault, "task");
	const char *function = report_string(fault, "symbol");
	char culprit[80] = "", symbol[160] = "", place[320] = "", pc[64] = "", text[1024];

	if (*task && strcmp(task, report_string(report, "name")) != 0)
		snprintf(culprit, sizeof(culprit), "%s: ", task);
	/* A C++ name has its own brackets. */
	if (*function)
		snprintf(symbol, sizeof(symbol), " in %s%s", function,
			 strchr(function, '(') ? "" : "()");
	if (*report_string(fault, "file"))
		snprintf(place, sizeof(place), " at %s:%lld", report_string(fault, "file"),
			 report_integer(fault, "line"));
	if (*report_string(fault, "encrypted_place"))
		snprintf(place, sizeof(place), " at the encrypted place %s",
			 report_string(fault, "encrypted_place"));
	if (strcmp(report_string(fault, "pc"), "0x0") != 0)
		snprintf(pc, sizeof(pc), ", pc %s", report_string(fault, "pc"));
	snprintf(text, sizeof(text), "%s%s%s%s%s: %s", culprit, report_string(fault, "reason"),
		 symbol, place, pc, report_string(fault, "detail"));
	return text_plain(text);
}

struct text cpu_text(const json_t *report)
{
	const json_t *cpu = report_get(report, "cpu");
	struct text text;

	if (json_is_integer(report_get(report, "hart"))) {
		snprintf(text.s, sizeof(text.s), "hart %lld", report_integer(report, "hart"));
		return text;
	}
	if (json_is_null(cpu))
		return (struct text){ "any" };
	return value_text(cpu);
}

bool report_is_trouble(const json_t *report)
{
	return !strcmp(report_string(report, "state"), "failed") ||
	       !strcmp(report_string(report, "state"), "stranded");
}

struct text origin_text(const json_t *report)
{
	char text[512];

	if (report_is_simulated(report))
		return (struct text){ "a simulated clock, which shows behaviour and not timing" };
	snprintf(text, sizeof(text), "%s, Linux %s, counter at %g MHz, %s",
		 report_string(report, "board"), report_string(report, "kernel"),
		 report_number(report, "counter_hz") / 1e6,
		 json_is_true(report_get(report, "emulated")) ? "emulated" : "not emulated");
	return text_plain(text);
}

struct libscols_table *table_new(const char *const *headings)
{
	struct libscols_table *table = scols_new_table();

	for (; *headings; headings++) {
		if (**headings == '>')
			scols_table_new_column(table, *headings + 1, 0, SCOLS_FL_RIGHT);
		else
			scols_table_new_column(table, *headings, 0, 0);
	}
	scols_table_set_column_separator(table, "  ");
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noencoding(table, true);
	scols_table_enable_colors(table, *colour(stdout, RED));
	return table;
}

void table_cell(struct libscols_line *line, size_t column, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	scols_line_set_data(line, column, text_plain(text).s);
}

void table_add_number_column(struct libscols_table *table, const char *heading, bool is_shown)
{
	scols_table_new_column(table, heading, 0, is_shown ? SCOLS_FL_RIGHT : SCOLS_FL_HIDDEN);
}

void table_state_cell(struct libscols_line *line, size_t column, const json_t *report)
{
	const char *state = report_string(report, "state"), *ink = "green";

	if (report_is_trouble(report))
		ink = "red";
	/* A circuit runs on while some of its members are held safe, and their lines say which. */
	if (!strcmp(state, "running") && json_is_true(report_get(report, "held_safe")) &&
	    !report_is_circuit(report)) {
		state = "held-safe";
		ink = "brown";
	}
	table_cell(line, column, "%s", state);
	scols_cell_set_color(scols_line_get_cell(line, column), ink);
}

void table_counter_cell(struct libscols_line *line, size_t column, const json_t *report,
			const struct counter *counter)
{
	json_int_t count = report_integer(report, counter->name);

	table_cell(line, column, "%lld", count);
	if (count && counter->is_trouble)
		scols_cell_set_color(scols_line_get_cell(line, column), "brown");
}
