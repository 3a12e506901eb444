// SPDX-License-Identifier: MIT
/* offletctl feed. It succeeds only once the hyplet has taken every row. */
#include "client/fetch.h"
#include "feed/feeder.h"
#include "interrupts.h"
#include "options.h"
#include "output/terminal.h"

#define STALL_NS 1000000000

struct progress {
	sd_bus **bus;
	const json_t *first_report;
	uint64_t taken, since_ns;
};

/* A thread task's process that is stopped while it is suspended never closes the queue. */
static int check_progress(struct progress *progress, const struct feeder *feeder)
{
	uint64_t taken = feeder_taken(feeder), now_ns = clock_ns(CLOCK_MONOTONIC);

	if (!feeder->sender.is_socket)
		return 0;
	if (taken == progress->taken) {
		if (now_ns - progress->since_ns < STALL_NS)
			return 0;
		if (run_is_known_to_have_ended(progress->bus, progress->first_report))
			return fail(
				-ESRCH,
				"task %s has ended before its feed did; see `offletctl status %s`",
				feeder->sender.task, feeder->sender.task);
	}
	progress->taken = taken;
	progress->since_ns = clock_ns(CLOCK_MONOTONIC);
	return 0;
}

static int send_rows(struct feeder *feeder, struct progress *progress)
{
	int err = 0;

	while (!err && !feeder->is_over) {
		err = check_progress(progress, feeder);
		if (!err)
			err = interrupted ? -EINTR : feeder_step(feeder);
	}
	return err;
}

static int await_last_take(struct feeder *feeder, struct progress *progress)
{
	for (;;) {
		/* This comes first, since the hyplet may take the last row just before it ends. */
		int err = check_progress(progress, feeder);
		int result = feed_sender_all_taken(&feeder->sender);

		if (result)
			return result < 0 ? result : 0;
		if (err)
			return err;
		if (interrupted)
			return -EINTR;
		feed_sender_wait(&feeder->sender, FEED_PATIENCE_MS);
	}
}

/* Says what becomes of the rows, and then passes @err on. */
static int explain_early_end(const struct feeder *feeder, int err)
{
	const char *task = feeder->sender.task;
	uintmax_t queued = feeder->queued;

	if (err == -EINTR && !queued)
		return fail(err, "interrupted; no row was sent to %s", task);
	if (err == -EINTR && feeder->is_over)
		return fail(
			err,
			"interrupted, but all %ju rows are queued, and %s goes on taking them; to end that, use `offletctl stop`",
			queued, task);
	if (err == -EINTR && !feeder->sender.has_begun)
		return fail(
			err,
			"interrupted before the feed began, so %s takes none of its rows and has an underrun",
			task);
	if (err == -EINTR)
		return fail(
			err,
			"interrupted after row %ju, so %s takes the rows up to there and then has an underrun; to end it sooner, use `offletctl stop`",
			queued, task);
	if (feed_sender_is_open(&feeder->sender))
		fprintf(stderr, "offletctl: %s took %ju of the rows\n", text_plain(task).s,
			(uintmax_t)feeder_taken(feeder));
	else if (queued)
		fprintf(stderr,
			"offletctl: the feed breaks off after row %ju, so %s takes the rows up to there and then has an underrun\n",
			queued, text_plain(task).s);
	return err;
}

/* The last row may be the one that fails the task. With the daemon down, nothing more is known. */
static int check_outcome(sd_bus **bus, const json_t *before, const struct feeder *feeder)
{
	auto_json json_t *after = NULL;
	json_int_t underruns;

	if (fetch_report(bus, feeder->sender.task, &after))
		return 0;
	if (!strcmp(report_string(after, "state"), "failed"))
		return fail(-EIO, "task %s has failed: %s", feeder->sender.task,
			    fault_text(after).s);
	underruns = report_integer(after, "underruns") - report_integer(before, "underruns");
	if (underruns > 0)
		show_warning("the feed ran dry on the way (underruns: %lld); send the rows faster",
			     underruns);
	return 0;
}

static int feed_main(const struct options *options)
{
	const char *task = options->words[0];
	const char *path = options->word_count > 1 ? options->words[1] : "-";
	struct feeder *feeder cleanup(feeder_close_p) = NULL;
	struct feed_sender sender cleanup(feed_sender_close) = {};
	auto_json json_t *before = NULL;
	auto_bus sd_bus *bus = NULL;
	struct progress progress;
	int err = feed_sender_open(&sender, &bus, task);

	if (err)
		return explain_unknown_member(&bus, task, err);
	err = fetch_report(&bus, sender.task, &before);
	if (!err)
		err = feeder_open(path, &sender.columns, &feeder);
	if (err)
		return err;
	feeder->sender = sender;
	sender = (struct feed_sender){};

	catch_interrupts_for(SECONDS_TO_FINISH, NULL);
	progress = (struct progress){ &bus, before, .since_ns = clock_ns(CLOCK_MONOTONIC) };
	err = send_rows(feeder, &progress);
	if (!err)
		err = await_last_take(feeder, &progress);
	if (err)
		return explain_early_end(feeder, err);
	/* The next sender needn't wait for the daemon's answer. */
	feed_sender_close(&feeder->sender);
	printf("%s took every row (%ju)\n", text_plain(feeder->sender.task).s,
	       (uintmax_t)feeder->queued);
	return check_outcome(&bus, before, feeder);
}

const struct verb verb_feed = {
	.name = "feed",
	.summary = "Send rows of CSV or JSON Lines to a running task",
	.arguments = "TASK [FILE]",
	.least_words = 1,
	.most_words = 2,
	.examples = { "player sine.csv", "plotter:axes <moves.jsonl" },
	.run = feed_main,
};
