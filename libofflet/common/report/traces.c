// SPDX-License-Identifier: MIT
#include "traces.h"

struct hyplet_trace *trace_new(void)
{
	return calloc(1, HYPLET_TRACE_MOST_BYTES);
}

size_t trace_bytes(const struct hyplet_trace *trace)
{
	return hyplet_trace_bytes(&trace->layout, trace->count);
}

static bool make_columns_sound(struct hyplet_trace_columns *columns)
{
	if (columns->count > ARRAY_SIZE(columns->at))
		return false;
	for (size_t i = 0; i < columns->count; i++) {
		struct hyplet_trace_column *column = &columns->at[i];

		if (column->type >= HYPLET_TYPES)
			return false;
		column->name[sizeof(column->name) - 1] = '\0';
	}
	return true;
}

bool trace_make_sound(struct hyplet_trace *trace, size_t bytes)
{
	struct hyplet_trace_layout *layout = &trace->layout;

	if (bytes < sizeof(*trace) || trace->count > HYPLET_TRACE_MOST_CYCLES)
		return false;
	if (trace->count && trace->marked >= trace->count)
		return false;
	if (!make_columns_sound(&layout->inputs) || !make_columns_sound(&layout->outputs) ||
	    !make_columns_sound(&layout->readings) || !make_columns_sound(&layout->values))
		return false;
	trace->task[sizeof(trace->task) - 1] = '\0';
	return trace_bytes(trace) <= bytes;
}

/* From the least telling to the most */
enum interest { NO_CYCLES, NO_FAILURE, OTHERS_FAILURE, OWN_FAILURE };

static enum interest interest_of(const struct hyplet_trace *trace)
{
	if (!trace->count)
		return NO_CYCLES;
	if (!trace->fault.reason)
		return NO_FAILURE;
	return trace->fault.reason == HYPLET_CIRCUIT_FAILED ? OTHERS_FAILURE : OWN_FAILURE;
}

static bool tells_more(const struct hyplet_trace *trace, const struct hyplet_trace *other)
{
	const struct hyplet_traced_cycle *marked, *others_marked;

	if (interest_of(trace) != interest_of(other) || !trace->count)
		return interest_of(trace) > interest_of(other);
	marked = hyplet_trace_cycle(trace, trace->marked);
	others_marked = hyplet_trace_cycle(other, other->marked);
	if (interest_of(trace) == NO_FAILURE)
		return marked->lateness_ns > others_marked->lateness_ns;
	return marked->time_ns > others_marked->time_ns;
}

void trace_keep_better(struct hyplet_trace **best, struct hyplet_trace **next)
{
	struct hyplet_trace *former = *best;

	if (!tells_more(*next, former))
		return;
	*best = *next;
	*next = former;
}

int trace_explain_absence(const struct hyplet_config *config, bool has_recorder, bool has_ended)
{
	const char *kind = HYPLET_IS_HEAD(config) ? "circuit" : "task";

	if (HYPLET_IS_RPC(config->trigger))
		return fail(
			-EOPNOTSUPP,
			"task %s is a hypRPC server, which has no recorder; `offletctl status %s` has its counts and its last fault",
			config->name, config->name);
	if (!has_recorder)
		return fail(
			-EOPNOTSUPP,
			"%s %s has its recorder turned off; take 'trace: false' out of its file, and run it again",
			kind, config->name);
	if (has_ended)
		return fail(
			-ENODATA,
			"%s %s ended before its first cycle, so it has no trace; let it run for longer",
			kind, config->name);
	return fail(-ENODATA, "%s %s has recorded no cycle yet; try again once it has run one",
		    kind, config->name);
}
