// SPDX-License-Identifier: MIT
#include "trace_columns.h"

static void list_own(struct trace_columns *columns, enum trace_source source, const char *name)
{
	columns->at[columns->count++] =
		(struct trace_column){ .source = source, .name = name, .type = HYPLET_LONG };
}

static void list_declared(struct trace_columns *columns, enum trace_source source,
			  const struct hyplet_trace_columns *declared)
{
	for (size_t i = 0; i < declared->count; i++)
		columns->at[columns->count++] = (struct trace_column){
			.source = source,
			.index = i,
			.name = declared->at[i].name,
			.type = declared->at[i].type,
		};
}

static const char *name_of_mark(const struct hyplet_trace *trace)
{
	if (trace->fault.reason)
		return "fault";
	return trace->is_of_failure ? "last" : "worst";
}

/* Those that can be null come early, as rows_put() needs. */
static void list_all(struct trace_columns *columns, const struct hyplet_trace *trace, bool is_vcd)
{
	const struct hyplet_trace_layout *layout = &trace->layout;

	columns->count = 0;
	if (is_vcd)
		list_own(columns, TRACE_STROBE, "cycle");
	list_own(columns, TRACE_MARK, name_of_mark(trace));
	list_own(columns, TRACE_LATENESS, "lateness_ns");
	if (layout->has_hyplet) {
		list_own(columns, TRACE_CALL, "call_ns");
		list_own(columns, TRACE_RESULT, "result");
	}
	if (layout->has_safe_if)
		list_own(columns, TRACE_HELD_SAFE, "held_safe");
	list_declared(columns, TRACE_READING, &layout->readings);
	list_declared(columns, TRACE_INPUT, &layout->inputs);
	list_declared(columns, TRACE_OUTPUT, &layout->outputs);
	list_declared(columns, TRACE_VALUE, &layout->values);
}

/* All of these are kept back in every trace, so that a task's names don't depend on the format. */
static bool is_reserved(const char *name)
{
	static const char *const reserved[] = {
		"time_ns", "seq",	  "cycle",   "fault",  "worst",
		"last",	   "lateness_ns", "call_ns", "result", "held_safe",
	};

	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (!strcmp(name, reserved[i]))
			return true;
	return false;
}

/* "" unless the column's own name would be ambiguous */
static const char *prefix_of(const struct trace_columns *columns, const struct trace_column *column)
{
	static const char *const prefixes[] = {
		[TRACE_READING] = "reading.",
		[TRACE_INPUT] = "in.",
		[TRACE_OUTPUT] = "out.",
		[TRACE_VALUE] = "value.",
	};
	bool is_ambiguous = is_reserved(column->name);

	for (size_t i = 0; i < columns->count; i++)
		if (&columns->at[i] != column && !strcmp(columns->at[i].name, column->name))
			is_ambiguous = true;
	return is_ambiguous && prefixes[column->source] ? prefixes[column->source] : "";
}

static bool is_taken(const struct rows *rows, const char *name)
{
	for (size_t i = 0; i < rows->count; i++)
		if (!strcmp(rows->names[i], name))
			return true;
	return false;
}

static bool is_level(enum trace_source source)
{
	return source == TRACE_STROBE || source == TRACE_MARK || source == TRACE_HELD_SAFE ||
	       source == TRACE_INPUT || source == TRACE_OUTPUT;
}

void trace_columns_add(struct trace_columns *columns, const struct hyplet_trace *trace,
		       struct rows *rows)
{
	list_all(columns, trace, rows->format == ROWS_VCD);
	for (size_t i = 0; i < columns->count; i++) {
		const struct trace_column *column = &columns->at[i];
		const char *prefix = prefix_of(columns, column);
		char name[ROWS_NAME_SIZE];

		snprintf(name, sizeof(name), "%s%s", prefix, column->name);
		/* A line may itself be called "in.a". */
		for (unsigned int copy = 2; is_taken(rows, name); copy++)
			snprintf(name, sizeof(name), "%s%s.%u", prefix, column->name, copy);
		rows_add_column(rows, name, column->type, is_level(column->source));
	}
}

static uint64_t cell_of(const struct trace_column *column, const struct hyplet_trace *trace,
			size_t cycle_index)
{
	const struct hyplet_traced_cycle *cycle = hyplet_trace_cycle(trace, cycle_index);

	switch (column->source) {
	case TRACE_STROBE:
		return 1;
	case TRACE_MARK:
		return cycle_index == trace->marked;
	case TRACE_LATENESS:
		return cycle->lateness_ns;
	case TRACE_CALL:
		return cycle->call_ns;
	case TRACE_RESULT:
		return cycle->result;
	case TRACE_HELD_SAFE:
		return (cycle->flags & HYPLET_TRACED_HELD_SAFE) != 0;
	case TRACE_READING:
		return cycle->words[column->index];
	case TRACE_INPUT:
		return cycle->inputs >> column->index & 1;
	case TRACE_OUTPUT:
		return cycle->outputs >> column->index & 1;
	default:
		return cycle->words[trace->layout.readings.count + column->index];
	}
}

static bool is_null(const struct trace_column *column, const struct hyplet_traced_cycle *cycle)
{
	if (column->source == TRACE_CALL || column->source == TRACE_RESULT)
		return cycle->flags & HYPLET_TRACED_NO_CALL;
	return column->source == TRACE_READING && cycle->null_readings >> column->index & 1;
}

void trace_columns_fill(const struct trace_columns *columns, const struct hyplet_trace *trace,
			size_t cycle_index, struct hyplet_row *row)
{
	const struct hyplet_traced_cycle *cycle = hyplet_trace_cycle(trace, cycle_index);

	row->time_ns = cycle->time_ns;
	row->seq = trace->first_cycle + cycle_index;
	row->nulls = 0;
	for (size_t i = 0; i < columns->count; i++) {
		row->values[i] = cell_of(&columns->at[i], trace, cycle_index);
		if (is_null(&columns->at[i], cycle))
			row->nulls |= 1ULL << i;
	}
}
