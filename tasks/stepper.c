// SPDX-License-Identifier: MIT
/*
 * Step a motor's driver to a target at a steady speed. The task's rate only sets how soon a new
 * target is noticed: each edge is placed by hyp_next().
 */
#include <offlet/hyplet.h>

HYP_INPUT(limit); /* while active, no step is made in the direction that ran into it */
HYP_OUTPUT(pulse);
HYP_OUTPUT(dir); /* active towards higher positions */
HYP_PARAM(long, target, 0);
HYP_PARAM(long, speed, 1000); /* steps a second; 0 pauses */
HYP_PARAM(long, pulse_ns, 5000); /* also how long `dir` settles before a step */
HYP_VALUE(long, position);
HYP_VALUE(long, blocked);

static long outputs, heading, barred, fall_ns, rise_ns;

static long wait_until(long at_ns)
{
	hyp_next(at_ns);
	return outputs;
}

long step(long now_ns, long inputs, long changed, long unused)
{
	long wanted = (target > position) - (target < position), interval_ns;

	if (outputs & pulse && now_ns < fall_ns)
		return wait_until(fall_ns);
	if (outputs & pulse) {
		outputs &= ~pulse;
		if (!wanted)
			hyp_emit();
		return wait_until(now_ns + pulse_ns);
	}

	/* At the start nobody knows which end the switch is at, so then it bars both ways. */
	barred = !(inputs & limit) ? 0 : barred ?: heading ?: 2;
	if (blocked != (wanted && (barred == wanted || barred == 2))) {
		blocked = !blocked;
		hyp_emit();
	}
	if (!wanted || blocked || speed <= 0)
		return outputs;
	if (heading != wanted) {
		heading = wanted;
		outputs = heading > 0 ? dir : 0;
		rise_ns = rise_ns > now_ns + pulse_ns ? rise_ns : now_ns + pulse_ns;
	}
	if (now_ns < rise_ns)
		return wait_until(rise_ns);

	/* Keep to the grid of steps, unless it has been left behind. */
	interval_ns = 1000000000 / speed;
	rise_ns = (now_ns - rise_ns < interval_ns / 2 ? rise_ns : now_ns) + interval_ns;
	rise_ns = rise_ns > now_ns + 2 * pulse_ns ? rise_ns : now_ns + 2 * pulse_ns;
	fall_ns = now_ns + pulse_ns;
	position += heading;
	outputs |= pulse;
	return wait_until(fall_ns);
}
