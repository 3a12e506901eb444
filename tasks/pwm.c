// SPDX-License-Identifier: MIT
/* One pulse in each of the task's periods: PWM, or a servo's signal. */
#include <offlet/hyplet.h>
#include <stdbool.h>

HYP_BUDGET(2000);
HYP_OUTPUT(out);
HYP_PARAM(long, width_ns, 0); /* 0 is off, and a period or more is fully on */
HYP_PARAM(long, timeout_ns, 0); /* if not 0: off unless `set` has run within this time */
HYP_VALUE(long, pulses);

#define LONGEST_PERIOD_NS 3600000000000

/* Why the output is kept off */
enum trouble { NONE, NEGATIVE_WIDTH, NEGATIVE_TIMEOUT, TIMED_OUT };

static long first_cycle_ns, cycles;

static bool has_timed_out(long now_ns)
{
	long set_ns = hyp_last_set_ns();

	return !set_ns || now_ns - set_ns > timeout_ns;
}

/*
 * A hyplet isn't told its period. The first cycle may have been up to a period late, so leaving one
 * period out of the average gives a bound that is never too low.
 */
static bool is_wider_than_period(long now_ns)
{
	return cycles > 2 && width_ns > (now_ns - first_cycle_ns) / (cycles - 2);
}

static enum trouble find_trouble(long now_ns)
{
	if (width_ns < 0)
		return NEGATIVE_WIDTH;
	if (timeout_ns < 0)
		return NEGATIVE_TIMEOUT;
	if (timeout_ns && has_timed_out(now_ns))
		return TIMED_OUT;
	return NONE;
}

static void print_if_new(enum trouble trouble)
{
	static enum trouble printed;

	if (trouble == printed)
		return;
	printed = trouble;
	if (trouble == NEGATIVE_WIDTH)
		hyp_print_integers("off: width_ns is negative; give 0 or more");
	else if (trouble == NEGATIVE_TIMEOUT)
		hyp_print_integers("off: timeout_ns is negative; give 0 for no timeout");
	else if (trouble == TIMED_OUT)
		hyp_print_integers("off: no `offletctl set` within timeout_ns");
}

long step(long now_ns)
{
	static long clipped_width_ns;
	enum trouble trouble;

	/* The last pulse has not ended if it is a period or more wide. This one then joins it. */
	hyp_drop_edges();
	if (!cycles++)
		first_cycle_ns = now_ns;
	trouble = find_trouble(now_ns);
	print_if_new(trouble);
	if (trouble || !width_ns)
		return 0;

	if (width_ns != clipped_width_ns && is_wider_than_period(now_ns)) {
		clipped_width_ns = width_ns;
		hyp_print_integers("fully on: width_ns %ld is clipped to the period", width_ns);
	}
	pulses++;
	if (width_ns < LONGEST_PERIOD_NS) {
		hyp_least_width(width_ns);
		hyp_output_at(now_ns + width_ns, 0);
	}
	return out;
}
