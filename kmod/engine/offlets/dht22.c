// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A DHT22 or a DHT11. We pull its wire low and let go. It answers with a low and a high of 80 us
 * each, and then 40 bits. A bit is low for 50 us, and then high for 26 us (0) or 70 us (1).
 *
 * The sensor can't be paused, and other tasks take the core between two polls. So all that is known
 * of an edge is that it came between two looks, and a bit counts only if those bounds settle it. A
 * pulse that passes wholly unseen leaves the frame short, so it can't give a wrong value either.
 */
#include "builtin.h"
#include "engine/job.h"

#define FRAME_BITS 40

/* A DHT22 wants a start of 1 to 20 ms, and a DHT11 one of 18 to 30 ms. */
#define DHT22_START_NS 1100000
#define DHT11_START_NS 20000000
#define LONGEST_START_DELAY_NS 8000000

#define DHT22_LEAST_PERIOD_NS 2000000000
#define DHT11_LEAST_PERIOD_NS 1000000000
#define LONGEST_READING_NS 50000000

/* The data sheets give 22 to 30 us and 68 to 75 us. The sensor's clock may be a tenth off. */
#define LONGEST_ZERO_NS 36000
#define SHORTEST_ONE_NS 60000

#define NOISE_NS 10000 /* no level of a frame is so short */
#define SHORTEST_PULSE_NS 20000 /* looks that are closer together than this miss none */
#define ANSWER_NS 75000 /* nor do these miss the low that begins the answer */
#define LONGEST_RISE_NS 30000 /* a wire that is still low after this is the sensor's doing */
#define LONGEST_LEVEL_NS 250000

#define MOST_HUMIDITY_TENTHS 1000

enum input { DATA_IN };
enum output { DATA };
enum setting { MODEL, ALLOW_SHORT_PERIOD };
enum model { DHT22, DHT11 };

/* The hyplet's arguments are the same. The humidity stands where other sensors have a time. */
enum column { COLUMN_HUMIDITY = READING_NS, COLUMN_TEMPERATURE };

enum step {
	PULLED, /* the start has just begun */
	STARTING, /* we keep the wire low */
	RELEASED, /* the pull-up has yet to raise it */
	AWAITING_ANSWER,
	ANSWER_LOW,
	ANSWER_HIGH,
	BIT_LOW,
	BIT_HIGH,
};

enum state {
	STEP,
	LOOKED_NS, /* the time of the last poll */
	EDGE_AFTER_NS, /* the step began between these two times */
	EDGE_BEFORE_NS,
	LONGEST_GAP_NS, /* between two polls, since we let go */
	BITS,
	BIT_COUNT,
};

/* How long the wire has had one level */
struct width {
	u64 least_ns;
	u64 most_ns;
};

/* A poll's own time is from before it touches a pin, and the core may have stalled since. */
static u64 time_after_access_ns(struct offlet_io *io)
{
	struct job *job = job_of(io);

	return clock_time_ns(&job->clock, job->read_counter(job->engine));
}

static unsigned int wait_in_step(struct offlet_io *io, enum step step)
{
	io->state[STEP] = step;
	return OFFLET_WAIT;
}

static unsigned int report(struct offlet_io *io, enum hyplet_reading status, long humidity_tenths,
			   long temperature_tenths)
{
	io->row[COLUMN_TEMPERATURE] = io->args[COLUMN_TEMPERATURE] = 100 * temperature_tenths;
	return offlet_reading(io, status, 100 * humidity_tenths);
}

static unsigned int report_failure(struct offlet_io *io, enum hyplet_reading status)
{
	return report(io, status, 0, 0);
}

/* Most send a sign and a magnitude, and some two's complement. No magnitude reaches bit 14. */
static long dht22_temperature_tenths(u32 word)
{
	if (!(word & 0x8000))
		return word;
	if (word & 0x4000)
		return (long)word - 0x10000;
	return -(long)(word & 0x7fff);
}

/* A byte of whole units and a byte of tenths, whose top bit is the sign of both */
static long dht11_tenths(u32 word)
{
	long tenths = 10L * (word >> 8) + (word & 0x7f);

	return word & 0x80 ? -tenths : tenths;
}

static unsigned int report_frame(struct offlet_io *io)
{
	u64 bits = io->state[BITS];
	u32 humidity_word = bits >> 24 & 0xffff, temperature_word = bits >> 8 & 0xffff;
	u32 sum = (humidity_word >> 8) + humidity_word + (temperature_word >> 8) + temperature_word;
	long humidity = humidity_word, temperature = dht22_temperature_tenths(temperature_word);

	if (io->settings[MODEL] == DHT11) {
		humidity = dht11_tenths(humidity_word);
		temperature = dht11_tenths(temperature_word);
	}
	/* Read as a DHT22's, a DHT11's frame has a good sum and a humidity far over 100%. */
	if ((sum ^ bits) & 0xff || humidity < 0 || humidity > MOST_HUMIDITY_TENTHS)
		return report_failure(io, HYPLET_READING_CHECKSUM);
	return report(io, HYPLET_READING_OK, humidity, temperature);
}

static unsigned int take_bit(struct offlet_io *io, struct width high)
{
	bool may_be_zero = high.least_ns <= LONGEST_ZERO_NS;
	bool may_be_one = high.most_ns >= SHORTEST_ONE_NS;
	bool bit = may_be_one;

	if (may_be_zero && may_be_one)
		return report_failure(io, HYPLET_READING_MISSED_EDGE);
	/* The sensor is outside its data sheet, so take the nearer, and leave it to the sum. */
	if (!may_be_zero && !may_be_one)
		bit = high.least_ns + high.most_ns > LONGEST_ZERO_NS + SHORTEST_ONE_NS;
	io->state[BITS] = io->state[BITS] << 1 | bit;
	if (++io->state[BIT_COUNT] == FRAME_BITS)
		return report_frame(io);
	return wait_in_step(io, BIT_LOW);
}

/* The wire has left the level of the step, which it had for @width. */
static unsigned int take_edge(struct offlet_io *io, struct width width)
{
	enum step step = io->state[STEP];

	/* The answer may have begun before our first look. */
	if (step == RELEASED)
		return wait_in_step(io, width.least_ns > LONGEST_RISE_NS ? ANSWER_HIGH :
									   AWAITING_ANSWER);
	if (step == AWAITING_ANSWER)
		return wait_in_step(io, ANSWER_LOW);
	if (width.most_ns < NOISE_NS)
		return report_failure(io, HYPLET_READING_CHECKSUM);
	if (step == BIT_HIGH)
		return take_bit(io, width);
	return wait_in_step(io, step + 1);
}

static bool is_high_in(enum step step)
{
	return step == AWAITING_ANSWER || step == ANSWER_HIGH || step == BIT_HIGH;
}

/* The wire has stopped changing. The sensor is blamed only if we can't have missed its pulses. */
static unsigned int give_up(struct offlet_io *io)
{
	enum step step = io->state[STEP];
	u64 gap_ns = io->state[LONGEST_GAP_NS];

	if (step == AWAITING_ANSWER && gap_ns < ANSWER_NS)
		return report_failure(io, HYPLET_READING_NO_ANSWER);
	if (gap_ns >= SHORTEST_PULSE_NS)
		return report_failure(io, HYPLET_READING_MISSED_EDGE);
	return report_failure(io,
			      is_high_in(step) ? HYPLET_READING_TIMEOUT : HYPLET_READING_BUS_STUCK);
}

static unsigned int listen_to_wire(struct offlet_io *io, u64 looked_ns, u64 now_ns)
{
	u64 *state = io->state;
	bool has_changed = offlet_get(&io->inputs[DATA_IN]) != is_high_in(state[STEP]);
	struct width width = {};
	u64 seen_ns;

	if (now_ns - looked_ns > state[LONGEST_GAP_NS])
		state[LONGEST_GAP_NS] = now_ns - looked_ns;
	if (!has_changed)
		return now_ns > state[EDGE_BEFORE_NS] + LONGEST_LEVEL_NS ? give_up(io) :
									   OFFLET_WAIT;

	seen_ns = time_after_access_ns(io);
	if (looked_ns > state[EDGE_BEFORE_NS])
		width.least_ns = looked_ns - state[EDGE_BEFORE_NS];
	width.most_ns = seen_ns - state[EDGE_AFTER_NS];
	state[EDGE_AFTER_NS] = looked_ns;
	state[EDGE_BEFORE_NS] = seen_ns;
	return take_edge(io, width);
}

static u64 end_of_start_ns(const struct offlet_io *io)
{
	return io->state[EDGE_BEFORE_NS] +
	       (io->settings[MODEL] == DHT11 ? DHT11_START_NS : DHT22_START_NS);
}

static unsigned int end_start(struct offlet_io *io, u64 looked_ns, u64 now_ns)
{
	u64 *state = io->state;

	if (now_ns < end_of_start_ns(io))
		return OFFLET_WAIT;
	/*
	 * Polls are rare while a neighbour's long call has the core, and one whose deadlines
	 * include ours would spoil every frame. The start is the one part of a reading that can
	 * wait for it.
	 */
	if (now_ns - looked_ns >= SHORTEST_PULSE_NS &&
	    now_ns < end_of_start_ns(io) + LONGEST_START_DELAY_NS)
		return OFFLET_WAIT;
	offlet_set(&io->outputs[DATA], true);
	state[EDGE_AFTER_NS] = now_ns;
	state[EDGE_BEFORE_NS] = time_after_access_ns(io);
	state[LONGEST_GAP_NS] = 0;
	state[BITS] = 0;
	state[BIT_COUNT] = 0;
	return wait_in_step(io, RELEASED);
}

static unsigned int dht22_begin(struct offlet_io *io, u64 now_ns)
{
	if (!offlet_get(&io->inputs[DATA_IN]))
		return report_failure(io, HYPLET_READING_BUS_STUCK);
	offlet_set(&io->outputs[DATA], false);
	return wait_in_step(io, PULLED);
}

static unsigned int dht22_poll(struct offlet_io *io, u64 now_ns)
{
	u64 looked_ns = io->state[LOOKED_NS];

	io->state[LOOKED_NS] = now_ns;
	switch (io->state[STEP]) {
	case PULLED:
		io->state[EDGE_BEFORE_NS] = now_ns;
		return wait_in_step(io, STARTING);
	case STARTING:
		return end_start(io, looked_ns, now_ns);
	default:
		return listen_to_wire(io, looked_ns, now_ns);
	}
}

/* From just before the end of the start, every look counts, even one that sees no edge. */
static u64 dht22_quiet_until_ns(const struct offlet_io *io, u64 now_ns)
{
	if (io->state[STEP] == STARTING && now_ns + SHORTEST_PULSE_NS < end_of_start_ns(io))
		return end_of_start_ns(io) - SHORTEST_PULSE_NS;
	return now_ns;
}

static bool is_faster_than(const struct offlet_draft *draft, u64 period_ns)
{
	return draft->free_running || (draft->period_ns && draft->period_ns < period_ns);
}

static void dht22_complete(struct offlet_draft *draft)
{
	u64 least_ns =
		draft->settings[MODEL] == DHT11 ? DHT11_LEAST_PERIOD_NS : DHT22_LEAST_PERIOD_NS;

	if (!draft->settings[ALLOW_SHORT_PERIOD] && is_faster_than(draft, least_ns))
		draft->refuse(
			draft, "period",
			"the sensor needs %s between readings; raise the period, or give the offlet 'allow_short_period: true'",
			least_ns);
	else if (is_faster_than(draft, LONGEST_READING_NS))
		draft->refuse(draft, "period",
			      "one reading may take up to %s; raise the period to that at least",
			      LONGEST_READING_NS);
	if (draft->inputs[DATA_IN].debounce_ns)
		draft->refuse(draft, "data_in.debounce",
			      "a debounce would hide the sensor's bits; remove it", 0);
}

const struct offlet_descriptor offlet_dht22 = {
	.ops = {
		.name = "dht22",
		.cost_ns = 500,
		.columns = (const struct offlet_column[]){
			[READING_STATUS] = { .name = "status", .type = HYPLET_READING },
			[COLUMN_HUMIDITY] = { .name = "humidity_percent", .type = HYPLET_THOUSANDTHS },
			[COLUMN_TEMPERATURE] = { .name = "temperature_c", .type = HYPLET_THOUSANDTHS },
			{},
		},
		.begin = dht22_begin,
		.poll = dht22_poll,
	},
	.help = "The humidity and temperature that a DHT22 or a DHT11 measures",
	.lines = {
		{
			.name = "data",
			.help = "The sensor's wire; open-drain by default",
			.direction = OFFLET_OUTPUT,
			.index = DATA,
			.required = true,
			.fixed_safe = "the sensor's wire is always let go when it is at rest",
		},
		{
			.name = "data_in",
			.help = "An input that reads the wire, if data only pulls it low through a diode",
			.direction = OFFLET_INPUT,
			.index = DATA_IN,
			.required = true,
			.reads = "data",
		},
	},
	.settings = {
		[MODEL] = {
			.name = "model",
			.help = "Which sensor it is; dht22 by default",
			.unit = OFFLET_CHOICE,
			.choices = (const char *const[]){ [DHT22] = "dht22", [DHT11] = "dht11", NULL },
			.most = DHT11,
		},
		[ALLOW_SHORT_PERIOD] = {
			.name = "allow_short_period",
			.help = "Read more often than the sensor's data sheet allows",
			.unit = OFFLET_BOOLEAN,
			.role = OFFLET_SETTING_CHECK_ONLY,
		},
	},
	.complete = dht22_complete,
	.quiet_until_ns = dht22_quiet_until_ns,
};
