// SPDX-License-Identifier: GPL-2.0-only
/* Measure what the board's clock and timer cost. */
#include <linux/irqflags.h>
#include <linux/minmax.h>
#include <linux/time64.h>

#include "hart.h"

/* A batch outlasts many ticks of the slowest counter, and is too short for Linux to mind. */
#define BATCH 128
#define BATCHES 16

static void read_clock(void)
{
	arch_counter();
}

static void make_quickest_firmware_call(void)
{
	firmware_call(SBI_EXT_BASE, SBI_EXT_BASE_GET_SPEC_VERSION, 0, 0, 0);
}

/* What @action takes, in the batch that was least disturbed */
static u64 measure_ns(void (*action)(void))
{
	u64 least = ~0ULL;

	for (int batch = 0; batch < BATCHES; batch++) {
		unsigned long flags;
		u64 start;

		local_irq_save(flags);
		start = arch_counter();
		for (int i = 0; i < BATCH; i++)
			action();
		least = min(least, arch_counter() - start);
		local_irq_restore(flags);
	}
	return DIV_ROUND_UP(least * NSEC_PER_SEC, (u64)board.counter_hz * BATCH);
}

void board_measure_clock(void)
{
	struct hyplet_clock_costs *costs = &board.clock_costs;
	u64 read_ns = measure_ns(read_clock);
	u64 call_ns = measure_ns(make_quickest_firmware_call);
	u64 lost_ns = 0;

	costs->tick_ns = DIV_ROUND_UP(NSEC_PER_SEC, board.counter_hz);
	/* Nothing says whether a read traps. One that does can't be much quicker than any call. */
	if (read_ns > call_ns / 2)
		costs->read_ns = read_ns;
	/* The timer may be Linux's, so it can't be tried. OpenSBI takes 1.4 calls to set it. */
	if (!board.has_sstc) {
		costs->timer_ns = call_ns * 3 / 2;
		lost_ns = 2 * call_ns;
	}
	/*
	 * An interruption's clock stops only once firmware has passed the interrupt on, and runs
	 * again before it has set the timer.
	 */
	board.resume_ticks = (lost_ns + costs->read_ns) / costs->tick_ns;
}
