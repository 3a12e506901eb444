// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An HC-SR04: a 10 us trigger, then an echo pulse as long as the sound's round trip. */
#include "builtin.h"

#define TRIGGER_NS 10000
#define NO_ECHO_NS 20000000
/* 4 m takes 26 ms at -40C, and the sensor says "nothing there" with 38 ms. */
#define OUT_OF_RANGE_NS 30000000
#define STUCK_NS 50000000

enum { STEP, SINCE_NS, SPEED_UM_PER_S };
enum { RAISED, TRIGGERING, LISTENING, ECHOING };

static int ultrasonic_setup(struct offlet_io *io)
{
	s64 millicelsius = io->settings[0];

	if (io->input_count != 1 || io->output_count != 1 || millicelsius < -100000 ||
	    millicelsius > 200000)
		return -EINVAL;
	io->state[SPEED_UM_PER_S] = 331300000 + 606 * millicelsius;
	return 0;
}

static unsigned int enter(struct offlet_io *io, u64 step, u64 now_ns)
{
	io->state[STEP] = step;
	io->state[SINCE_NS] = now_ns;
	return OFFLET_WAIT;
}

static unsigned int ultrasonic_begin(struct offlet_io *io, u64 now_ns)
{
	if (offlet_get(&io->inputs[0]))
		return offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0);
	offlet_set(&io->outputs[0], true);
	return enter(io, RAISED, now_ns);
}

static unsigned int echo_ended(struct offlet_io *io, u64 echo_ns)
{
	if (echo_ns >= OUT_OF_RANGE_NS)
		return offlet_reading(io, HYPLET_READING_OUT_OF_RANGE, 0);
	io->row[2] = (s64)((echo_ns * io->state[SPEED_UM_PER_S] + 1000000000) / 2000000000);
	return offlet_reading(io, HYPLET_READING_OK, echo_ns);
}

static unsigned int ultrasonic_poll(struct offlet_io *io, u64 now_ns)
{
	u64 elapsed_ns = now_ns - io->state[SINCE_NS];

	switch (io->state[STEP]) {
	case RAISED:
		/* The sensor ignores a short trigger, so count from a time after it rose. */
		return enter(io, TRIGGERING, now_ns);
	case TRIGGERING:
		if (elapsed_ns < TRIGGER_NS)
			return OFFLET_WAIT;
		offlet_set(&io->outputs[0], false);
		return enter(io, LISTENING, now_ns);
	case LISTENING:
		if (offlet_get(&io->inputs[0]))
			return enter(io, ECHOING, now_ns);
		return elapsed_ns > NO_ECHO_NS ? offlet_reading(io, HYPLET_READING_NO_ECHO, 0) :
						 OFFLET_WAIT;
	default:
		if (!offlet_get(&io->inputs[0]))
			return echo_ended(io, elapsed_ns);
		return elapsed_ns > STUCK_NS ? offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0) :
					       OFFLET_WAIT;
	}
}

const struct offlet_ops offlet_ultrasonic = {
	.name = "ultrasonic",
	.cost_ns = 500,
	.columns = (const struct offlet_column[]){ { "status", HYPLET_READING },
						   { "echo_ns", HYPLET_LONG },
						   { "distance_mm", HYPLET_THOUSANDTHS },
						   {} },
	.setup = ultrasonic_setup,
	.begin = ultrasonic_begin,
	.poll = ultrasonic_poll,
};
