// SPDX-License-Identifier: MIT
/* offletctl watch. It reads the task's ring beside the task's own process, and can't hold it up. */
#include "client/fetch.h"
#include "common/bus/bus.h"
#include "common/report/report.h"
#include "interrupts.h"
#include "options.h"
#include "output/rows.h"

#define DRAIN_EVERY_US 10000
#define CHECK_EVERY_NS (NSEC_PER_SEC / 2)

static bool is_same_run(sd_bus **bus, const json_t *first)
{
	json_int_t started_ns = report_integer(first, "started_ns");
	auto_json json_t *now = NULL;

	/* With the daemon down the task runs on, and so does this. */
	if (fetch_report(bus, report_string(first, "name"), &now) == -EHOSTDOWN)
		return true;
	if (!report_is_live(now))
		return false;
	return !started_ns || report_integer(now, "started_ns") == started_ns;
}

static int follow(struct rows *rows, struct hyplet_shared *shared, sd_bus **bus,
		  const json_t *report, uint64_t duration_ns)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), checked_ns = start_ns;
	int err = 0;

	row_reader_follow(&rows->reader, shared, rows->are_levels);
	for (bool more = true; !err && more;) {
		uint64_t now_ns;

		usleep(DRAIN_EVERY_US);
		now_ns = clock_ns(CLOCK_MONOTONIC);
		more = !interrupted && (!duration_ns || now_ns - start_ns < duration_ns);
		if (more && now_ns - checked_ns > CHECK_EVERY_NS) {
			checked_ns = now_ns;
			more = is_same_run(bus, report);
		}
		err = rows_drain(rows, shared, RING_WATCHER);
		if (!err)
			err = sink_flush(&rows->sink);
	}
	if (!err)
		err = rows_end(rows, clock_ns(CLOCK_MONOTONIC_RAW) + rows->ahead_ns);
	row_reader_count_last_gap(&rows->reader, shared);
	if (rows->reader.lost)
		fprintf(stderr, "offletctl: %ju rows were lost; they show as gaps in seq\n",
			(uintmax_t)rows->reader.lost);
	/* A closed pipe only means that a reader such as head has had enough. */
	return err == -EPIPE ? 0 : err;
}

/* The columns of a task that is still loading its hyplet are not known yet. */
static int fetch_started(sd_bus **bus, const char *task, json_t **report)
{
	for (;;) {
		int err = fetch_report(bus, task, report);

		if (err || strcmp(report_string(*report, "state"), "starting") != 0)
			return err;
		json_decref(take(*report));
		usleep(DRAIN_EVERY_US);
	}
}

static int check_has_rows(const json_t *report)
{
	const json_t *first_member = json_array_get(report_get(report, "tasks"), 0);

	if (!report_is_circuit(report) || json_is_object(report_get(report, "record")))
		return 0;
	return row_reader_refuse_circuit(report_string(report, "name"),
					 report_string(first_member, "name"));
}

static int map_rings(sd_bus **bus, const char *task, struct hyplet_shared **ret)
{
	auto_message sd_bus_message *reply = NULL;
	auto_close int fd = -1;
	int err = bus_call(bus, task, "Watch", &reply, "");

	if (err)
		return err;
	fd = bus_take_descriptor(reply);
	if (fd < 0)
		return fd;
	return row_reader_map(fd, ret);
}

static int watch_main(const struct options *options)
{
	const char *task = options->words[0];
	struct rows rows cleanup(rows_close) = {};
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *report = NULL;
	struct hyplet_shared *shared = NULL;
	int err = rows_open_alone(&rows, options);

	if (err)
		return err;
	err = fetch_started(&bus, task, &report);
	if (err)
		return err;
	err = check_has_rows(report);
	if (err)
		return err;
	err = map_rings(&bus, task, &shared);
	if (err)
		return err;
	catch_interrupts_for(SECONDS_TO_FINISH, NULL);
	rows_begin(&rows, report);
	return follow(&rows, shared, &bus, report, options->duration_ns);
}

const struct verb verb_watch = {
	.name = "watch",
	.summary = "Show a running task's rows as they come",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_FOR, OPTION_ROWS_FORMAT, OPTION_OUTPUT, OPTION_CLOCK, OPTION_JSON },
	.examples = { "rover:wheel", "rover --output record.csv",
		      "poller --for 10s --output capture.vcd",
		      "nec --format jsonl --clock realtime" },
	.run = watch_main,
};
