// SPDX-License-Identifier: MIT
#include "feed_threads.h"

#include <stdatomic.h>

#include "runners/thread/thread_spawn.h"

#define LOOK_FOR_END_EVERY_US 5000

static struct {
	struct own_feeds *feeds;
	const struct runner *runner;
	bool stops_task;
	atomic_size_t playing; /* the files that have not run out */
	atomic_bool must_quit;
	size_t count;
	struct feed_thread {
		pthread_t id;
		size_t part;
		atomic_bool has_bad_row_to_show;
	} at[HYPLET_MAX_PARTS];
} threads;

static void stop_when_run_out(size_t part)
{
	while (!own_feeds_has_run_out(threads.feeds, part, threads.runner->shared[part])) {
		if (threads.must_quit)
			return;
		usleep(LOOK_FOR_END_EVERY_US);
	}
	if (!--threads.playing)
		threads.runner->stop();
}

static void *feed(void *argument)
{
	struct feed_thread *thread = argument;
	struct feeder *feeder = threads.feeds->feeders[thread->part];
	int err = 0;

	while (!err && !feeder->is_over && !threads.must_quit)
		err = feeder_step(feeder);
	if (err == -ESRCH || !feeder->is_over)
		return NULL;
	/* With no row in it the feed has never begun, so no underrun would end the task's wait. */
	if (!feeder->queued) {
		threads.runner->stop();
		return NULL;
	}
	thread->has_bad_row_to_show = feeder->bad_row;
	if (threads.stops_task)
		stop_when_run_out(thread->part);
	else
		feed_sender_close(&feeder->sender);
	return NULL;
}

static int start_thread(size_t part)
{
	struct feed_thread *thread = &threads.at[threads.count];
	int err = threads.runner->open_feed(part, &threads.feeds->feeders[part]->sender);

	/* The task has ended already, and its report will say why. */
	if (err == -ESRCH)
		return 0;
	if (err)
		return err;
	thread->part = part;
	err = spawn_deaf_thread(&thread->id, feed, thread);
	threads.count += !err;
	return err;
}

int feed_threads_start(struct own_feeds *feeds, const struct runner *runner, bool stops_task)
{
	int err = 0;

	threads.feeds = feeds;
	threads.runner = runner;
	threads.stops_task = stops_task;
	threads.playing = feeds->feeder_count;
	for (size_t part = 0; !err && part < runner->part_count; part++)
		if (feeds->feeders[part])
			err = start_thread(part);
	return err;
}

const struct feeder *feed_threads_next_broken(void)
{
	for (size_t i = 0; i < threads.count; i++)
		if (atomic_exchange(&threads.at[i].has_bad_row_to_show, false))
			return threads.feeds->feeders[threads.at[i].part];
	return NULL;
}

void feed_threads_join(void)
{
	threads.must_quit = true;
	while (threads.count)
		pthread_join(threads.at[--threads.count].id, NULL);
}
