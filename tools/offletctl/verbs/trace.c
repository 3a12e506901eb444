// SPDX-License-Identifier: MIT
/* offletctl trace. The daemon finds the trace, and for a circuit chooses the member. */
#include "client/fetch.h"
#include "common/bus/bus.h"
#include "options.h"
#include "output/trace_rows.h"

static int read_trace(sd_bus_message *reply, struct hyplet_trace *trace)
{
	const void *bytes = NULL;
	size_t size = 0;

	if (sd_bus_message_read_array(reply, 'y', &bytes, &size) > 0 && size &&
	    size <= HYPLET_TRACE_MOST_BYTES) {
		memcpy(trace, bytes, size);
		if (trace_make_sound(trace, size) && trace->count)
			return 0;
	}
	return fail(-EPROTO,
		    "offletd's answer is not a trace; restart it, in case it is another version");
}

static int fetch_trace(const char *task, bool wants_worst, struct hyplet_trace *trace)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL;
	auto_message sd_bus_message *reply = NULL;
	int err = bus_new_call(&bus, task, "Trace", &call);

	if (err)
		return err;
	if (sd_bus_message_append(call, "ub", HYPLET_ABI, wants_worst) < 0)
		return fail_memory();
	err = bus_send_new_method(bus, call, &reply);
	if (err)
		return explain_unknown_member(&bus, task, err);
	return read_trace(reply, trace);
}

/* A trace's times are by its task's clock, and only the report says how that stands to Linux's. */
static int64_t fetch_clock_ahead_ns(const char *task)
{
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *report = NULL;

	fetch_report(&bus, task, &report);
	return report_integer(report, "clock_ahead_ns");
}

static int trace_main(const struct options *options)
{
	struct rows rows cleanup(rows_close) = {};
	auto_free struct hyplet_trace *trace = trace_new();
	int err;

	if (!trace)
		return fail_memory();
	err = rows_open_alone(&rows, options);
	if (err)
		return err;
	err = fetch_trace(options->words[0], options->worst, trace);
	if (err)
		return err;
	rows.ahead_ns = fetch_clock_ahead_ns(options->words[0]);
	return trace_rows_write(&rows, trace, TRACE_RAW_CLOCK);
}

const struct verb verb_trace = {
	.name = "trace",
	.summary = "Show the cycles before a task's failure, or else around its worst",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_WORST, OPTION_ROWS_FORMAT, OPTION_OUTPUT, OPTION_CLOCK, OPTION_JSON },
	.examples = { "spindle", "rover --output night.vcd", "rover:wheel --worst --format csv",
		      "spindle --format jsonl --clock realtime" },
	.run = trace_main,
};
