// SPDX-License-Identifier: MIT
/* Reads rows from a task's ring, and writes them as a table, CSV, JSON Lines, VCD or a plot. */
#include "rows.h"

#include "terminal.h"

#define TIME_WIDTH 19
#define SEQ_WIDTH 8
#define LEAST_WIDTH 12

int rows_open(struct rows *rows, const struct options *options, bool json_report,
	      const char *const *inputs)
{
	static const struct format_name formats[] = {
		[ROWS_TABLE] = { "table", ".txt" },   [ROWS_CSV] = { "csv", ".csv" },
		[ROWS_JSONL] = { "jsonl", ".jsonl" }, [ROWS_VCD] = { "vcd", ".vcd" },
		[ROWS_SVG] = { "svg", ".svg" },	      [ROWS_NONE] = {},
	};
	bool to_file = options->output && strcmp(options->output, "-") != 0;
	int format = sink_format(options->format, options->output, formats,
				 to_file ? ROWS_CSV : ROWS_TABLE);

	if (format < 0)
		return format;
	if (json_report && !to_file && (options->format || options->output))
		return fail(
			-EINVAL,
			"--json and the rows can't share stdout; give the rows an --output file");
	if (!to_file && (json_report || options->quiet))
		format = ROWS_NONE;
	*rows = (struct rows){ .format = format, .clock = options->clock };
	if (format == ROWS_SVG && rows_plot_open(&rows->svg))
		return -ENOMEM;
	return sink_open(&rows->sink, options->output, inputs);
}

int rows_open_alone(struct rows *rows, const struct options *options)
{
	static const char *const no_inputs[] = { NULL };
	struct options for_rows = *options;

	if (!options->format && options->json)
		for_rows.format = "jsonl";
	return rows_open(rows, &for_rows, false, no_inputs);
}

static int width_of(const struct rows *rows, size_t column)
{
	int width = (int)strlen(rows->names[column]);

	return width > LEAST_WIDTH || rows->is_level[column] ? width : LEAST_WIDTH;
}

/* A name that a spreadsheet would take for a formula gets an apostrophe before it. */
static void put_csv_name(FILE *stream, const char *name)
{
	const char *quote = strpbrk(name, ",\";\t ") ? "\"" : "";

	fprintf(stream, ",%s", quote);
	if (*name && strchr("=+-@\t", *name))
		fputc('\'', stream);
	for (; *name; name++) {
		/* CSV writes a quotation mark twice. */
		if (*name == '"')
			fputc('"', stream);
		fputc(*name, stream);
	}
	fputs(quote, stream);
}

static void put_heading(struct rows *rows)
{
	FILE *stream = rows->sink.stream;

	if (rows->format == ROWS_CSV)
		fputs("time_ns,seq", stream);
	else
		fprintf(stream, "%*s %*s", TIME_WIDTH, "time_ns", SEQ_WIDTH, "seq");
	for (size_t i = 0; i < rows->count; i++) {
		if (rows->format == ROWS_CSV)
			put_csv_name(stream, text_plain(rows->names[i]).s);
		else
			fprintf(stream, "  %*s", width_of(rows, i), text_plain(rows->names[i]).s);
	}
	fputc('\n', stream);
}

void rows_add_column(struct rows *rows, const char *name, uint32_t type, bool is_level)
{
	size_t column = rows->count++;
	auto_json json_t *string = NULL;
	auto_free char *key = NULL;

	rows->types[column] = type;
	rows->is_level[column] = is_level;
	COPY_TEXT(rows->names[column], name);
	string = json_string(rows->names[column]);
	key = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
	snprintf(rows->json_keys[column], sizeof(rows->json_keys[column]),
		 ",%s:", key ? key : "\"\"");
}

enum vcd_kind rows_vcd_kind(const struct rows *rows, size_t column)
{
	if (rows->is_level[column])
		return VCD_LEVEL;
	if (rows->types[column] == HYPLET_LONG)
		return VCD_LONG;
	if (rows->types[column] == HYPLET_READING)
		return VCD_BYTE;
	return VCD_REAL;
}

void rows_begin_columns(struct rows *rows)
{
	if (rows->format == ROWS_NONE)
		return;
	sink_begin(&rows->sink);
	if (rows->format == ROWS_CSV)
		put_heading(rows);
}

static uint32_t type_named(const char *name)
{
	for (uint32_t type = 0; type < HYPLET_TYPES; type++)
		if (!strcmp(type_names[type], name))
			return type;
	return HYPLET_LONG;
}

void rows_begin(struct rows *rows, const json_t *report)
{
	double period_ns = report_number(report, "period_ns");
	/* Values that a reload has added come last, and are in no row. */
	size_t columns = json_object_size(report_get(report, "value_types")) -
			 json_array_size(report_get(report, "added_values"));
	const char *name;
	json_t *type;

	rows->ahead_ns = report_integer(report, "clock_ahead_ns");
	rows->are_levels = rows_are_levels(report_string(report, "offlet"),
					   json_is_true(report_get(report, "hyplet")));
	json_object_foreach(report_get(report, "value_types"), name, type) {
		if (rows->count == HYPLET_MAX_VARIABLES || rows->count == columns)
			break;
		rows_add_column(rows, name, type_named(report_string_value(type)),
				rows->are_levels);
	}
	rows_begin_columns(rows);
	if (rows->format == ROWS_SVG)
		rows_plot_label(&rows->svg, report);
	if (rows->format != ROWS_VCD)
		return;
	vcd_begin(&rows->vcd, rows->sink.stream, period_ns >= 2000 ? 1000 : 100);
	for (size_t i = 0; i < rows->count; i++)
		vcd_declare(&rows->vcd, rows->names[i], rows_vcd_kind(rows, i));
	vcd_declare(&rows->vcd, "lost", VCD_LEVEL);
	vcd_end_declarations(&rows->vcd);
	if (!strcmp(report_string(report, "runtime"), "simulate"))
		rows->vcd.has_origin = true;
}

bool row_is_null(const struct hyplet_row *row, size_t column)
{
	return column < 64 && (row->nulls >> column) & 1;
}

static json_t *cell(const struct rows *rows, const struct hyplet_row *row, size_t column)
{
	if (row_is_null(row, column))
		return json_null();
	return report_value(rows->types[column], row->values[column]);
}

/* Most cells are of this kind, and they are written with no JSON value in between, for speed. */
static bool is_plain_integer(const struct rows *rows, const struct hyplet_row *row, size_t column)
{
	return rows->types[column] == HYPLET_LONG && !row_is_null(row, column);
}

static void put_line(struct rows *rows, const struct hyplet_row *row)
{
	FILE *stream = rows->sink.stream;
	bool table = rows->format == ROWS_TABLE;

	if (table && !rows->written)
		put_heading(rows);
	if (table)
		fprintf(stream, "%*lld %*llu", TIME_WIDTH, row->time_ns + rows->offset_ns,
			SEQ_WIDTH, row->seq);
	else
		fprintf(stream, "%lld,%llu", row->time_ns + rows->offset_ns, row->seq);
	for (size_t i = 0; i < rows->count; i++) {
		auto_json json_t *value = NULL;
		int width = table ? width_of(rows, i) : 0;

		fputs_unlocked(table ? "  " : ",", stream);
		if (is_plain_integer(rows, row, i)) {
			fprintf(stream, "%*lld", width, row->values[i]);
			continue;
		}
		value = cell(rows, row, i);
		fprintf(stream, "%*s", width,
			table && json_is_null(value) ? "-" : value_text(value).s);
	}
	fputc_unlocked('\n', stream);
}

/* A tree for each row would be too slow, so Jansson only escapes the keys, once. */
static void put_json(struct rows *rows, const struct hyplet_row *row)
{
	FILE *stream = rows->sink.stream;

	fprintf(stream, "{\"time_ns\":%lld,\"seq\":%llu", row->time_ns + rows->offset_ns, row->seq);
	for (size_t i = 0; i < rows->count; i++) {
		auto_json json_t *value = NULL;

		fputs_unlocked(rows->json_keys[i], stream);
		if (is_plain_integer(rows, row, i)) {
			fprintf(stream, "%lld", row->values[i]);
			continue;
		}
		value = cell(rows, row, i);
		if (json_is_null(value))
			fputs_unlocked("null", stream);
		else if (json_is_string(value))
			fprintf(stream, "\"%s\"", value_text(value).s);
		else
			fputs_unlocked(value_text(value).s, stream);
	}
	fputs_unlocked("}\n", stream);
}

/* VCD has no null. A failed reading shows in its status, and its other values stay as they were. */
static void put_changes(struct rows *rows, const struct hyplet_row *row, bool after_gap)
{
	vcd_at(&rows->vcd, row->time_ns);
	for (size_t i = 0; i < rows->count; i++) {
		auto_json json_t *value = NULL;

		if (rows->types[i] == HYPLET_READING || is_plain_integer(rows, row, i)) {
			vcd_set(&rows->vcd, i, (int64_t)row->values[i]);
			continue;
		}
		value = cell(rows, row, i);
		if (json_is_real(value))
			vcd_set_real(&rows->vcd, i, json_real_value(value));
	}
	vcd_set(&rows->vcd, rows->count, after_gap);
}

static void put_row(struct rows *rows, const struct hyplet_row *row, bool after_gap)
{
	if (rows->format == ROWS_JSONL)
		put_json(rows, row);
	else if (rows->format == ROWS_VCD)
		put_changes(rows, row, after_gap);
	else if (rows->format == ROWS_SVG)
		rows_plot_add(rows, row);
	else
		put_line(rows, row);
	rows->written++;
}

void rows_put(struct rows *rows, const struct hyplet_row *row)
{
	put_row(rows, row, false);
}

/* A hyplet's ring says how wide its rows are. An offlet's rows are as wide as its columns. */
static u64 columns_in_ring(const struct rows *rows, const struct hyplet_shared *shared)
{
	u64 count = READ_ONCE(shared->value_count);

	return count ? count : rows->count;
}

/* "Raw" is the task's own clock, so that rows agree with its report, its trace and its hyplet. */
void rows_update_offset(struct rows *rows)
{
	if (rows->clock != CLOCK_MONOTONIC_RAW)
		rows->offset_ns = clock_offset_ns(rows->clock) - rows->ahead_ns;
}

int rows_drain(struct rows *rows, struct hyplet_shared *shared, enum ring_role role)
{
	u64 head = ring_head(&shared->rows), columns = columns_in_ring(rows, shared);
	u64 words[ROW_HEADER_WORDS + HYPLET_MAX_VARIABLES], lost = rows->reader.lost;
	struct hyplet_row *row = (struct hyplet_row *)words;

	if (columns != rows->count && rows->format != ROWS_NONE)
		return fail(
			-EPROTO,
			"the task's rows have %llu values, but %zu different names; give each value its own",
			columns, rows->count);
	if (rows->format == ROWS_NONE)
		rows->reader.position = head;
	if (rows->reader.position != head)
		rows_update_offset(rows);

	while (row_reader_next(&rows->reader, shared, role, rows->count, head, row)) {
		put_row(rows, row, rows->written && rows->reader.lost != lost);
		lost = rows->reader.lost;
	}
	if (role == RING_OWNER)
		ring_consume(&shared->rows, head);
	/* The flush is only to get the failure's message. */
	if (ferror(rows->sink.stream))
		return sink_flush(&rows->sink);
	return 0;
}

int rows_end(struct rows *rows, uint64_t end_ns)
{
	if (rows->format == ROWS_SVG && rows->sink.begun)
		return rows_plot_write(rows, end_ns);
	if (rows->format == ROWS_VCD && rows->sink.begun)
		vcd_end(&rows->vcd, end_ns);
	return sink_flush(&rows->sink);
}

void rows_close(struct rows *rows)
{
	time_plot_free(take(rows->svg.plot));
	sink_close(&rows->sink);
}

bool rows_are_on_stdout(const struct rows *rows)
{
	return !rows->sink.path && rows->format != ROWS_NONE;
}

FILE *rows_report_stream(const struct rows *rows)
{
	return rows_are_on_stdout(rows) && rows->format != ROWS_TABLE ? stderr : stdout;
}
