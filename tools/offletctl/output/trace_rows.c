// SPDX-License-Identifier: MIT
#include "trace_rows.h"

#include <sys/param.h>

#include "terminal.h"
#include "trace_columns.h"

/* sigrok makes a sample of every tick. This leaves over 100 ticks to each cycle of a steady rate.
 */
#define MOST_TICKS 500000

struct row_room {
	u64 words[ROW_HEADER_WORDS + ROWS_MOST_COLUMNS];
};

static uint64_t time_of(const struct hyplet_trace *trace, size_t index)
{
	return hyplet_trace_cycle(trace, index)->time_ns;
}

static unsigned int choose_tick_ns(const struct hyplet_trace *trace)
{
	const struct hyplet_traced_cycle *last = hyplet_trace_cycle(trace, trace->count - 1);
	uint64_t span_ns = last->time_ns + last->call_ns - time_of(trace, 0);
	unsigned int tick_ns = 1;

	while (span_ns / tick_ns > MOST_TICKS && tick_ns < NSEC_PER_SEC)
		tick_ns *= 10;
	return tick_ns;
}

/* All rows are known, so an integer gets wires for only as many bits as it needs. */
static void declare_signals(struct rows *rows, const struct trace_columns *columns,
			    const struct hyplet_trace *trace)
{
	struct row_room room;
	struct hyplet_row *row = (struct hyplet_row *)room.words;
	uint64_t bits[ROWS_MOST_COLUMNS] = {};

	for (size_t index = 0; index < trace->count; index++) {
		trace_columns_fill(columns, trace, index, row);
		for (size_t i = 0; i < columns->count; i++)
			bits[i] |= row->values[i];
	}
	vcd_begin(&rows->vcd, rows->sink.stream, choose_tick_ns(trace));
	for (size_t i = 0; i < columns->count; i++) {
		vcd_declare(&rows->vcd, rows->names[i], rows_vcd_kind(rows, i));
		vcd_trim_bits(&rows->vcd, bits[i]);
	}
	vcd_end_declarations(&rows->vcd);
}

/*
 * The strobe is high from each cycle's start for as long as its call took. It is high for a tick at
 * least, and then low for one, so cycles that come closer than that are moved apart, and none is
 * hidden. Returns the time at which the file should end.
 */
static uint64_t put_with_strobe(struct rows *rows, const struct trace_columns *columns,
				const struct hyplet_trace *trace)
{
	struct row_room room;
	struct hyplet_row *row = (struct hyplet_row *)room.words;
	uint64_t tick_ns = rows->vcd.tick_ns, free_ns = time_of(trace, 0) + tick_ns;

	/* An idle tick comes first, so that the first cycle has a rising edge too. */
	vcd_at(&rows->vcd, time_of(trace, 0));
	for (size_t index = 0; index < trace->count; index++) {
		uint64_t fall_ns;

		trace_columns_fill(columns, trace, index, row);
		row->time_ns = MAX(row->time_ns + tick_ns, free_ns);
		rows_put(rows, row);
		fall_ns = row->time_ns + MAX(hyplet_trace_cycle(trace, index)->call_ns, tick_ns);
		vcd_at(&rows->vcd, fall_ns);
		vcd_set(&rows->vcd, TRACE_STROBE_COLUMN, 0);
		free_ns = fall_ns + tick_ns;
	}
	/* The last cycle gets as much room as the others have had, so that its mark can be seen. */
	return free_ns + (free_ns - time_of(trace, 0)) / MAX(trace->count, 1);
}

static void put_plainly(struct rows *rows, const struct trace_columns *columns,
			const struct hyplet_trace *trace)
{
	struct row_room room;
	struct hyplet_row *row = (struct hyplet_row *)room.words;

	for (size_t index = 0; index < trace->count; index++) {
		trace_columns_fill(columns, trace, index, row);
		rows_put(rows, row);
	}
}

static void say_what_it_is(const struct hyplet_trace *trace, enum trace_clock clock,
			   int64_t ahead_ns)
{
	const struct hyplet_traced_cycle *marked = hyplet_trace_cycle(trace, trace->marked);
	uint64_t at_ns = trace->fault.reason ? trace->fault.time_ns : marked->time_ns;
	auto_json json_t *date = report_date(at_ns, ahead_ns);
	struct text when =
		clock == TRACE_SIMULATED ? text_duration((double)at_ns) : value_text(date);

	fprintf(stderr, "offletctl: %llu cycle%s of %s, ", trace->count,
		trace->count == 1 ? "" : "s", text_plain(trace->task).s);
	if (trace->fault.reason)
		fprintf(stderr, "up to its failure at %s (%s: %s)\n", when.s,
			reason_name(trace->fault.reason), reason_detail(trace->fault.reason));
	else if (trace->is_of_failure)
		fprintf(stderr, "up to its latest, at %s\n", when.s);
	else
		fprintf(stderr, "around its worst: seq %llu, %s late at %s\n",
			trace->first_cycle + trace->marked,
			text_duration((double)marked->lateness_ns).s, when.s);
}

int trace_rows_write(struct rows *rows, const struct hyplet_trace *trace, enum trace_clock clock)
{
	struct trace_columns columns;
	uint64_t end_ns = time_of(trace, trace->count - 1);
	int err;

	rows_update_offset(rows);
	trace_columns_add(&columns, trace, rows);
	rows_begin_columns(rows);
	if (rows->format == ROWS_SVG)
		COPY_TEXT(rows->svg.plot->sources[0].label.s, text_plain(trace->task).s);
	if (rows->format == ROWS_VCD) {
		declare_signals(rows, &columns, trace);
		end_ns = put_with_strobe(rows, &columns, trace);
	} else {
		put_plainly(rows, &columns, trace);
	}
	err = rows_end(rows, end_ns);
	/* A closed pipe only means that a reader such as head has had enough. */
	if (err && err != -EPIPE)
		return err;
	say_what_it_is(trace, clock, rows->ahead_ns);
	return 0;
}
