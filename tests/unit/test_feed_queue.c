// SPDX-License-Identifier: MIT
/* A real sender, keeper and hyp_take(), in one process. */
#include "unit.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>

#include "common/util/quantities.h"
#include "engine/feed_keeper.h"
#include "hyplet/services.h"
#include "local/local_feed.h"

#define CAPACITY 100

static struct local_task task;
static struct hyplet_shared shared;
static struct feed_sender sender;
static uint64_t n, half; /* the hyplet's columns */

static const struct loaded hyplet = {
	.columns = { 2, { { "n", HYPLET_LONG }, { "half", HYPLET_DOUBLE } } },
};

static void start(struct hyplet_feed_config config, struct feed_loop loop)
{
	task = (struct local_task){ .hyplet = &hyplet,
				    .config = { .name = "fed", .feed = config } };
	task.job.shared = &shared;
	shared.taker = (struct hyplet_taker){ .addresses = { (uintptr_t)&n, (uintptr_t)&half } };
	shared.asks = 0;
	assert_int_equal(local_feed_create(&task, &loop), 0);
	services_run_locally(&shared, NULL);
}

static void start_with_sender(bool counts_underruns)
{
	start((struct hyplet_feed_config){ counts_underruns, .capacity = CAPACITY },
	      (struct feed_loop){});
	assert_int_equal(local_feed_open(&task, &sender), 0);
}

static int end_task(void **state)
{
	feed_sender_close(&sender);
	local_feed_free(&task);
	return 0;
}

static ssize_t put(uint64_t first, size_t rows)
{
	uint64_t words[2 * CAPACITY][2];

	for (size_t i = 0; i < rows; i++) {
		words[i][0] = first + i;
		words[i][1] = double_to_bits((double)(first + i) / 2);
	}
	return feed_sender_put(&sender, words[0], rows);
}

static void expect_rows(uint64_t first, size_t rows)
{
	for (uint64_t row = first; row < first + rows; row++) {
		assert_int_equal(hyp_own_services.take_row(), 1);
		assert_int_equal(n, row);
		assert_int_equal(half, double_to_bits((double)row / 2));
	}
}

static void expect_dry(uint64_t underruns)
{
	for (int i = 0; i < 3; i++)
		assert_int_equal(hyp_own_services.take_row(), 0);
	assert_int_equal(shared.taker.underruns, underruns);
}

static void leave(void)
{
	feed_sender_close(&sender);
	local_feed_tend(&task);
}

static struct hyplet_feed_status status(void)
{
	struct hyplet_feed_status feed;

	feed_keeper_report(task.job.feed, &feed);
	return feed;
}

static bool is_woken(void)
{
	local_feed_tend(&task);
	return poll(&(struct pollfd){ .fd = sender.fd, .events = POLLIN }, 1, 0) == 1;
}

static void it_begins_when_full_and_then_pushes_back(void **state)
{
	start_with_sender(false);
	assert_int_equal(put(0, CAPACITY - 1), CAPACITY - 1);
	expect_dry(0);
	assert_int_equal(status().state, HYPLET_FEED_FILLING);
	assert_true(is_woken());
	assert_int_equal(put(CAPACITY - 1, 5), 1);
	assert_int_equal(put(CAPACITY, 5), 0);
	assert_false(is_woken());
	assert_int_equal(status().least, CAPACITY);
	expect_rows(0, 30);
	assert_true(is_woken());
	assert_int_equal(put(CAPACITY, 10), 10);
	assert_int_equal(status().state, HYPLET_FEED_FLOWING);
	assert_int_equal(status().queued, CAPACITY - 20);

	assert_int_equal(feed_sender_finish(&sender), 0);
	assert_int_equal(put(0, 1), -EINVAL);
	expect_rows(30, CAPACITY - 21);
	assert_false(is_woken());
	assert_int_equal(feed_sender_all_taken(&sender), 0);
	expect_rows(CAPACITY + 9, 1);
	assert_true(is_woken());
	assert_int_equal(feed_sender_all_taken(&sender), 1);
	expect_dry(0);
	assert_int_equal(status().least, CAPACITY - 30);
	assert_int_equal(shared.asks, 0);
}

static void a_later_feed_follows_a_finished_one(void **state)
{
	struct feed_sender second;

	start_with_sender(false);
	assert_int_equal(put(0, 10), 10);
	assert_int_equal(local_feed_open(&task, &second), -EBUSY);
	assert_non_null(strstr(failure(), "another sender"));
	assert_int_equal(feed_sender_finish(&sender), 0);
	feed_sender_close(&sender);
	expect_rows(0, 4);

	assert_int_equal(local_feed_open(&task, &sender), 0);
	assert_int_equal(put(10, 5), 5);
	expect_rows(4, 6);
	expect_dry(0);
	assert_int_equal(feed_sender_finish(&sender), 0);
	expect_rows(10, 5);
	expect_dry(0);
	assert_int_equal(status().least, HYPLET_NEVER_FLOWED);
}

static void each_dry_spell_counts_once(void **state)
{
	start_with_sender(true);
	assert_int_equal(put(0, CAPACITY), CAPACITY);
	expect_rows(0, CAPACITY);
	expect_dry(1);
	assert_int_equal(n, CAPACITY - 1);
	assert_int_equal(put(CAPACITY, 1), 1);
	expect_rows(CAPACITY, 1);
	expect_dry(2);
	assert_int_equal(status().least, 0);
	assert_int_equal(shared.asks, 0);
}

static void a_sender_that_leaves_ends_in_an_underrun_that_fails_the_task(void **state)
{
	start_with_sender(false);
	assert_int_equal(put(0, CAPACITY), CAPACITY);
	leave();
	assert_int_equal(status().state, HYPLET_FEED_BROKEN);
	expect_rows(0, CAPACITY);
	assert_int_equal(shared.asks, 0);
	expect_dry(1);
	assert_int_equal(shared.asks, HYPLET_ASKS_TO_UNDERRUN);
	assert_int_equal(local_feed_open(&task, &sender), -EBUSY);
}

static void a_feed_that_is_left_before_it_begins_is_an_underrun_with_no_row(void **state)
{
	start_with_sender(false);
	assert_int_equal(put(0, CAPACITY - 1), CAPACITY - 1);
	leave();
	assert_int_equal(status().state, HYPLET_FEED_BROKEN);
	assert_int_equal(status().queued, 0);
	expect_dry(1);
	assert_int_equal(shared.asks, HYPLET_ASKS_TO_UNDERRUN);
}

static void the_feeds_before_and_after_such_a_one_are_whole(void **state)
{
	start_with_sender(true);
	assert_int_equal(put(0, 5), 5);
	assert_int_equal(feed_sender_finish(&sender), 0);
	leave();
	assert_int_equal(local_feed_open(&task, &sender), 0);
	assert_int_equal(put(70, 3), 3);
	leave();
	expect_rows(0, 5);
	assert_int_equal(local_feed_open(&task, &sender), -EBUSY);
	expect_dry(1);

	assert_int_equal(local_feed_open(&task, &sender), 0);
	assert_int_equal(put(5, 2), 2);
	assert_int_equal(feed_sender_finish(&sender), 0);
	expect_rows(5, 2);
	expect_dry(1);
}

static void nothing_follows_a_broken_feed_until_its_underrun_is_counted(void **state)
{
	start_with_sender(true);
	assert_int_equal(put(0, 3), 3);
	feed_sender_begin(&sender);
	leave();
	expect_rows(0, 3);
	assert_int_equal(local_feed_open(&task, &sender), -EBUSY);
	assert_non_null(strstr(failure(), "left without finishing"));
	expect_dry(1);

	assert_int_equal(local_feed_open(&task, &sender), 0);
	assert_int_equal(put(50, 2), 2);
	expect_dry(1);
	assert_int_equal(feed_sender_finish(&sender), 0);
	expect_rows(50, 2);
	expect_dry(1);
	leave();
	assert_int_equal(status().state, HYPLET_FEED_FINISHED);
}

static void a_sender_that_puts_nothing_leaves_no_trace(void **state)
{
	start_with_sender(false);
	leave();
	expect_dry(0);
	assert_int_equal(status().state, HYPLET_FEED_WAITING);
	assert_int_equal(local_feed_open(&task, &sender), 0);
}

static void a_double_must_be_finite(void **state)
{
	const double bad[] = { NAN, INFINITY, -INFINITY };

	start_with_sender(false);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		/* As a long, the same bits are fine. */
		uint64_t words[] = { double_to_bits(bad[i]), 0, 0, double_to_bits(bad[i]) };

		assert_int_equal(feed_sender_put(&sender, words, 2), 1);
		assert_int_equal(feed_sender_put(&sender, words + 2, 1), -EDOM);
		assert_non_null(strstr(failure(), "'half'"));
	}
	assert_int_equal(status().queued, ARRAY_SIZE(bad));
}

static void the_sender_hears_how_its_task_ended(void **state)
{
	start_with_sender(false);
	assert_int_equal(put(0, CAPACITY), CAPACITY);
	task.job.failed = true;
	task.job.fault.reason = HYPLET_RUNAWAY;
	local_feed_close(&task);
	assert_true(is_woken());
	assert_int_equal(put(0, 1), -ESRCH);
	assert_non_null(strstr(failure(), "outlasted its budget"));
	assert_int_equal(feed_sender_finish(&sender), -ESRCH);
	assert_int_equal(feed_sender_all_taken(&sender), -ESRCH);
	leave();
	assert_int_equal(local_feed_open(&task, &sender), -ESRCH);
}

static void a_loop_goes_round_and_takes_no_sender(void **state)
{
	uint64_t words[] = { 0, 0, 1, double_to_bits(0.5), 2, double_to_bits(1) };

	start((struct hyplet_feed_config){ .repeats = true }, (struct feed_loop){ words, 3 });
	for (int round = 0; round < 5; round++)
		expect_rows(0, 3);
	assert_int_equal(status().taken, 15);
	assert_int_equal(local_feed_open(&task, &sender), -EINVAL);
}

/* The queue's mapping ends where the queue does, and ASan watches the hyplet's variables. */
static void nonsense_in_the_queue_leads_nobody_astray(void **state)
{
	start_with_sender(true);
	for (unsigned int round = 0; round < rounds(1000); round++) {
		for (size_t i = 0; i < sizeof(struct feed_queue) / sizeof(uint64_t); i++)
			((uint64_t *)sender.queue)[i] =
				pick(0, 1ULL << 62) << pick(0, 3) >> pick(0, 64);
		hyp_own_services.take_row();
		assert_in_range(status().queued, 0, CAPACITY);
		assert_string_equal(status().columns.at[1].name, "half");
	}
}

static void *send_racing(void *total)
{
	for (uint64_t row = 0; row < *(uint64_t *)total;) {
		uint64_t rows = pick(1, 2 * CAPACITY), left = *(uint64_t *)total - row;
		ssize_t done = put(row, rows < left ? rows : left);

		if (done < 0)
			abort();
		row += done;
		if (!done)
			sched_yield();
	}
	feed_sender_finish(&sender);
	return NULL;
}

static void no_row_is_lost_or_repeated_between_two_threads(void **state)
{
	uint64_t total = rounds(20000);
	pthread_t thread;

	start_with_sender(true);
	assert_int_equal(pthread_create(&thread, NULL, send_racing, &total), 0);
	for (uint64_t row = 0; row < total; row++) {
		while (!hyp_own_services.take_row())
			sched_yield();
		assert_int_equal(n, row);
		assert_int_equal(half, double_to_bits((double)row / 2));
	}
	pthread_join(thread, NULL);
	expect_dry(shared.taker.underruns);
}

#define TEST(name) cmocka_unit_test_teardown(name, end_task)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(it_begins_when_full_and_then_pushes_back),
		TEST(a_later_feed_follows_a_finished_one),
		TEST(each_dry_spell_counts_once),
		TEST(a_sender_that_leaves_ends_in_an_underrun_that_fails_the_task),
		TEST(a_feed_that_is_left_before_it_begins_is_an_underrun_with_no_row),
		TEST(the_feeds_before_and_after_such_a_one_are_whole),
		TEST(nothing_follows_a_broken_feed_until_its_underrun_is_counted),
		TEST(a_sender_that_puts_nothing_leaves_no_trace),
		TEST(a_double_must_be_finite),
		TEST(the_sender_hears_how_its_task_ended),
		TEST(a_loop_goes_round_and_takes_no_sender),
		TEST(nonsense_in_the_queue_leads_nobody_astray),
		TEST(no_row_is_lost_or_repeated_between_two_threads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
