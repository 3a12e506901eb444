// SPDX-License-Identifier: MIT
/*
 * An infrared remote that speaks NEC. Receivers stretch and shrink bursts by up to 200 us, which
 * doesn't move their starts apart; so this times each burst's start from the one before.
 */
#include <offlet/hyplet.h>
#include <stdbool.h>

HYP_BUDGET(2000);
HYP_INPUT(ir); /* active during a burst */
HYP_VALUE(long, address); /* 16 bits, low byte first, if the second byte isn't the first inverted */
HYP_VALUE(long, command);
HYP_VALUE(long, repeat);
HYP_VALUE(long, raw_address); /* always both bytes, low byte first */
HYP_VALUE(long, rejected); /* frames that had a leader but were no key */

#define US 1000L
#define IDLE (-1)
#define FRAME_BITS 32
#define LONGEST_BIT_US 2900

/* Repeats come every 108 ms. In a longer gap another key's frame may have been lost. */
#define REPEAT_WITHIN_NS (130000 * US)

/* More bursts than this, outside any frame, are a frame whose leader was lost and not noise. */
#define MOST_STRAY_BURSTS 8

static long start_ns, burst_ns; /* of the latest burst */
static long count = IDLE; /* of the frame's bits so far */
static unsigned int bits;

/* The key that a repeat would stand for */
static bool has_key;
static long heard_ns, stray_bursts;

static bool between(long ns, long least_us, long most_us)
{
	return ns >= least_us * US && ns <= most_us * US;
}

static bool is_short_burst(void)
{
	return between(burst_ns, 150, 1000);
}

static void report_key(long at_ns, bool is_repeat)
{
	has_key = true;
	heard_ns = at_ns;
	stray_bursts = 0;
	repeat = is_repeat;
	hyp_emit();
}

/* No further bit has come. Only now is it known that this isn't an air conditioner's long frame. */
static void end_frame(void)
{
	unsigned int low = bits & 0xff, high = bits >> 8 & 0xff, key = bits >> 16 & 0xff;
	bool is_key = count == FRAME_BITS && is_short_burst() && (key ^ bits >> 24) == 0xff;

	count = IDLE;
	if (!is_key) {
		rejected++;
		return;
	}
	raw_address = high << 8 | low;
	address = (low ^ high) == 0xff ? low : raw_address;
	command = key;
	report_key(start_ns, false);
}

/* A burst begins within a frame, which ends a bit. */
static void end_bit(long bit_ns)
{
	if (is_short_burst() && between(bit_ns, 750, LONGEST_BIT_US)) {
		bits = bits >> 1 | (unsigned int)(bit_ns > 1690 * US) << 31;
		count++;
	} else {
		count = IDLE;
		rejected++;
	}
}

/* A burst begins outside a frame. What came before it? */
static void end_space(long now_ns, long space_ns)
{
	if (between(burst_ns, 3800, 11500) && between(space_ns, 3400, 5700)) {
		count = 0; /* a leader: 9 ms on, or 4.5 for some makers, and 4.5 ms off */
		has_key = false;
	} else if (between(burst_ns, 7000, 11500) && between(space_ns, 1500, 3000)) {
		if (has_key && now_ns - heard_ns < REPEAT_WITHIN_NS)
			report_key(now_ns, true);
	} else if (++stray_bursts > MOST_STRAY_BURSTS) {
		has_key = false;
	}
}

long step(long now_ns, long inputs, long changed, long unused)
{
	if (count != IDLE && now_ns - start_ns > LONGEST_BIT_US * US)
		end_frame();

	if (changed & inputs & ir) {
		if (count == IDLE)
			end_space(now_ns, now_ns - start_ns - burst_ns);
		else
			end_bit(now_ns - start_ns);
		start_ns = now_ns;
		burst_ns = 0;
	} else if (changed & ir) {
		burst_ns = now_ns - start_ns;
	}
	return 0;
}
