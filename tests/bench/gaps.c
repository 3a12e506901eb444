// SPDX-License-Identifier: MIT
/*
 * gaps counter|clock SECONDS: only read the time, and list the gaps between two readings.
 *
 * "counter" reads the register, as a held core's spin does. "clock" asks the C library, as a
 * thread's does. Each line has a gap's start and end, in ns of the raw clock.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define LEAST_GAP_NS 2000
#define PAIRED_WITHIN_NS 5000
#define MOST_GAPS 100000
/* What starts this program needs a moment to fall asleep. */
#define SETTLE_NS 50000000

static struct gap {
	long start, end;
} gaps[MOST_GAPS];

static long read_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static long read_counter(void)
{
	long ticks;

	__asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

static double ns_per_tick(void)
{
	long hz;

	__asm__("mrs %0, cntfrq_el0" : "=r"(hz));
	return 1e9 / (double)hz;
}

/* Inline, so that each loop has its way of reading the time in place. */
static __always_inline void watch(long (*read_time)(void), double unit_ns, double seconds)
{
	long least_gap = (long)(LEAST_GAP_NS / unit_ns), count = 0;
	long first_ns, first, last, end;

	for (end = read_clock() + SETTLE_NS; read_clock() < end;)
		read_time();
	/* A pause between these two would shift every gap's time. */
	do {
		first_ns = read_clock();
		first = last = read_time();
	} while (read_clock() - first_ns > PAIRED_WITHIN_NS);
	end = first + (long)(seconds * 1e9 / unit_ns);
	while (last < end) {
		long now = read_time();

		if (now - last >= least_gap && count < MOST_GAPS)
			gaps[count++] = (struct gap){ last, now };
		last = now;
	}
	for (long i = 0; i < count; i++)
		printf("%ld %ld\n", first_ns + (long)((double)(gaps[i].start - first) * unit_ns),
		       first_ns + (long)((double)(gaps[i].end - first) * unit_ns));
}

int main(int argc, char **argv)
{
	/* A page fault would be a gap. */
	if (argc != 3 || mlockall(MCL_CURRENT))
		return 2;
	if (!strcmp(argv[1], "counter"))
		watch(read_counter, ns_per_tick(), strtod(argv[2], NULL));
	else
		watch(read_clock, 1, strtod(argv[2], NULL));
	return 0;
}
