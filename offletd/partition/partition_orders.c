// SPDX-License-Identifier: MIT
#include "partition_orders.h"

#include "module/module.h"
#include "uapi/partition_requests.h"

#define ANSWER_POLL_US 1000

/* The payload works on an order in its chores, and a large one takes about a hundred of those. */
#define ORDER_TAKES_US 1000000

static int refuse_set(void)
{
	return fail(
		-EACCES,
		"the partition's file doesn't let Linux set parameters; add `allow_set: true` to it, run `offletctl partition` again, load its files, and reset the board");
}

static int explain_answer(uint64_t answer, const char *name)
{
	switch (answer) {
	case PARTITION_DONE:
		return 0;
	case PARTITION_NOT_ALLOWED:
		return refuse_set();
	case PARTITION_NOT_RUNNING:
		return fail(-ESRCH, "task %s is not running; see `offletctl status %s`", name,
			    name);
	case PARTITION_BUSY:
		return fail(-EBUSY,
			    "the statistics of %s have only just been reset; try again in a moment",
			    name);
	default:
		return fail(
			-EINVAL,
			"the partition refused the order for %s; `offletctl status %s --json` has its parameters and their ranges",
			name, name);
	}
}

/* It counts sleeps rather than time, so that a pause of the whole machine fails nothing. */
static bool await_answer(const struct partition_view *view, uint64_t number)
{
	uint64_t most_us = ORDER_TAKES_US + view->patience_ns / 1000;

	for (uint64_t slept_us = 0; slept_us < most_us; slept_us += ANSWER_POLL_US) {
		usleep(ANSWER_POLL_US);
		/* Pairs with the release in answer(): the answer and the news are in place. */
		if (smp_load_acquire(&view->reports->orders_answered) == number)
			return true;
	}
	return false;
}

static int post_and_await(const struct partition_view *view, struct partition_order *order)
{
	const char *name = view->tasks[order->task].name;
	int err;

	order->number = READ_ONCE(view->reports->orders_answered) + 1;
	order->checksum = partition_order_checksum(order);
	err = module_request(HYPLET_PARTITION_ORDER, order, NULL);
	if (err || await_answer(view, order->number))
		return err;

	/* Take it back, or a payload that wakes up would obey long after the user was told no. */
	module_request(HYPLET_PARTITION_ORDER, &(struct partition_order){}, NULL);
	return fail(
		-EIO,
		"the partition hasn't answered; see whether %s has changed, with `offletctl status %s`",
		name, name);
}

/* The payload may still be at an order that was given up on, whose answer then takes our number. */
static int give_order(const struct partition_view *view, struct partition_order *order)
{
	for (int tries = 0; tries < 2; tries++) {
		int err = post_and_await(view, order);

		if (err)
			return err;
		if (READ_ONCE(view->reports->answered_checksum) == order->checksum)
			return explain_answer(READ_ONCE(view->reports->answer),
					      view->tasks[order->task].name);
	}
	return fail(
		-EBUSY,
		"the partition is answering someone else's orders; stop whatever else writes its shared page");
}

static int add_changes(struct partition_order *order, size_t index, const struct hyplet_set *set)
{
	for (uint32_t param = 0; param < HYPLET_MAX_VARIABLES; param++) {
		if (!(set->mask >> param & 1))
			continue;
		if (order->change_count == PARTITION_MAX_CHANGES)
			return fail(
				-EINVAL,
				"a partition takes %d changes at once at most, so nothing was set; give fewer in each `set`",
				PARTITION_MAX_CHANGES);
		order->changes[order->change_count++] = (struct partition_change){
			.task = index,
			.param = param,
			.bits = set->bits[param],
		};
	}
	return 0;
}

int partition_order_set(const struct partition_view *view, size_t head,
			const struct hyplet_set *sets)
{
	struct partition_order order = { .verb = PARTITION_SET, .task = head };

	if (!(view->reports->flags & PARTITION_ALLOWS_SET))
		return refuse_set();
	for (size_t part = 0; part < view->tasks[head].part_count; part++) {
		int err = add_changes(&order, head + part, &sets[part]);

		if (err)
			return err;
	}
	return give_order(view, &order);
}

int partition_order_clear_stats(const struct partition_view *view, size_t index)
{
	struct partition_order order = { .verb = PARTITION_CLEAR_STATS, .task = index };

	return give_order(view, &order);
}
