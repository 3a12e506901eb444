// SPDX-License-Identifier: MIT
/* The thread that reads a running task's figures every second, and the calls that talk to it. */
#include "run_progress.h"

#include <systemd/sd-daemon.h>

static struct text terminal_line(const struct run_progress *progress, uint64_t started_ns,
				 const char *figures)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	uint64_t elapsed_ns = started_ns && now_ns > started_ns ? now_ns - started_ns : 0;
	uintmax_t seconds = elapsed_ns / NSEC_PER_SEC;
	char share[32] = "";
	struct text line;

	if (progress->duration_ns)
		snprintf(share, sizeof(share), " (%.0f%%)",
			 100.0 * (double)elapsed_ns / (double)progress->duration_ns);
	snprintf(line.s, sizeof(line.s), "%ju:%02ju:%02ju%s  %s", seconds / 3600, seconds / 60 % 60,
		 seconds % 60, share, figures);
	return line;
}

/* What a circuit's parts add up to */
struct totals {
	uint64_t started_ns, cycles, missed, worst_lateness_ns;
	bool all_run;
};

/*
 * Reading a status has a second use. It finds a fault's place in the source and passes that on, so
 * the daemon shows it even while the main thread is blocked in a write. So every part is read.
 */
static struct totals read_totals(const struct runner *runner)
{
	static struct hyplet_status status;
	struct totals totals = { .all_run = true };

	for (size_t part = 0; part < runner->part_count; part++) {
		if (runner->status(part, &status) || status.state != HYPLET_RUNNING) {
			totals.all_run = false;
			continue;
		}
		if (part == 0)
			totals.started_ns = status.started_ns;
		totals.cycles += status.counters.cycles;
		totals.missed += status.counters.missed;
		if (status.lateness.max_ns > totals.worst_lateness_ns)
			totals.worst_lateness_ns = status.lateness.max_ns;
	}
	return totals;
}

static void publish_figures(struct run_progress *progress)
{
	size_t member_count = progress->runner->part_count - 1;
	struct totals totals = read_totals(progress->runner);
	char members[32] = "", figures[256];

	if (!totals.all_run)
		return;
	if (member_count)
		snprintf(members, sizeof(members), "%zu member%s, ", member_count,
			 member_count == 1 ? "" : "s");
	snprintf(figures, sizeof(figures), "%s%ju cycles, %ju missed, worst lateness %.32s",
		 members, (uintmax_t)totals.cycles, (uintmax_t)totals.missed,
		 text_duration((double)totals.worst_lateness_ns).s);
	sd_notifyf(false, "STATUS=%s", figures);
	pthread_mutex_lock(&progress->lock);
	progress->line = terminal_line(progress, totals.started_ns, figures);
	progress->is_fresh = true;
	pthread_mutex_unlock(&progress->lock);
}

static void *publish_every_second(void *data)
{
	struct run_progress *progress = data;

	for (;;) {
		struct timespec until;
		bool was_woken, should_end, announces_ready;

		clock_gettime(CLOCK_MONOTONIC, &until);
		until.tv_sec++;
		was_woken = !sem_clockwait(&progress->wake, CLOCK_MONOTONIC, &until);
		pthread_mutex_lock(&progress->lock);
		should_end = progress->should_end;
		announces_ready = progress->announces_ready;
		progress->announces_ready = false;
		pthread_mutex_unlock(&progress->lock);

		if (announces_ready || !was_woken)
			publish_figures(progress);
		if (announces_ready)
			sd_notify(false, "READY=1");
		if (should_end)
			return NULL;
	}
}

int run_progress_begin(struct run_progress *progress, const struct runner *runner,
		       uint64_t duration_ns)
{
	int err;

	*progress = (struct run_progress){ .runner = runner,
					   .duration_ns = duration_ns,
					   .lock = PTHREAD_MUTEX_INITIALIZER };
	progress_begin(&progress->terminal);
	sem_init(&progress->wake, 0, 0);
	err = pthread_create(&progress->thread, NULL, publish_every_second, progress);
	if (err)
		return fail(-err, "can't start a thread: %s; raise `ulimit -u`", strerror(err));
	progress->has_thread = true;
	return 0;
}

static void ask_thread(struct run_progress *progress, bool *request)
{
	pthread_mutex_lock(&progress->lock);
	*request = true;
	pthread_mutex_unlock(&progress->lock);
	sem_post(&progress->wake);
}

void run_progress_announce_ready(struct run_progress *progress)
{
	ask_thread(progress, &progress->announces_ready);
}

void run_progress_show(struct run_progress *progress)
{
	struct text line;
	bool is_fresh;

	pthread_mutex_lock(&progress->lock);
	is_fresh = progress->is_fresh;
	progress->is_fresh = false;
	if (is_fresh)
		line = progress->line;
	pthread_mutex_unlock(&progress->lock);
	if (is_fresh && progress->terminal.on_terminal)
		progress_show(&progress->terminal, line.s, PROGRESS_UNKNOWN);
}

void run_progress_wipe(struct run_progress *progress)
{
	progress_clear(&progress->terminal);
}

void run_progress_end(struct run_progress *progress)
{
	if (progress->has_thread) {
		ask_thread(progress, &progress->should_end);
		pthread_join(progress->thread, NULL);
	}
	progress->has_thread = false;
	run_progress_wipe(progress);
}
