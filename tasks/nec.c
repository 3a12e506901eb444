// SPDX-License-Identifier: MIT
/*
 * An infrared remote that speaks NEC. Receivers stretch and shrink bursts by up to 200 us, which
 * doesn't move their starts apart; so this times each burst's start from the one before.
 */
#include <offlet/hyplet.h>

HYP_INPUT(ir); /* active during a burst */
HYP_VALUE(long, address); /* 16 bits, low byte first, if the second byte isn't the first inverted */
HYP_VALUE(long, command);
HYP_VALUE(long, repeat);

#define US 1000L
#define IDLE (-1)
#define REPEAT_WITHIN (250000 * US) /* they come every 108 ms, and one may be lost */

static long start_ns, burst_ns, heard_ns;
static int count = IDLE, has_frame;
static unsigned int bits;

static int between(long ns, long least_us, long most_us)
{
	return ns >= least_us * US && ns <= most_us * US;
}

static void end_frame(long now_ns)
{
	unsigned int low = bits & 0xff, high = bits >> 8 & 0xff, key = bits >> 16 & 0xff;

	has_frame = (key ^ bits >> 24) == 0xff;
	if (!has_frame)
		return;
	address = (low ^ high) == 0xff ? low : high << 8 | low;
	command = key;
	repeat = 0;
	heard_ns = now_ns;
	hyp_emit();
}

static void end_space(long now_ns, long space_ns)
{
	if (between(burst_ns, 3800, 11500) && between(space_ns, 3400, 5700)) {
		count = 0; /* a leader: 9 ms on, or 4.5 for some makers, and 4.5 ms off */
		has_frame = 0;
	} else if (between(burst_ns, 7000, 11500) && between(space_ns, 1500, 3000)) {
		count = IDLE;
		has_frame = has_frame && now_ns - heard_ns < REPEAT_WITHIN;
		heard_ns = now_ns;
		repeat |= has_frame;
		if (has_frame)
			hyp_emit();
	} else if (count != IDLE && between(burst_ns, 150, 1000) &&
		   between(burst_ns + space_ns, 750, 2900)) {
		bits = bits >> 1 | (unsigned int)(burst_ns + space_ns > 1690 * US) << 31;
		if (++count == 32) {
			count = IDLE;
			end_frame(now_ns);
		}
	} else {
		count = IDLE;
	}
}

long step(long now_ns, long inputs, long changed, long unused)
{
	if (changed & inputs & ir) {
		end_space(now_ns, now_ns - start_ns - burst_ns);
		start_ns = now_ns;
	} else if (changed & ir) {
		burst_ns = now_ns - start_ns;
	}
	return 0;
}
