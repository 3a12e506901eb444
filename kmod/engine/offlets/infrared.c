// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A light gate: the time from the emitter going on to the receiver seeing it. */
#include "builtin.h"

/* The timeout has to fit in the period. A task that has none is taken to have this one. */
#define ASSUMED_PERIOD_NS 1000000000ULL

enum input { RECEIVER };
enum output { EMITTER };
enum setting { TIMEOUT_NS, DEBOUNCE_NS };

enum state {
	IS_LIT, /* the emitter is on */
	LIT_AT_NS,
	IS_SEEN, /* the receiver was active at the last poll */
	DELAY_NS, /* from LIT_AT_NS to when the receiver last became active */
};

static int infrared_setup(struct offlet_io *io)
{
	return io->settings[TIMEOUT_NS] > 0 ? 0 : -EINVAL;
}

static unsigned int infrared_begin(struct offlet_io *io, u64 now_ns)
{
	if (offlet_get(&io->inputs[RECEIVER]))
		return offlet_reading(io, HYPLET_READING_STUCK_HIGH, 0);
	io->state[IS_LIT] = false;
	io->state[IS_SEEN] = false;
	return OFFLET_WAIT;
}

/* This is a step of its own, so that the time begin() took to read its pin isn't in the delay. */
static unsigned int switch_emitter_on(struct offlet_io *io, u64 now_ns)
{
	offlet_set(&io->outputs[EMITTER], true);
	io->state[IS_LIT] = true;
	io->state[LIT_AT_NS] = now_ns;
	return OFFLET_WAIT;
}

/* With a debounce the light must last that long, but the delay is still to where it began. */
static unsigned int poll_receiver(struct offlet_io *io, u64 now_ns)
{
	u64 elapsed_ns = now_ns - io->state[LIT_AT_NS];
	bool seen = offlet_get(&io->inputs[RECEIVER]);

	if (seen && !io->state[IS_SEEN])
		io->state[DELAY_NS] = elapsed_ns;
	io->state[IS_SEEN] = seen;
	if (seen && elapsed_ns - io->state[DELAY_NS] < (u64)io->settings[DEBOUNCE_NS])
		return OFFLET_WAIT;
	if (!seen && elapsed_ns < (u64)io->settings[TIMEOUT_NS])
		return OFFLET_WAIT;
	offlet_set(&io->outputs[EMITTER], false);
	return offlet_reading(io, seen ? HYPLET_READING_OK : HYPLET_READING_TIMEOUT,
			      io->state[DELAY_NS]);
}

static unsigned int infrared_poll(struct offlet_io *io, u64 now_ns)
{
	if (!io->state[IS_LIT])
		return switch_emitter_on(io, now_ns);
	return poll_receiver(io, now_ns);
}

/* The time-outs of poll_receiver(), once that has had its first look */
static u64 infrared_quiet_until_ns(const struct offlet_io *io, u64 now_ns)
{
	const u64 *state = io->state;

	if (state[LIT_AT_NS] == now_ns)
		return now_ns;
	if (state[IS_SEEN])
		return state[LIT_AT_NS] + state[DELAY_NS] + io->settings[DEBOUNCE_NS];
	return state[LIT_AT_NS] + io->settings[TIMEOUT_NS];
}

static void infrared_complete(struct offlet_draft *draft)
{
	u64 period_ns = draft->period_ns ? draft->period_ns : ASSUMED_PERIOD_NS;
	struct hyplet_pin *receiver = &draft->inputs[RECEIVER];
	s64 *timeout_ns = &draft->settings[TIMEOUT_NS];

	/* The receiver needs about as long to go dark as to see the light. */
	if (*timeout_ns == OFFLET_UNSET)
		*timeout_ns = (s64)period_ns / 2;
	else if (!*timeout_ns || (u64)*timeout_ns >= period_ns)
		draft->refuse(draft, "timeout",
			      "this timeout is out of range; give one above zero and under %s",
			      period_ns);

	if (receiver->debounce_ns && (u64)*timeout_ns + receiver->debounce_ns >= period_ns)
		draft->refuse(draft, "receiver.debounce",
			      "the timeout and this debounce don't fit in %s; lower one of them",
			      period_ns);
	/* The offlet debounces by itself, since the line's own filter would add to every delay. */
	draft->settings[DEBOUNCE_NS] = receiver->debounce_ns;
	receiver->debounce_ns = 0;
}

const struct offlet_descriptor offlet_infrared = {
	.ops = {
		.name = "infrared",
		.cost_ns = 500,
		.columns = (const struct offlet_column[]){
			[READING_STATUS] = { .name = "status", .type = HYPLET_READING },
			[READING_NS] = { .name = "delay_ns", .type = HYPLET_LONG },
			{},
		},
		.setup = infrared_setup,
		.begin = infrared_begin,
		.poll = infrared_poll,
	},
	.help = "The time from an emitter going on to a receiver seeing it",
	.lines = {
		{
			.name = "emitter",
			.help = "The output that switches the light on",
			.direction = OFFLET_OUTPUT,
			.index = EMITTER,
			.required = true,
		},
		{
			.name = "receiver",
			.help = "The input that is active while it sees the light",
			.direction = OFFLET_INPUT,
			.index = RECEIVER,
			.required = true,
		},
	},
	.settings = {
		[TIMEOUT_NS] = {
			.name = "timeout",
			.help = "How long to wait for the light; half the period by default",
			.unit = OFFLET_NANOSECONDS,
			.most = OFFLET_NO_LIMIT,
			.default_value = OFFLET_UNSET,
		},
		[DEBOUNCE_NS] = {
			.name = "debounce",
			.help = "How long the light must last, from the receiver's debounce",
			.unit = OFFLET_NANOSECONDS,
			.most = HYPLET_MAX_DEBOUNCE_NS,
			.role = OFFLET_SETTING_DERIVED,
		},
	},
	.complete = infrared_complete,
	.quiet_until_ns = infrared_quiet_until_ns,
};
