// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An HC-SR04 or its like: a trigger pulse, then an echo pulse as long as the sound's round trip.
 *
 * Noise adds spikes to the echo's line, and breaks the echo into pieces. Two pieces belong together
 * if the gap between them is brief, and shorter than each. They are an echo if one of them,
 * unbroken, is as long as the sensor's nearest reading.
 */

#include "builtin.h"

#define DEFAULT_TRIGGER_NS 10000
#define NO_ECHO_NS 20000000
/* 4 m takes 26 ms at -40C, and the HC-SR04 says "nothing there" with 38 ms. */
#define DEFAULT_OUT_OF_RANGE_NS 30000000
#define LEAST_STUCK_NS 50000000
/* The data sheet asks for this long between pings. */
#define LEAST_PERIOD_NS 60000000
#define MILLISECOND_NS 1000000

/*
 * The nearest reading is 2 cm. That takes 116 us by the data sheet, and less in warm air, so a
 * piece may qualify by its time or by its distance. Both limits leave room for one late poll.
 */
#define NEAREST_NS 115000
#define NEAREST_UM 19800

enum input { ECHO };
enum output { TRIGGER };
enum setting { MILLICELSIUS, TRIGGER_NS, RANGE_UM, ALLOW_SHORT_PERIOD };
enum column { COLUMN_DISTANCE = READING_COLUMNS };

enum step {
	RAISED, /* the trigger has just gone active */
	TRIGGERING, /* it stays so for its width */
	LISTENING, /* the echo's line is inactive */
	IN_PIECE, /* the echo's line is active */
};

enum state {
	STEP,
	TRIGGER_EDGE_NS, /* when the trigger last changed */
	PIECE_START_NS,
	START_NS, /* of the pieces that belong together so far */
	END_NS, /* likewise; 0 before the first has ended */
	IS_ECHO, /* one of those pieces is long enough to be an echo */
	OUT_OF_RANGE_NS, /* an echo this long comes from too far away */
	STUCK_NS, /* a piece longer than this means that the line is stuck */
};

static s64 speed_of_sound_um_per_s(s64 millicelsius)
{
	return 331300000 + 606 * millicelsius;
}

/* The time that sound takes to the farthest point of the range and back, rounded up */
static s64 round_trip_ns(const s64 *settings)
{
	s64 speed = speed_of_sound_um_per_s(settings[MILLICELSIUS]);

	return (2000000000 * settings[RANGE_UM] + speed - 1) / speed;
}

static int ultrasonic_setup(struct offlet_io *io)
{
	u64 *state = io->state;

	if (!io->settings[TRIGGER_NS])
		io->settings[TRIGGER_NS] = DEFAULT_TRIGGER_NS;

	state[OUT_OF_RANGE_NS] = DEFAULT_OUT_OF_RANGE_NS;
	state[STUCK_NS] = LEAST_STUCK_NS;
	if (!io->settings[RANGE_UM])
		return 0;
	state[OUT_OF_RANGE_NS] = round_trip_ns(io->settings) + 1;
	/* A JSN-SR04T's 6 m takes 35 ms, and it says "nothing there" with up to 60 ms. */
	if (2 * state[OUT_OF_RANGE_NS] > LEAST_STUCK_NS)
		state[STUCK_NS] = 2 * state[OUT_OF_RANGE_NS];
	return 0;
}

/* Half the way that sound travels in @echo_ns, to the nearest micrometre */
static u64 distance_um(const struct offlet_io *io, u64 echo_ns)
{
	u64 speed = speed_of_sound_um_per_s(io->settings[MILLICELSIUS]);

	return (echo_ns * speed + 1000000000) / 2000000000;
}

static unsigned int wait_in_step(struct offlet_io *io, enum step step)
{
	io->state[STEP] = step;
	return OFFLET_WAIT;
}

static unsigned int ultrasonic_begin(struct offlet_io *io, u64 now_ns)
{
	if (offlet_get(&io->inputs[ECHO]))
		return offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0);
	offlet_set(&io->outputs[TRIGGER], true);
	io->state[END_NS] = 0;
	io->state[IS_ECHO] = false;
	return wait_in_step(io, RAISED);
}

static unsigned int report_echo(struct offlet_io *io)
{
	u64 echo_ns = io->state[END_NS] - io->state[START_NS];

	if (echo_ns >= io->state[OUT_OF_RANGE_NS])
		return offlet_reading(io, HYPLET_READING_OUT_OF_RANGE, 0);
	io->row[COLUMN_DISTANCE] = (s64)distance_um(io, echo_ns);
	return offlet_reading(io, HYPLET_READING_OK, echo_ns);
}

static unsigned int await_piece(struct offlet_io *io, u64 now_ns)
{
	u64 *state = io->state;

	/* After so long a gap, no further piece can belong to the echo. */
	if (state[IS_ECHO] && now_ns - state[END_NS] >= NEAREST_NS)
		return report_echo(io);
	if (offlet_get(&io->inputs[ECHO])) {
		state[PIECE_START_NS] = now_ns;
		return wait_in_step(io, IN_PIECE);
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
		/* Ignore a spike after the echo. Before the echo, start again from this piece. */
		if (state[IS_ECHO])
			return wait_in_step(io, LISTENING);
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
	return wait_in_step(io, LISTENING);
}

static unsigned int ultrasonic_poll(struct offlet_io *io, u64 now_ns)
{
	u64 *state = io->state;

	switch (state[STEP]) {
	case RAISED:
		/* The sensor ignores a short trigger, so count from a time after it rose. */
		state[TRIGGER_EDGE_NS] = now_ns;
		return wait_in_step(io, TRIGGERING);
	case TRIGGERING:
		if (now_ns - state[TRIGGER_EDGE_NS] < (u64)io->settings[TRIGGER_NS])
			return OFFLET_WAIT;
		offlet_set(&io->outputs[TRIGGER], false);
		state[TRIGGER_EDGE_NS] = now_ns;
		return wait_in_step(io, LISTENING);
	case LISTENING:
		return await_piece(io, now_ns);
	default: /* IN_PIECE */
		if (!offlet_get(&io->inputs[ECHO]))
			return end_piece(io, now_ns);
		if (now_ns - state[PIECE_START_NS] > state[STUCK_NS])
			return offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0);
		return OFFLET_WAIT;
	}
}

/* The time-outs of ultrasonic_poll() */
static u64 ultrasonic_quiet_until_ns(const struct offlet_io *io, u64 now_ns)
{
	const u64 *state = io->state;

	if (state[STEP] == TRIGGERING)
		return state[TRIGGER_EDGE_NS] + io->settings[TRIGGER_NS];
	if (state[STEP] == IN_PIECE)
		return state[PIECE_START_NS] + state[STUCK_NS] + 1;
	/* It has only just begun to listen, and has yet to look at the echo's line. */
	if (state[TRIGGER_EDGE_NS] == now_ns)
		return now_ns;
	if (state[IS_ECHO])
		return state[END_NS] + NEAREST_NS;
	return state[TRIGGER_EDGE_NS] + NO_ECHO_NS + 1;
}

/* A ping must have died away before the next. */
static void check_period(struct offlet_draft *draft)
{
	u64 least_ns = draft->settings[TRIGGER_NS] + round_trip_ns(draft->settings);

	/* Round up to whole milliseconds, so that the message's figure is one that passes. */
	least_ns = (least_ns / MILLISECOND_NS + 1) * MILLISECOND_NS;
	if (least_ns < LEAST_PERIOD_NS)
		least_ns = LEAST_PERIOD_NS;
	if (draft->free_running || (draft->period_ns && draft->period_ns < least_ns))
		draft->refuse(
			draft, "period",
			"under %s the sensor can hear its last ping's echo; raise the period, or give the offlet 'allow_short_period: true'",
			least_ns);
}

static void ultrasonic_complete(struct offlet_draft *draft)
{
	if (!draft->settings[ALLOW_SHORT_PERIOD])
		check_period(draft);
	if (draft->inputs[ECHO].debounce_ns)
		draft->refuse(
			draft, "echo.debounce",
			"a debounce would hide near echoes, and the sonar ignores noise by itself; remove 'debounce'",
			0);
}

const struct offlet_descriptor offlet_ultrasonic = {
	.ops = {
		.name = "ultrasonic",
		.cost_ns = 500,
		.columns = (const struct offlet_column[]){
			[READING_STATUS] = { .name = "status", .type = HYPLET_READING },
			[READING_NS] = { .name = "echo_ns", .type = HYPLET_LONG },
			[COLUMN_DISTANCE] = { .name = "distance_mm", .type = HYPLET_THOUSANDTHS },
			{},
		},
		.setup = ultrasonic_setup,
		.begin = ultrasonic_begin,
		.poll = ultrasonic_poll,
	},
	.help = "The distance that an HC-SR04 or its like measures",
	.lines = {
		{
			.name = "trigger",
			.help = "The output that starts a ping",
			.direction = OFFLET_OUTPUT,
			.index = TRIGGER,
			.required = true,
		},
		{
			.name = "echo",
			.help = "The input that is active for the sound's round trip",
			.direction = OFFLET_INPUT,
			.index = ECHO,
			.required = true,
		},
	},
	.settings = {
		[MILLICELSIUS] = {
			.name = "temperature",
			.help = "Of the air, which sets the speed of sound",
			.unit = OFFLET_MILLICELSIUS,
			.least = -100000,
			.most = 200000,
			.default_value = 20000,
			.out_of_range = "%s is out of range; give one from -100C to 200C",
		},
		[TRIGGER_NS] = {
			.name = "trigger_width",
			.help = "How long the trigger is active; 10us by default",
			.unit = OFFLET_NANOSECONDS,
			.least = 1000,
			.most = 10000000,
		},
		[RANGE_UM] = {
			.name = "range",
			.help = "Anything farther is out_of_range; about 5.1m by default",
			.unit = OFFLET_MICROMETRES,
			.least = 20000,
			.most = 20000000,
			.out_of_range = "a sonar's range can't be %s; give one from 2cm to 20m",
		},
		[ALLOW_SHORT_PERIOD] = {
			.name = "allow_short_period",
			.help = "Ping more often than every 60ms",
			.unit = OFFLET_BOOLEAN,
			.role = OFFLET_SETTING_CHECK_ONLY,
		},
	},
	.complete = ultrasonic_complete,
	.quiet_until_ns = ultrasonic_quiet_until_ns,
};
