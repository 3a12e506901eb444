// SPDX-License-Identifier: MIT
/* It calls every service, for programs/hyplet_unit_test.c. */
#include <assert.h>
#include <offlet/hyplet.h>

HYP_OUTPUT(pulse);
HYP_OUTPUT(dir);
HYP_INPUT(limit);
HYP_PARAM(double, gain, 1.5);
HYP_FEED(long, x);
HYP_VALUE(long, count);
HYP_VALUE(double, seen);

long step(long now_ns, long a, long b, long c)
{
	assert(a >= 0);
	while (hyp_can_take() && hyp_take())
		count += x;
	seen = hyp_period_ns() +
	       (double)(hyp_last_set_ns() + hyp_last_edge_ns() + hyp_edges_held());
	hyp_to_send()[1] = hyp_received()[0];
	hyp_print("gain %g\n", gain);
	hyp_print_integers("count %ld", count);
	hyp_emit();
	hyp_wake();
	hyp_next(hyp_gettime() + 5);
	hyp_least_width(10);
	hyp_want_last_call();
	hyp_output_at(1, 1);
	hyp_drop_edges();
	while (!hyp_output_at(now_ns + hyp_edges_waiting(), pulse))
		;
	while (hyp_gettime() < now_ns + 100)
		;
	hyp_fail();
	return limit | pulse << 4 | dir << 8;
}
