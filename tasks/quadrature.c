// SPDX-License-Identifier: MIT
/* A rotary encoder, counted on every edge. The position goes up when A leads B. */
#include <offlet/hyplet.h>

HYP_INPUT(a);
HYP_INPUT(b);
HYP_PARAM(long, window_ns, 10000000); /* over which the speed is measured */
HYP_VALUE(long, position);
HYP_VALUE(long, illegal); /* polls in which both inputs had changed, so that a step was lost */
HYP_VALUE(long, speed); /* counts a second */

static long window_start_ns = -1, window_start_position;

long step(long now_ns, long inputs, long changed, long unused)
{
	long moved = changed & (a | b), elapsed_ns = now_ns - window_start_ns;

	if (moved == (a | b))
		illegal++;
	else if (moved) /* Going up, an edge of A makes the two differ, and an edge of B agree. */
		position += (!(inputs & a) != !(inputs & b)) == (moved == a) ? 1 : -1;

	if (window_start_ns < 0 || (elapsed_ns >= window_ns && elapsed_ns > 0)) {
		long was = speed;

		if (window_start_ns >= 0)
			speed = (position - window_start_position) * 1000000000 / elapsed_ns;
		/* A row for each window in which something happened. One for each edge would flood.
		 */
		if (speed != was || position != window_start_position)
			hyp_emit();
		window_start_ns = now_ns;
		window_start_position = position;
	}
	return 0;
}
