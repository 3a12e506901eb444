// SPDX-License-Identifier: MIT
/*
 * What the partition's benchmark boots in place of Linux, which under --icount would take minutes
 * and pause the partition all the time. It gives the payload each kind of chore at its largest, and
 * sleeps in between. Its one line on the console says how that went.
 */
#include <stdbool.h>
#include <stdint.h>

#include "partition/protocol/partition_reports.h"

/* As tools/labkit/chore_counts.py declares them */
#define PAGE ((volatile struct partition_page *)0x91000000)
#define REPORTS ((const volatile struct partition_reports *)0x98000000)

#define SETS 5

#define SBI_PUT_CHARACTER 1
#define SBI_TIME 0x54494d45
#define TIMER_INTERRUPT 0x20

static void call_firmware(uint64_t extension, uint64_t argument)
{
	register uint64_t a0 __asm__("a0") = argument;
	register uint64_t a6 __asm__("a6") = 0;
	register uint64_t a7 __asm__("a7") = extension;

	__asm__ volatile("ecall" : "+r"(a0) : "r"(a6), "r"(a7) : "a1", "memory");
}

static void sleep_until(uint64_t ticks)
{
	call_firmware(SBI_TIME, ticks);
	__asm__ volatile("csrw sie, %0\n\twfi" : : "r"(TIMER_INTERRUPT) : "memory");
}

static void sleep_and_beat(void)
{
	uint64_t now;

	__asm__ volatile("rdtime %0" : "=r"(now));
	sleep_until(now + REPORTS->counter_hz * PARTITION_BEAT_MS / 1000);
	PAGE->heartbeat++;
}

static _Noreturn void end_with(const char *words)
{
	while (*words)
		call_firmware(SBI_PUT_CHARACTER, *words++);
	for (;;)
		sleep_until(UINT64_MAX);
}

/* A set's changes are to each member of the circuit in turn, or all to the lone task. */
static void give_order(enum partition_verb verb, unsigned int change_count)
{
	struct partition_order order;
	uint64_t members = REPORTS->task_count - 1;

	order.number = REPORTS->orders_answered + 1;
	PAGE->order.verb = order.verb = verb;
	PAGE->order.task = order.task = 0;
	PAGE->order.change_count = order.change_count = change_count;
	for (unsigned int i = 0; i < change_count; i++) {
		order.changes[i] = (struct partition_change){ members ? 1 + i % members : 0, i, 1 };
		PAGE->order.changes[i] = order.changes[i];
	}
	PAGE->order.checksum = partition_order_checksum(&order);
	__atomic_store_n(&PAGE->order.number, order.number, __ATOMIC_RELEASE);

	while (__atomic_load_n(&REPORTS->orders_answered, __ATOMIC_ACQUIRE) != order.number)
		sleep_and_beat();
	if (REPORTS->answer != PARTITION_DONE)
		end_with("stand-in: an order was refused\n");
}

/* It runs on the stub's stack. */
__attribute__((section(".start"))) void stand_in_for_linux(void);

void stand_in_for_linux(void)
{
	if (REPORTS->state != PARTITION_UNDER_WAY)
		end_with("stand-in: the payload runs no task\n");
	if (REPORTS->linux_restarts)
		end_with("stand-in: restarted\n");

	PAGE->linux_state = PARTITION_LINUX_BEATS;
	for (int i = 0; i < SETS; i++)
		give_order(PARTITION_SET, PARTITION_MAX_CHANGES);
	give_order(PARTITION_CLEAR_STATS, 0);
	PAGE->linux_state = PARTITION_LINUX_PANICKED;
	end_with("");
}
