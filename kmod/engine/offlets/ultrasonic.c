// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An HC-SR04 or its like: a trigger pulse, then an echo pulse as long as the sound's round trip.
 *
 * Noise adds spikes to the echo's line, and breaks the echo into pieces. Two pieces belong together
 * if the gap between them is brief, and shorter than each. They are an echo if one of them,
 * unbroken, is as long as the sensor's nearest reading.
 */

#include "builtin.h"
#include "settings.h"

#define DEFAULT_TRIGGER_NS 10000
#define NO_ECHO_NS 20000000
/* 4 m takes 26 ms at -40C, and the HC-SR04 says "nothing there" with 38 ms. */
#define DEFAULT_OUT_OF_RANGE_NS 30000000
#define LEAST_STUCK_NS 50000000

/* 2 cm: by the data sheet's 58 us a centimetre, or in warmer air by the speed. Each less a poll. */
#define NEAREST_NS 115000
#define NEAREST_UM 19800

enum step { RAISED, TRIGGERING, LISTENING, IN_PIECE };

/* The slots of io->state */
enum {
	STEP,
	TRIGGER_EDGE_NS, /* when the trigger last changed */
	PIECE_START_NS,
	START_NS, /* of the pieces that belong together so far */
	END_NS, /* likewise; 0 before the first has ended */
	IS_ECHO,
	OUT_OF_RANGE_NS,
	STUCK_NS,
};

static int ultrasonic_setup(struct offlet_io *io)
{
	s64 millicelsius = io->settings[SONAR_MILLICELSIUS];
	s64 trigger_ns = io->settings[SONAR_TRIGGER_NS], range_um = io->settings[SONAR_RANGE_UM];
	u64 *state = io->state;

	if (io->input_count != 1 || io->output_count != 1 || millicelsius < -100000 ||
	    millicelsius > 200000 || trigger_ns < 0 || trigger_ns > SONAR_MOST_TRIGGER_NS ||
	    range_um < 0 || range_um > SONAR_MOST_RANGE_UM)
		return -EINVAL;
	if (!trigger_ns)
		io->settings[SONAR_TRIGGER_NS] = DEFAULT_TRIGGER_NS;

	state[OUT_OF_RANGE_NS] = DEFAULT_OUT_OF_RANGE_NS;
	state[STUCK_NS] = LEAST_STUCK_NS;
	if (!range_um)
		return 0;
	state[OUT_OF_RANGE_NS] = sonar_round_trip_ns(range_um, millicelsius) + 1;
	/* A JSN-SR04T's 6 m takes 35 ms, and it says "nothing there" with up to 60 ms. */
	if (2 * state[OUT_OF_RANGE_NS] > LEAST_STUCK_NS)
		state[STUCK_NS] = 2 * state[OUT_OF_RANGE_NS];
	return 0;
}

static u64 distance_um(const struct offlet_io *io, u64 echo_ns)
{
	u64 speed = sonar_um_per_s(io->settings[SONAR_MILLICELSIUS]);

	return (echo_ns * speed + 1000000000) / 2000000000;
}

static unsigned int enter(struct offlet_io *io, enum step step)
{
	io->state[STEP] = step;
	return OFFLET_WAIT;
}

static unsigned int ultrasonic_begin(struct offlet_io *io, u64 now_ns)
{
	if (offlet_get(&io->inputs[0]))
		return offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0);
	offlet_set(&io->outputs[0], true);
	io->state[END_NS] = 0;
	io->state[IS_ECHO] = false;
	return enter(io, RAISED);
}

static unsigned int report_echo(struct offlet_io *io)
{
	u64 echo_ns = io->state[END_NS] - io->state[START_NS];

	if (echo_ns >= io->state[OUT_OF_RANGE_NS])
		return offlet_reading(io, HYPLET_READING_OUT_OF_RANGE, 0);
	io->row[2] = (s64)distance_um(io, echo_ns);
	return offlet_reading(io, HYPLET_READING_OK, echo_ns);
}

static unsigned int await_piece(struct offlet_io *io, u64 now_ns)
{
	u64 *state = io->state;

	if (state[IS_ECHO] && now_ns - state[END_NS] >= NEAREST_NS)
		return report_echo(io);
	if (offlet_get(&io->inputs[0])) {
		state[PIECE_START_NS] = now_ns;
		return enter(io, IN_PIECE);
	}
	if (!state[IS_ECHO] && now_ns - state[TRIGGER_EDGE_NS] > NO_ECHO_NS)
		return offlet_reading(io, HYPLET_READING_NO_ECHO, 0);
	return OFFLET_WAIT;
}

static bool continues_earlier_pieces(const u64 *state, u64 piece_ns)
{
	u64 gap_ns = state[PIECE_START_NS] - state[END_NS];

	return state[END_NS] && gap_ns < NEAREST_NS && gap_ns < piece_ns &&
	       gap_ns < state[END_NS] - state[START_NS];
}

static unsigned int end_piece(struct offlet_io *io, u64 now_ns)
{
	u64 *state = io->state;
	u64 piece_ns = now_ns - state[PIECE_START_NS];

	if (!continues_earlier_pieces(state, piece_ns)) {
		/* A spike after the echo is passed over, and so is whatever came before the echo.
		 */
		if (state[IS_ECHO])
			return enter(io, LISTENING);
		state[START_NS] = state[PIECE_START_NS];
	}
	state[END_NS] = now_ns;
	if (piece_ns >= NEAREST_NS || distance_um(io, piece_ns) >= NEAREST_UM)
		state[IS_ECHO] = true;

	/* Endless noise must not keep the cycle from ending. */
	if (state[IS_ECHO] && now_ns - state[START_NS] >= state[OUT_OF_RANGE_NS])
		return report_echo(io);
	if (!state[IS_ECHO] && now_ns - state[TRIGGER_EDGE_NS] > NO_ECHO_NS)
		return offlet_reading(io, HYPLET_READING_NO_ECHO, 0);
	return enter(io, LISTENING);
}

static unsigned int ultrasonic_poll(struct offlet_io *io, u64 now_ns)
{
	u64 *state = io->state;

	switch (state[STEP]) {
	case RAISED:
		/* The sensor ignores a short trigger, so count from a time after it rose. */
		state[TRIGGER_EDGE_NS] = now_ns;
		return enter(io, TRIGGERING);
	case TRIGGERING:
		if (now_ns - state[TRIGGER_EDGE_NS] < (u64)io->settings[SONAR_TRIGGER_NS])
			return OFFLET_WAIT;
		offlet_set(&io->outputs[0], false);
		state[TRIGGER_EDGE_NS] = now_ns;
		return enter(io, LISTENING);
	case LISTENING:
		return await_piece(io, now_ns);
	default:
		if (!offlet_get(&io->inputs[0]))
			return end_piece(io, now_ns);
		if (now_ns - state[PIECE_START_NS] > state[STUCK_NS])
			return offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0);
		return OFFLET_WAIT;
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
