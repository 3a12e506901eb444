// SPDX-License-Identifier: MIT
/* A program with a hyplet of its own, which counts at 10 kHz and wakes it at every thousandth. */
#include <offlet/offlet.h>
#include <stdio.h>

static long count;

static long step(long now_ns, long cycle, long unused, long unused_too)
{
	if (++count % 1000 == 0) {
		hyp_print("counted to %ld\n", count);
		hyp_wake();
	}
	return 0;
}

int main(void)
{
	if (hyp_map(&count, sizeof(count)) || hyp_assign_periodic(HYP_ANY_CPU, step, 100000)) {
		fprintf(stderr, "%s\n", hyp_error());
		return 1;
	}
	for (int lines = 0; lines < 3 && !hyp_wait();)
		lines += print_hyp();
	return hyp_unassign_offlet(step) ? 1 : 0;
}
