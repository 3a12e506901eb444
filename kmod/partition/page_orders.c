// SPDX-License-Identifier: GPL-2.0-only
/* Each word of an order is read from the page once, and only the copy is checked and obeyed. */
#include "page_orders.h"

/* As much as the chores have time for */
#define CLEARING_STEP 512
#define CHANGES_IN_STEP 8

enum order_stage {
	AWAITING_ORDER,
	COPYING_CHANGES,
	CHECKING_CHANGES, /* one in each step */
	AWAITING_ENGINE,
	AWAITING_NEWS, /* so that whoever has the answer also sees the effect */
};

static struct {
	struct partition_order copy;
	u64 sum; /* of as much as has been copied */
	enum order_stage stage;
	struct own_task *task;
	u64 steps; /* in this stage */
} order;

static void go_to(enum order_stage stage)
{
	order.stage = stage;
	order.steps = 0;
}

static void answer(enum partition_answer what)
{
	payload.reports->answer = what;
	payload.reports->answered_checksum = order.copy.checksum;
	/* Pairs with the acquire in await_answer(). */
	smp_store_release(&payload.reports->orders_answered, order.copy.number);
	go_to(AWAITING_ORDER);
}

/* Returns whether the page may have the next order. */
static bool copy_head(struct partition_order *copy)
{
	const struct partition_order *posted = &payload.page->order;

	/* Pairs with the release in post_order(). */
	copy->number = smp_load_acquire(&posted->number);
	if (copy->number != payload.reports->orders_answered + 1)
		return false;
	copy->checksum = READ_ONCE(posted->checksum);
	copy->verb = READ_ONCE(posted->verb);
	copy->task = READ_ONCE(posted->task);
	copy->change_count = READ_ONCE(posted->change_count);
	order.sum = partition_sum_of_head(copy);
	return copy->change_count <= PARTITION_MAX_CHANGES;
}

/* Returns whether all have been copied. */
static bool copy_some_changes(struct partition_order *copy)
{
	for (int i = 0; i < CHANGES_IN_STEP && order.steps < copy->change_count; i++) {
		const struct partition_change *posted = &payload.page->order.changes[order.steps];
		struct partition_change *change = &copy->changes[order.steps++];

		change->task = READ_ONCE(posted->task);
		change->param = READ_ONCE(posted->param);
		change->bits = READ_ONCE(posted->bits);
		order.sum = partition_sum_with(order.sum, change);
	}
	return order.steps == copy->change_count;
}

static struct circuit *circuit_of(const struct own_task *task)
{
	return task->job->part ? task->job->part->circuit : NULL;
}

static unsigned int part_count_of(const struct own_task *task)
{
	return circuit_of(task) ? circuit_of(task)->part_count : 1;
}

/* The engine reads these only once they are posted, so the changes are collected right there. */
static struct hyplet_set *sets_of(struct own_task *task)
{
	return circuit_of(task) ? circuit_of(task)->sets : &task->job->mail.set;
}

static bool is_running(const struct own_task *task)
{
	if (circuit_of(task) && circuit_of(task)->has_failed)
		return false;
	return task->job->started_ns && !task->job->failed && task->job->phase != JOB_ENDED;
}

static void begin_set(void)
{
	if (!(payload.manifest->settings.flags & PARTITION_ALLOWS_SET)) {
		answer(PARTITION_NOT_ALLOWED);
		return;
	}
	if (HYPLET_IS_MEMBER(order.task->config)) {
		answer(PARTITION_NOT_VALID);
		return;
	}
	for (unsigned int part = 0; part < part_count_of(order.task); part++)
		sets_of(order.task)[part].mask = 0;
	go_to(CHECKING_CHANGES);
}

static struct job_stats *spare_stats_of(const struct own_task *task)
{
	struct job_stats *stats = task->report->stats;

	return task->job->stats == &stats[0] ? &stats[1] : &stats[0];
}

static void clear_some_of_spare(struct own_task *task)
{
	u64 size = sizeof(struct job_stats) - task->spare_stats_cleared;

	if (size > CLEARING_STEP)
		size = CLEARING_STEP;
	memset((char *)spare_stats_of(task) + task->spare_stats_cleared, 0, size);
	task->spare_stats_cleared += size;
}

/* To wait for the spare would hold up the next set, which may feed a dead man's switch. */
static void begin_clearing(struct own_task *task)
{
	if (task->spare_stats_cleared < sizeof(struct job_stats)) {
		answer(PARTITION_BUSY);
		return;
	}
	task->job->mail.stats = spare_stats_of(task);
	stats_mark_empty(&task->job->mail.stats->lateness);
	job_post(task->job, JOB_SWAP_STATS);
	task->spare_stats_cleared = 0;
	go_to(AWAITING_ENGINE);
}

/* It stays with one task until that is done, so that a lone one among many is soon ready again. */
static void clear_spares_meanwhile(void)
{
	struct own_task *task = payload.tasks[payload.whose_spare];

	if (task->spare_stats_cleared < sizeof(struct job_stats) && is_running(task))
		clear_some_of_spare(task);
	else
		payload.whose_spare = (payload.whose_spare + 1) % payload.task_count;
}

static void begin_order(void)
{
	/* Stray bytes get no answer, so they can't use up the numbers. */
	if (order.sum != order.copy.checksum) {
		go_to(AWAITING_ORDER);
		return;
	}
	if (order.copy.task >= payload.task_count) {
		answer(PARTITION_NOT_VALID);
		return;
	}
	order.task = payload.tasks[order.copy.task];
	if (!is_running(order.task))
		answer(PARTITION_NOT_RUNNING);
	else if (order.copy.verb == PARTITION_SET)
		begin_set();
	else if (order.copy.verb == PARTITION_CLEAR_STATS)
		begin_clearing(order.task);
	else
		answer(PARTITION_NOT_VALID);
}

/* Returns whether the change is allowed. */
static bool collect_change(const struct partition_change *change)
{
	u32 part = change->task - order.copy.task;
	struct hyplet_set alone, *collected;

	if (part >= part_count_of(order.task) || change->param >= HYPLET_MAX_VARIABLES)
		return false;
	alone.mask = 1U << change->param;
	alone.bits[change->param] = change->bits;
	if (!job_may_set(&payload.tasks[change->task]->snapshot, &alone))
		return false;
	collected = &sets_of(order.task)[part];
	collected->mask |= alone.mask;
	collected->bits[change->param] = change->bits;
	return true;
}

/* A set with no changes is posted too, since a hyplet may watch for the time of the last one. */
static void check_next_change(void)
{
	u64 count = order.copy.change_count;

	if (count && !collect_change(&order.copy.changes[order.steps])) {
		answer(PARTITION_NOT_VALID);
		return;
	}
	order.steps++;
	if (order.steps < count)
		return;
	if (circuit_of(order.task))
		circuit_post_own_sets(circuit_of(order.task));
	else
		job_post(order.task->job, JOB_SET);
	go_to(AWAITING_ENGINE);
}

static bool engine_has_obeyed(void)
{
	if (order.copy.verb == PARTITION_SET && circuit_of(order.task))
		return circuit_has_set(circuit_of(order.task));
	return job_has_answered(order.task->job);
}

void page_orders_step(void)
{
	switch (order.stage) {
	case AWAITING_ORDER:
		if (copy_head(&order.copy))
			go_to(COPYING_CHANGES);
		else
			clear_spares_meanwhile();
		break;
	case COPYING_CHANGES:
		if (copy_some_changes(&order.copy))
			begin_order();
		break;
	case CHECKING_CHANGES:
		check_next_change();
		break;
	case AWAITING_ENGINE:
		if (engine_has_obeyed())
			go_to(AWAITING_NEWS);
		else if (!is_running(order.task))
			answer(PARTITION_NOT_RUNNING);
		break;
	case AWAITING_NEWS:
		if (++order.steps >= payload.task_count)
			answer(PARTITION_DONE);
		break;
	}
}
