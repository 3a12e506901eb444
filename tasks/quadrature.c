// SPDX-License-Identifier: MIT
/* A rotary encoder, counted on every edge. The position goes up when A leads B. */
#include <offlet/hyplet.h>

HYP_INPUT(a);
HYP_INPUT(b);
HYP_PARAM(long, window_ns, 10000000); /* over which the speed is measured */
HYP_VALUE(long, position);
HYP_VALUE(long, illegal); /* polls in which both inputs had changed, so that a step was lost */
HYP_VALUE(long, speed); /* counts a second */

static long window_start_ns, window_end_ns, window_start_position;

/* A row for each window in which something happened. One for each edge would flood the ring. */
static __attribute__((noinline)) long next_window(long now_ns)
{
	long moved = position - window_start_position, was = speed;

	speed = moved ? moved * 1000000000 / (now_ns - window_start_ns) : 0;
	if (moved || speed != was)
		hyp_emit();
	window_start_ns = now_ns;
	window_end_ns = now_ns + (window_ns > 0 ? window_ns : 1);
	window_start_position = position;
	return 0;
}

long step(long now_ns, long inputs, long changed, long unused)
{
	if (changed) {
		long moved = changed & (a | b);

		if (moved == (a | b))
			illegal++;
		else if (moved) /* Going up, an edge of A makes the two differ, and one of B agree.
				 */
			position += (!(inputs & a) != !(inputs & b)) == (moved == a) ? 1 : -1;
	}
	return now_ns < window_end_ns ? 0 : next_window(now_ns);
}
