// SPDX-License-Identifier: MIT
/*
 * usage: page_nonsense SHARED_PAGE REPORTS
 *
 * Writes nonsense in a partition's shared page, through /dev/mem. No order of it may be obeyed.
 * The partition's first task must be running, with a parameter whose range leaves out INT64_MIN.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "partition/protocol/partition_reports.h"

#define RANDOM_ROUNDS 30

static struct partition_page *page;
static const volatile struct partition_reports *reports;

static void *map_page(const char *address, int protection)
{
	int memory = open("/dev/mem", O_RDWR | O_CLOEXEC);
	void *mapped = mmap(NULL, PARTITION_PAGE_BYTES, protection, MAP_SHARED, memory,
			    strtoll(address, NULL, 0));

	if (mapped == MAP_FAILED)
		err(1, "can't map %s", address);
	close(memory);
	return mapped;
}

static void post(uint64_t number)
{
	__atomic_store_n(&page->order.number, number, __ATOMIC_RELEASE);
}

/* The payload reads the page about once in each round of its chores. */
static void let_payload_look(void)
{
	for (int round = 0; round < 3; round++)
		for (uint64_t progress = reports->progress; reports->progress == progress;)
			usleep(500);
}

/* In turn: nothing but noise; the right number; and with it a likely verb, task and count. */
static void write_random_bytes(void)
{
	uint64_t answered = reports->orders_answered;

	for (int round = 0; round < RANDOM_ROUNDS; round++) {
		for (size_t i = 0; i < PARTITION_PAGE_BYTES; i++)
			((volatile unsigned char *)page)[i] = random();
		if (round % 3 == 2) {
			page->order.verb = PARTITION_SET;
			page->order.task = page->order.changes[0].task = 0;
			page->order.changes[0].param = page->order.changes[0].bits = 0;
			page->order.change_count = 1;
		}
		if (round % 3)
			post(answered + 1);
		let_payload_look();
	}
	if (reports->orders_answered != answered)
		errx(1, "random bytes were taken for an order");
}

static void expect_refusal(const char *what, struct partition_order order)
{
	uint64_t number = reports->orders_answered + 1;

	order.number = number;
	order.checksum = partition_order_checksum(&order);
	order.number = 0;
	page->order = order;
	post(number);
	while (__atomic_load_n(&reports->orders_answered, __ATOMIC_ACQUIRE) != number)
		usleep(500);
	if (reports->answer != PARTITION_NOT_VALID)
		errx(1, "%s got the answer %llu", what, (unsigned long long)reports->answer);
}

static struct partition_order set_of(uint32_t task, struct partition_change change)
{
	return (struct partition_order){
		.verb = PARTITION_SET,
		.task = task,
		.change_count = 1,
		.changes = { change },
	};
}

static void send_bad_orders(void)
{
	const struct partition_change zero = {}, too_low = { .bits = INT64_MIN };
	struct partition_order half_good = set_of(0, zero);
	uint32_t count = reports->task_count;

	expect_refusal("verb 0", (struct partition_order){});
	expect_refusal("an unknown verb", (struct partition_order){ .verb = UINT32_MAX });
	expect_refusal("clearing no task",
		       (struct partition_order){ .verb = PARTITION_CLEAR_STATS, .task = count });
	expect_refusal("one task too far",
		       set_of(count, (struct partition_change){ .task = count }));
	expect_refusal("the last index", set_of(UINT32_MAX, zero));
	expect_refusal("another's change", set_of(0, (struct partition_change){ .task = 1 }));
	expect_refusal("nobody's change",
		       set_of(0, (struct partition_change){ .task = UINT32_MAX }));
	expect_refusal("an unused parameter",
		       set_of(0, (struct partition_change){ .param = HYPLET_MAX_VARIABLES - 1 }));
	expect_refusal("one parameter too far",
		       set_of(0, (struct partition_change){ .param = HYPLET_MAX_VARIABLES }));
	expect_refusal("a far parameter",
		       set_of(0, (struct partition_change){ .param = 1U << 31 }));
	expect_refusal("a value out of range", set_of(0, too_low));

	half_good.changes[half_good.change_count++] = too_low;
	expect_refusal("a bad change after another", half_good);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: page_nonsense SHARED_PAGE REPORTS");
	page = map_page(argv[1], PROT_READ | PROT_WRITE);
	reports = map_page(argv[2], PROT_READ);
	write_random_bytes();
	send_bad_orders();
	puts("passed");
	return 0;
}
