// SPDX-License-Identifier: GPL-2.0-only
/*
 * A DHT22. Its answer is an exact function of the time since the host let go of the wire.
 *
 * In frame n, from 0, the humidity is (652 + 7 n) mod 1000 and the temperature is
 * 351 - 251 n mod 700, both in tenths. So the third is below zero, which is sent as sign and
 * magnitude. Unlike a real one, it needs no rest between frames.
 */
#include <linux/module.h>

#include "rig_devices.h"

#define START_PULSE_NS 800000 /* at least */
#define DELAY_NS 30000
#define GREETING_NS 80000
#define GAP_NS 50000
#define ZERO_NS 26000
#define ONE_NS 70000
#define FRAME_BITS 40

/* A frame is a row of spans, of which the odd ones are low: the delay, the greeting, the bits. */
#define FIRST_BIT_SPAN 3
#define SPANS (FIRST_BIT_SPAN + 2 * FRAME_BITS + 1)

struct answer {
	u64 bits;
	unsigned int span; /* SPANS once it is over */
	u64 span_ends;
};

static struct answer answer;
static bool host_pulls;
static u64 pulled_at, shortest_start;
static u64 frames, aborted, short_starts;

static bool dht22_absent;
module_param(dht22_absent, bool, 0600);
static bool dht22_bad_checksum;
module_param(dht22_bad_checksum, bool, 0600);

static u64 frame_bits(u64 n)
{
	u32 humidity = (652 + 7 * n) % 1000;
	int tenths = 351 - (int)(251 * n % 700);
	u32 temperature = tenths < 0 ? 0x8000 | -tenths : tenths;
	u8 sum = (humidity >> 8) + humidity + (temperature >> 8) + temperature;

	if (READ_ONCE(dht22_bad_checksum))
		sum ^= 0x10;
	return (u64)humidity << 24 | temperature << 8 | sum;
}

static u64 span_ns(const struct answer *at)
{
	unsigned int bit = (at->span - FIRST_BIT_SPAN) / 2;

	if (at->span < FIRST_BIT_SPAN)
		return GREETING_NS;
	if (at->span % 2)
		return GAP_NS;
	return at->bits >> (FRAME_BITS - 1 - bit) & 1 ? ONE_NS : ZERO_NS;
}

/* Returns whether the sensor now lets the wire be high. */
static bool catch_up(struct answer *at, u64 now)
{
	while (at->span < SPANS && now >= at->span_ends) {
		at->span++;
		if (at->span < SPANS)
			at->span_ends += rig_ns_to_ticks(span_ns(at));
	}
	return at->span % 2 == 0;
}

bool rig_dht22_read(void)
{
	return catch_up(&answer, rig_ticks()) && !host_pulls;
}

bool rig_dht22_peek(void)
{
	struct answer copy = answer;

	return catch_up(&copy, rig_ticks()) && !host_pulls;
}

void rig_dht22_host_pulls(bool pulls)
{
	u64 now = rig_ticks();

	if (pulls == host_pulls)
		return;
	host_pulls = pulls;
	if (pulls) {
		catch_up(&answer, now);
		if (answer.span < SPANS)
			aborted++;
		answer.span = SPANS;
		pulled_at = now;
		return;
	}
	shortest_start = min(shortest_start, now - pulled_at);
	if (now - pulled_at < rig_ns_to_ticks(START_PULSE_NS)) {
		short_starts++;
		return;
	}
	if (READ_ONCE(dht22_absent))
		return;
	answer.bits = frame_bits(frames++);
	answer.span_ends = now + rig_ns_to_ticks(DELAY_NS);
	answer.span = 0;
}

void rig_dht22_reset(void)
{
	answer.span = SPANS;
	host_pulls = false;
	shortest_start = U64_MAX;
	frames = 0;
	aborted = 0;
	short_starts = 0;
	dht22_absent = false;
	dht22_bad_checksum = false;
}

void rig_dht22_show(struct seq_file *file)
{
	seq_printf(file,
		   ", \"dht22\": {\"frames\": %llu, \"aborted\": %llu, \"short_starts\": %llu",
		   frames, aborted, short_starts);
	show_shortest(file, "start_ns", shortest_start);
	seq_puts(file, "}");
}
