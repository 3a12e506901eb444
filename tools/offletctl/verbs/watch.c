// SPDX-License-Identifier: MIT
/* offletctl watch. It reads the task's ring beside the task's own process, and can't hold it up. */
#include <sys/mman.h>

#include "client/fetch.h"
#include "common/bus/bus.h"
#include "common/report/report.h"
#include "interrupts.h"
#include "options.h"
#include "output/rows.h"
#include "uapi/ring.h"

#define DRAIN_EVERY_US 10000
#define CHECK_EVERY_NS (NSEC_PER_SEC / 2)

/* With the daemon down the task runs on, and so does this. */
static bool is_same_run(sd_bus **bus, const json_t *first)
{
	auto_json json_t *now = NULL;
	int err = fetch_report(bus, report_string(first, "name"), &now);

	return err == -EHOSTDOWN ||
	       (report_is_live(now) &&
		(!report_integer(first, "started_ns") ||
		 report_integer(now, "started_ns") == report_integer(first, "started_ns")));
}

static int follow(struct rows *rows, struct hyplet_shared *shared, sd_bus **bus,
		  const json_t *report, uint64_t duration_ns)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC), checked_ns = start_ns;
	int err = 0;

	/* The latest row gives the present state, which for a quiet input may be all there is. */
	rows->position = ring_head(&shared->rows);
	rows->position -= rows->are_levels && rows->position;
	for (bool more = true; !err && more;) {
		uint64_t now_ns = (usleep(DRAIN_EVERY_US), clock_ns(CLOCK_MONOTONIC));

		more = !interrupted && (!duration_ns || now_ns - start_ns < duration_ns);
		if (more && now_ns - checked_ns > CHECK_EVERY_NS) {
			checked_ns = now_ns;
			more = is_same_run(bus, report);
		}
		err = rows_drain(rows, shared, RING_WATCHER) ?: sink_flush(&rows->sink);
	}
	err = err ?: rows_end(rows, clock_ns(CLOCK_MONOTONIC_RAW));
	if (rows->skipped)
		fprintf(stderr, "offletctl: %ju rows were lost; they show as gaps in seq\n",
			(uintmax_t)rows->skipped);
	return err == -EPIPE ? 0 : err;
}

/* The columns of a task that is still loading its hyplet are not known yet. */
static int fetch_started(sd_bus **bus, const char *task, json_t **report)
{
	int err;

	while (!(err = fetch_report(bus, task, report)) &&
	       !strcmp(report_string(*report, "state"), "starting")) {
		json_decref(take(*report));
		usleep(DRAIN_EVERY_US);
	}
	return err;
}

static int watch_main(const struct options *options)
{
	struct options own = *options;
	struct rows rows cleanup(rows_close) = {};
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *reply = NULL;
	auto_json json_t *report = NULL;
	auto_close int fd = -1;
	void *shared;

	own.format = options->format ?: options->json ? "jsonl" : NULL;
	fd = rows_open(&rows, &own, false, (const char *[]){ NULL })	    ?:
		     fetch_started(&bus, options->words[0], &report)	    ?:
		     bus_call(&bus, options->words[0], "Watch", &reply, "") ?:
		     bus_take_descriptor(reply);
	if (fd < 0)
		return fd;
	shared = mmap(NULL, sizeof(struct hyplet_shared), PROT_READ, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return fail(-errno, "can't map the task's rows: %m; it may just have ended");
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
	.examples = { "ultrasonic", "poller --for 10s --output capture.vcd",
		      "nec --format jsonl --clock realtime" },
	.run = watch_main,
};
