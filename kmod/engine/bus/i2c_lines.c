// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * I2C on GPIO lines, as the only master of its bus. An active output lets go of its wire.
 *
 * A bit, a repeated start and a stop all begin alike: the clock falls, the data takes a level, and
 * the clock rises once the device lets it. `stage_after_rise` says which of the three this is.
 */
#include "edges.h"

/* Eight bits, and one that the receiver pulls low to acknowledge them */
#define FRAME_BITS 9
#define NOT_ACKNOWLEDGED 1U

enum stage {
	CHECK_IDLE,
	START,
	FALL,
	SET_DATA,
	RISE,
	AWAIT_RISE,
	STOP,
	CHECK_STOP,
	RECOVERY_STOP,
};

/* What a stage says of the next */
enum progress { IS_DUE, IS_LATER, IS_OVER };

static __always_inline void set_clock(const struct job *job, bool let_go)
{
	offlet_set(&job->io.outputs[HYPLET_I2C_SCL], let_go);
}

static __always_inline void set_data(struct job *job, bool let_go)
{
	offlet_set(&job->io.outputs[HYPLET_I2C_SDA], let_go);
	job->transfer.level = let_go;
}

/* A push-pull clock has no input, and no device can stretch it. */
static __always_inline bool clock_is_high(const struct job *job)
{
	return job->io.input_count <= HYPLET_I2C_SCL_IN ||
	       offlet_get(&job->io.inputs[HYPLET_I2C_SCL_IN]);
}

static __always_inline bool data_is_high(const struct job *job)
{
	return offlet_get(&job->io.inputs[HYPLET_I2C_SDA_IN]);
}

static __always_inline enum progress go_on_at(struct job *job, enum stage next, u64 at, u64 until)
{
	job->transfer.stage = next;
	return await_edge(job, at, until) ? IS_DUE : IS_LATER;
}

static __always_inline enum progress go_on_after(struct job *job, enum stage next, u64 ticks,
						 u64 until)
{
	return go_on_at(job, next, port_now(job->engine) + ticks, until);
}

/*
 * transfer->byte counts frames. The write's address and bytes come first, unless the message only
 * reads, and then the read's.
 */
static unsigned int write_frames(const struct bus_message *message)
{
	return message->out_count || !message->in_count ? 1 + message->out_count : 0;
}

static unsigned int all_frames(const struct bus_message *message)
{
	return write_frames(message) + (message->in_count ? 1 + message->in_count : 0);
}

/* The nine bits that the master puts out. It lets go wherever the device is to speak. */
static u32 own_bits(const struct transfer *transfer)
{
	const struct bus_message *message = &transfer->message;
	unsigned int frame = transfer->byte, read_address_at = write_frames(message);
	u32 byte;

	/* Not to acknowledge the last byte is what tells the device to stop sending. */
	if (frame > read_address_at)
		return 0xffU << 1 | (frame + 1 == all_frames(message));
	if (frame == read_address_at)
		byte = transfer->config->address << 1 | 1;
	else if (!frame)
		byte = transfer->config->address << 1;
	else
		byte = message->out[frame - 1];
	return byte << 1 | NOT_ACKNOWLEDGED;
}

static void plan_frame(struct transfer *transfer)
{
	transfer->bits = FRAME_WORD(own_bits(transfer), FRAME_BITS);
	transfer->stage_after_rise = FALL;
}

/* A start is a fall of the data while the clock is high, and a stop is a rise. */
static void plan_start_or_stop(struct transfer *transfer, enum stage stage)
{
	transfer->bits = FRAME_WORD(stage == START, 1);
	transfer->stage_after_rise = stage;
}

/* A wire that is held low would pass for an acknowledgement and zeros, but for the master's 1s. */
static enum hyplet_reading judge_frame(struct transfer *transfer)
{
	u32 sent = own_bits(transfer), seen = transfer->bits & ((1U << FRAME_BITS) - 1);
	unsigned int read_address_at = write_frames(&transfer->message);

	if (transfer->byte > read_address_at) {
		transfer->in[transfer->byte - read_address_at - 1] = (__u8)(seen >> 1);
		return (sent ^ seen) & NOT_ACKNOWLEDGED ? HYPLET_READING_BUS_STUCK :
							  HYPLET_READING_OK;
	}
	if (seen >> 1 != sent >> 1)
		return HYPLET_READING_BUS_STUCK;
	return seen & NOT_ACKNOWLEDGED ? HYPLET_READING_NO_ACK : HYPLET_READING_OK;
}

static noinline void end_frame(struct transfer *transfer)
{
	transfer->result = judge_frame(transfer);
	transfer->byte++;
	if (transfer->result != HYPLET_READING_OK ||
	    transfer->byte == all_frames(&transfer->message))
		plan_start_or_stop(transfer, STOP);
	else if (transfer->byte == write_frames(&transfer->message))
		plan_start_or_stop(transfer, START);
	else
		plan_frame(transfer);
}

static __always_inline enum progress fall(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;

	set_clock(job, false);
	if (OUTGOING_BIT(transfer->bits) == transfer->level)
		return go_on_after(job, RISE, transfer->low_clock, until);
	transfer->since = port_now(job->engine);
	return go_on_at(job, SET_DATA, transfer->since + transfer->data_hold, until);
}

/* However late this comes, the data stands for a quarter of a period before the clock rises. */
static enum progress put_out_bit(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;
	u64 rise_at = transfer->since + transfer->low_clock, steady_at;

	set_data(job, OUTGOING_BIT(transfer->bits));
	steady_at = port_now(job->engine) + transfer->half_clock / 2;
	return go_on_at(job, RISE, rise_at > steady_at ? rise_at : steady_at, until);
}

static __always_inline enum progress clock_has_risen(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;
	u64 now = port_now(job->engine);

	if (unlikely(transfer->stage_after_rise != FALL))
		return go_on_at(job, transfer->stage_after_rise, now + transfer->low_clock, until);
	transfer->bits = transfer->bits << 1 | data_is_high(job);
	if (unlikely(FRAME_IS_WHOLE(transfer->bits, FRAME_BITS)))
		end_frame(transfer);
	return go_on_at(job, FALL, now + transfer->half_clock, until);
}

static enum progress begin_to_await_rise(struct job *job, u64 until)
{
	job->transfer.since = port_now(job->engine);
	return go_on_at(job, AWAIT_RISE, job->transfer.since, until);
}

static __always_inline enum progress rise(struct job *job, u64 until)
{
	set_clock(job, true);
	if (unlikely(!clock_is_high(job)))
		return begin_to_await_rise(job, until);
	return clock_has_risen(job, until);
}

/* The pull-up is slow, or the device is stretching the clock. */
static enum progress await_rise(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;
	/* From before the look, so that a stall of the core is never taken for the device's. */
	u64 now = port_now(job->engine), waited = now - transfer->since;
	bool has_started = transfer->stage_after_rise != CHECK_IDLE &&
			   transfer->stage_after_rise != RECOVERY_STOP;

	transfer->is_stalled = false;
	if (clock_is_high(job))
		return clock_has_risen(job, until);
	if (waited >= transfer->timeout) {
		set_data(job, true);
		transfer->result = has_started ? HYPLET_READING_TIMEOUT : HYPLET_READING_BUS_STUCK;
		return IS_OVER;
	}
	transfer->is_stalled = waited > transfer->half_clock;
	return go_on_at(job, AWAIT_RISE, now, until);
}

/*
 * A device whose message was cut short may still hold the data low. It lets go within a frame, so
 * each further clock is an attempt at a stop, until one succeeds.
 */
static enum progress check_idle(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;

	/* Each round counts, or a clock that keeps falling could hold the message here for ever. */
	bool may_try = transfer->tries++ < FRAME_BITS;
	bool clock_is_free = clock_is_high(job);

	if (clock_is_free && data_is_high(job))
		return go_on_after(job, START, 0, until);
	if (!may_try) {
		transfer->result = HYPLET_READING_BUS_STUCK;
		return IS_OVER;
	}
	if (!clock_is_free) {
		transfer->stage_after_rise = CHECK_IDLE;
		return begin_to_await_rise(job, until);
	}
	plan_start_or_stop(transfer, RECOVERY_STOP);
	return go_on_after(job, FALL, 0, until);
}

static noinline enum progress take_rare_step(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;

	switch (transfer->stage) {
	case CHECK_IDLE:
		return check_idle(job, until);
	case START:
		set_data(job, false);
		plan_frame(transfer);
		return go_on_after(job, FALL, transfer->half_clock, until);
	case SET_DATA:
		return put_out_bit(job, until);
	case AWAIT_RISE:
		return await_rise(job, until);
	case STOP:
	case RECOVERY_STOP:
		set_data(job, true);
		/* This wait is also the time that the bus must be free before the next start. */
		return go_on_after(job, transfer->stage == STOP ? CHECK_STOP : CHECK_IDLE,
				   transfer->low_clock, until);
	default: /* CHECK_STOP */
		if (!data_is_high(job))
			transfer->result = HYPLET_READING_BUS_STUCK;
		return IS_OVER;
	}
}

static bool i2c_advance(struct job *job, u64 until)
{
	enum progress progress = IS_DUE;

	while (progress == IS_DUE) {
		if (job->transfer.stage == FALL)
			progress = fall(job, until);
		else if (job->transfer.stage == RISE)
			progress = rise(job, until);
		else
			progress = take_rare_step(job, until);
	}
	return progress == IS_OVER;
}

static void i2c_start(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	transfer->stage = CHECK_IDLE;
	transfer->byte = 0;
	transfer->tries = 0;
	transfer->level = true;
}

const struct bus_driver i2c_on_lines = { .start = i2c_start, .advance = i2c_advance };
