// SPDX-License-Identifier: MIT
#include "partition_tasks.h"

#include <sys/mman.h>

#include "common/machine/partition_node.h"
#include "module/module.h"
#include "uapi/clock.h"
#include "uapi/partition_requests.h"
#include "view_prints.h"
#include "view_summary.h"

#define LOOK_EVERY_US 100000
#define LOOK_ACCURACY_US 10000

/* A new daemon waits this long to see the payload move, so that its first answer is "running". */
#define FIRST_LOOKS 100
#define FIRST_LOOKS_APART_US 2000

static struct partition_node node;
static struct partition_listeners tell;
static struct partition_view view;
static sd_event_source *timer;

/* The `time` counter, which every hart shares and no restart of Linux resets */
static uint64_t read_counter(void)
{
	uint64_t ticks = 0;

#ifdef __riscv
	__asm__ volatile("rdtime %0" : "=r"(ticks));
#endif
	return ticks;
}

static uint64_t partition_now_ns(void)
{
	return clock_time_ns(&view.reports->clock, read_counter());
}

int64_t partition_clock_ahead_ns(void)
{
	uint64_t best = UINT64_MAX;
	int64_t ahead_ns = 0;

	/* The quickest of a few readings is the one that was least disturbed. */
	for (int tries = 0; view.reports && tries < 3; tries++) {
		uint64_t before = clock_ns(CLOCK_MONOTONIC_RAW), other = partition_now_ns();
		uint64_t took = clock_ns(CLOCK_MONOTONIC_RAW) - before;

		if (took < best) {
			best = took;
			ahead_ns = (int64_t)(other - before - took / 2);
		}
	}
	return ahead_ns;
}

static int map_reports(void)
{
	struct hyplet_window all = {};
	auto_close int fd = -1;
	void *reports;
	int err = module_request(HYPLET_PARTITION_SIZE, &all.size, NULL);

	if (err == -ENOTTY)
		return fail(
			err,
			"the loaded hyplet.ko is too old to know of the partition; upgrade offlet-dkms, stop every task, and restart offletd");
	if (err == -ENODEV)
		return fail(err, "hyplet.ko can't use the partition's memory; see `dmesg`");
	if (err)
		return err;
	fd = module_request(HYPLET_PARTITION_OPEN, &all, NULL);
	if (fd < 0)
		return fd;
	reports = mmap(NULL, all.size, PROT_READ, MAP_SHARED, fd, 0);
	if (reports == MAP_FAILED)
		return fail(-errno, "can't map the partition's reports: %m; restart offletd");
	view.reports = reports;
	view.size = all.size;
	return 0;
}

/* A task that Linux had before the partition was seen keeps the name, so that it can be stopped. */
static bool has_namesake(size_t index)
{
	const struct task *task = task_find(view.tasks[index - view.tasks[index].part].name);

	return task && !task_is_in_partition(task);
}

static void update_tasks(void)
{
	static struct hyplet_status status;

	for (size_t i = 0; i < view.task_count; i++) {
		if (has_namesake(i))
			continue;
		view_brief_status(&view, i, &status);
		COPY_TEXT(status.config.name, view.tasks[i].name);
		task_update_partition(&status, i, view.tasks[i].part, view.tasks[i].part_count);
	}
}

static void add_print(size_t index, const char *line)
{
	struct task *task = task_find(view.tasks[index].name);

	if (task && task_is_in_partition(task))
		tell.on_print(task, line);
}

static void tell_of_change(void)
{
	static enum view_health told_health = VIEW_UNREADABLE;
	static struct text told_trouble;

	if (view.health == told_health && !strcmp(view.trouble.s, told_trouble.s))
		return;
	told_health = view.health;
	told_trouble = view.trouble;
	if (*view.trouble.s)
		fprintf(stderr, "offletd: %s\n", view.trouble.s);
	tell.on_change();
}

static void look(void)
{
	view_look(&view, partition_now_ns());
	update_tasks();
	tasks_announce_news();
	view_take_prints(&view, add_print);
	tell_of_change();
}

static int on_timer(sd_event_source *source, uint64_t now_us, void *unused)
{
	look();
	sd_event_source_set_time_relative(source, LOOK_EVERY_US);
	return 0;
}

static void await_first_move(void)
{
	for (int looks = 0; looks < FIRST_LOOKS; looks++) {
		view_look(&view, partition_now_ns());
		if (view.health != VIEW_STARTING)
			return;
		usleep(FIRST_LOOKS_APART_US);
	}
}

void partition_refresh(void)
{
	if (!timer)
		return;
	if (!view.reports && map_reports()) {
		view.health = VIEW_UNREADABLE;
		COPY_TEXT(view.trouble.s, failure());
		tell_of_change();
		return;
	}
	if (!view.progress_ns)
		await_first_move();
	look();
	sd_event_source_set_enabled(timer, SD_EVENT_ON);
}

void partition_unmap(void)
{
	if (!view.reports)
		return;
	sd_event_source_set_enabled(timer, SD_EVENT_OFF);
	munmap(take(view.reports), view.size);
	view.is_understood = false;
}

void partition_map_again(void)
{
	struct text reason;

	COPY_TEXT(reason.s, failure());
	partition_refresh();
	set_failure("%s", reason.s);
}

void partition_start(sd_event *event, const struct partition_listeners *listeners)
{
	partition_node_read(&node, &machine);
	if (!node.has_reports)
		return;
	tell = *listeners;
	if (sd_event_add_time_relative(event, &timer, CLOCK_MONOTONIC, LOOK_EVERY_US,
				       LOOK_ACCURACY_US, on_timer, NULL) < 0) {
		COPY_TEXT(view.trouble.s, "offletd can't make a timer; restart it");
		return;
	}
	sd_event_source_set_enabled(timer, SD_EVENT_OFF);
	partition_refresh();
}

json_t *partition_summary(void)
{
	if (!node.exists)
		return json_null();
	if (!node.has_reports)
		return own_payload_summary(node.hart);
	return view_summary(&view, node.hart, partition_clock_ahead_ns());
}

int partition_get_view(const struct partition_view **ret)
{
	if (!view.reports)
		return fail(-EIO, "offletd can't see the partition; `offletctl status` says why");
	*ret = &view;
	return 0;
}
