// SPDX-License-Identifier: MIT
/*
 * An infrared remote control that speaks NEC. It sends one key at the start, and one more after
 * each `offletctl set`. Every pulse of the carrier is two timed edges, which the engine makes by
 * itself: a call only queues those of the next millisecond or so.
 */
#include <offlet/hyplet.h>
#include <stdbool.h>

HYP_BUDGET(4000);
HYP_OUTPUT(led);
HYP_PARAM(long, address, 0); /* above 255 it takes both bytes, low byte first */
HYP_RANGE(address, 0, 0xffff);
HYP_PARAM(long, command, 0);
HYP_RANGE(command, 0, 0xff);
HYP_PARAM(long, repeats, 0); /* how many repeat codes follow the frame, as if the key were held */
HYP_RANGE(repeats, 0, 1000000);
HYP_PARAM(long, carrier_hz, 38000);
HYP_RANGE(carrier_hz, 10000, 100000);
HYP_VALUE(long, keys); /* that have been begun */

#define SECOND_NS 1000000000L
#define UNIT_NS 562500L /* every burst and space is a whole number of these */
#define MESSAGE_UNITS 192 /* from the start of a frame or a repeat code to the next: 108 ms */
#define FRAME_BITS 32

/* Edges are queued up to twice this far ahead, and a call is asked for when this much is left. */
#define MARGIN_NS 1000000L

/* No edge is made during a call, so a call must be short. */
#define PULSES_PER_CALL 12

/* The key that is being sent */
static bool is_sending;
static unsigned int bits; /* the first to be sent is the lowest */
static long repeats_left, period_ns;

/* A message is a frame or a repeat code. Its burst 0 is the leader. */
static bool is_repeat;
static int burst;
static long message_ns, burst_ns, burst_end_ns;
static long pulse_ns; /* the start of the next pulse to be queued */

static void begin_burst(long at_ns, long units)
{
	burst_ns = at_ns;
	burst_end_ns = at_ns + units * UNIT_NS;
	pulse_ns = at_ns;
}

static void begin_message(long at_ns, bool is_repeat_code)
{
	is_repeat = is_repeat_code;
	message_ns = at_ns;
	burst = 0;
	begin_burst(at_ns, 16);
}

/* A bit is in the time from one burst's start to the next. So a last burst ends the last bit. */
static long units_to_next_burst(void)
{
	if (burst == 0)
		return is_repeat ? 20 : 24;
	return bits >> (burst - 1) & 1 ? 4 : 2;
}

static long message_end_ns(void)
{
	return message_ns + MESSAGE_UNITS * UNIT_NS;
}

static void end_burst(void)
{
	int last_burst = is_repeat ? 1 : FRAME_BITS + 1;

	if (burst < last_burst) {
		begin_burst(burst_ns + units_to_next_burst() * UNIT_NS, 1);
		burst++;
	} else if (repeats_left) {
		repeats_left--;
		begin_message(message_end_ns(), true);
	} else {
		is_sending = false;
	}
}

static unsigned int with_inverse(long byte)
{
	return byte | (byte ^ 0xff) << 8;
}

static void begin_key(long now_ns)
{
	long start_ns = now_ns;

	if (keys && start_ns < message_end_ns())
		start_ns = message_end_ns();
	bits = with_inverse(command) << 16 | (address > 0xff ? address : with_inverse(address));
	repeats_left = repeats;
	period_ns = SECOND_NS / carrier_hz;
	begin_message(start_ns, false);
	is_sending = true;
	keys++;
	hyp_emit();
}

/* A pulse lasts a third of the period, as is usual: it spares the LED and the battery. */
static void queue_pulse(void)
{
	hyp_output_at(pulse_ns, led);
	hyp_output_at(pulse_ns + period_ns / 3, 0);
	pulse_ns += period_ns;
	if (pulse_ns + period_ns / 3 > burst_end_ns)
		end_burst();
}

long step(long now_ns, long inputs, long changed, long is_extra)
{
	static long sent_for_set_ns = -1;
	/* Both edges of a pulse must fit, or the LED would be left on. */
	long room = (HYP_MAX_EDGES - hyp_edges_waiting()) / 2;

	if (!is_sending && sent_for_set_ns != hyp_last_set_ns()) {
		sent_for_set_ns = hyp_last_set_ns();
		begin_key(now_ns);
	}
	if (room > PULSES_PER_CALL)
		room = PULSES_PER_CALL;
	for (; room && is_sending && pulse_ns <= now_ns + 2 * MARGIN_NS; room--)
		queue_pulse();
	if (is_sending)
		hyp_next(pulse_ns - MARGIN_NS);
	return 0;
}
