// SPDX-License-Identifier: GPL-2.0-only
#include "own_chores.h"

#include "linux_watch.h"
#include "page_orders.h"
#include "task_news.h"

static bool all_have_run(void)
{
	for (unsigned int i = 0; i < payload.task_count; i++) {
		const struct own_task *task = payload.tasks[i];

		if (!task->report->news.counters.cycles && !task->job->is_idle)
			return false;
	}
	return true;
}

/* Linux's entry waits for this, but not for a task that is slow or has failed. */
static void tell_once_under_way(u64 now)
{
	if (!payload.under_way_by)
		payload.under_way_by = now + ticks_in_ms(PARTITION_FIRST_CYCLES_MS);
	if (now > payload.under_way_by || all_have_run())
		smp_store_release(&payload.reports->state, PARTITION_UNDER_WAY);
}

void own_chores_do(u64 now)
{
	struct own_task *task = payload.tasks[payload.whose_turn];

	WRITE_ONCE(payload.reports->progress, payload.reports->progress + 1);
	if (linux_watch_step(now))
		return;
	page_orders_step();
	task_news_publish(task);
	payload.whose_turn = (payload.whose_turn + 1) % payload.task_count;
	if (payload.reports->state == PARTITION_BOOTING)
		tell_once_under_way(now);
}
