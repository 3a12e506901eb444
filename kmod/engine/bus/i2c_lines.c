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

/* A push-pull clock has no input, and no device can stretch it. */
static int get_high(void *chip, unsigned int offset)
{
	return 1;
}

static noinline void find_lines(struct job *job)
{
	const struct offlet_io *io = &job->io;
	struct bit_lines *lines = &job->transfer.lines;

	lines->shift_clock = pin_write_for(&io->outputs[HYPLET_I2C_SCL], false);
	lines->sample_clock = pin_write_for(&io->outputs[HYPLET_I2C_SCL], true);
	lines->data[0] = pin_write_for(&io->outputs[HYPLET_I2C_SDA], false);
	lines->data[1] = pin_write_for(&io->outputs[HYPLET_I2C_SDA], true);
	lines->data_in = io->inputs[HYPLET_I2C_SDA_IN];
	lines->clock_in = (struct offlet_pin){ .get = get_high };
	if (io->input_count > HYPLET_I2C_SCL_IN)
		lines->clock_in = io->inputs[HYPLET_I2C_SCL_IN];
}

static __always_inline void set_data(struct transfer *transfer, bool let_go)
{
	write_pin(&transfer->lines.data[let_go]);
	transfer->level = let_go;
}

static __always_inline bool clock_is_high(const struct transfer *transfer)
{
	return offlet_get(&transfer->lines.clock_in);
}

static __always_inline bool data_is_high(const struct transfer *transfer)
{
	return offlet_get(&transfer->lines.data_in);
}

static __always_inline enum progress go_on_at(struct job *job, enum stage next, u64 at, u64 until)
{
	job->transfer.stage = next;
	return await_edge(job->engine, &job->transfer, at, until) ? IS_DUE : IS_LATER;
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
	u32 sent = own_bits(transfer),
	    seen = bits_from_levels(&transfer->lines.data_in, transfer->bits);
	unsigned int read_address_at = write_frames(&transfer->message);

	seen &= (1U << FRAME_BITS) - 1;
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

/* Returns whether the stage @next is due. Only if it isn't does the stage need to be noted. */
static __always_inline bool await_stage(struct engine *engine, struct transfer *transfer,
					enum stage next, u64 at, u64 until)
{
	if (await_edge(engine, transfer, at, until))
		return true;
	transfer->stage = next;
	return false;
}

/* Returns when the clock may rise: however late this comes, the data stands for a quarter period.
 */
static __always_inline u64 put_out_bit(struct engine *engine, struct transfer *transfer)
{
	u64 rise_at = transfer->since + transfer->low_clock, steady_at;

	set_data(transfer, OUTGOING_BIT(transfer->bits));
	steady_at = port_now(engine) + transfer->half_clock / 2;
	return rise_at > steady_at ? rise_at : steady_at;
}

/* The stages FALL and SET_DATA. Returns whether RISE is due. */
static __always_inline bool fall(struct engine *engine, struct transfer *transfer, u64 until)
{
	u64 now, rise_at;

	write_pin(&transfer->lines.shift_clock);
	now = port_now(engine);
	if (OUTGOING_BIT(transfer->bits) == transfer->level) {
		rise_at = now + transfer->low_clock;
	} else {
		transfer->since = now;
		if (!await_stage(engine, transfer, SET_DATA, now + transfer->data_hold, until))
			return false;
		rise_at = put_out_bit(engine, transfer);
	}
	return await_stage(engine, transfer, RISE, rise_at, until);
}

/* The clock has risen in a frame. Returns whether FALL is due. */
static __always_inline bool take_bit(struct engine *engine, struct transfer *transfer, u64 until)
{
	u64 fall_at = port_now(engine) + transfer->half_clock;
	bool level = read_level(&transfer->lines.data_in);

	transfer->bits = transfer->bits * 2 + level;
	if (unlikely(FRAME_IS_WHOLE(transfer->bits, FRAME_BITS)))
		end_frame(transfer);
	return await_stage(engine, transfer, FALL, fall_at, until);
}

/*
 * The stages FALL and RISE, for as long as they are a frame's bits and the clock rises at once.
 * Returns whether AWAIT_RISE is due, which deals with all else. The benchmark counts this loop.
 */
static noinline bool clock_bits(struct engine *engine, struct transfer *transfer, u64 until)
{
	if (transfer->stage == FALL && !fall(engine, transfer, until))
		return false;
	for (;;) {
		write_pin(&transfer->lines.sample_clock);
		if (unlikely(transfer->stage_after_rise != FALL || !clock_is_high(transfer)))
			break;
		if (!take_bit(engine, transfer, until) || !fall(engine, transfer, until))
			return false;
	}
	transfer->since = port_now(engine);
	transfer->stage = AWAIT_RISE;
	/* Before a start or a stop there has been no look yet, so the first is part of this step.
	 */
	if (transfer->stage_after_rise != FALL)
		return true;
	return await_edge(engine, transfer, transfer->since, until);
}

static enum progress clock_has_risen(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;

	if (transfer->stage_after_rise != FALL)
		return go_on_after(job, transfer->stage_after_rise, transfer->low_clock, until);
	transfer->stage = FALL;
	return take_bit(job->engine, transfer, until) ? IS_DUE : IS_LATER;
}

/* The pull-up is slow, the device is stretching the clock, or a start or a stop comes next. */
static enum progress await_rise(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;
	/* From before the look, so that a stall of the core is never taken for the device's. */
	u64 now = port_now(job->engine), waited = now - transfer->since;
	bool has_started = transfer->stage_after_rise != CHECK_IDLE &&
			   transfer->stage_after_rise != RECOVERY_STOP;

	transfer->is_stalled = false;
	if (clock_is_high(transfer))
		return clock_has_risen(job, until);
	if (waited >= transfer->timeout) {
		set_data(transfer, true);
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
	bool clock_is_free = clock_is_high(transfer);

	if (clock_is_free && data_is_high(transfer))
		return go_on_after(job, START, 0, until);
	if (!may_try) {
		transfer->result = HYPLET_READING_BUS_STUCK;
		return IS_OVER;
	}
	if (!clock_is_free) {
		transfer->stage_after_rise = CHECK_IDLE;
		transfer->since = port_now(job->engine);
		return go_on_at(job, AWAIT_RISE, transfer->since, until);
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
		set_data(transfer, false);
		plan_frame(transfer);
		return go_on_after(job, FALL, transfer->half_clock, until);
	case SET_DATA:
		return go_on_at(job, RISE, put_out_bit(job->engine, transfer), until);
	case AWAIT_RISE:
		return await_rise(job, until);
	case STOP:
	case RECOVERY_STOP:
		set_data(transfer, true);
		/* This wait is also the time that the bus must be free before the next start. */
		return go_on_after(job, transfer->stage == STOP ? CHECK_STOP : CHECK_IDLE,
				   transfer->low_clock, until);
	default: /* CHECK_STOP */
		if (!data_is_high(transfer))
			transfer->result = HYPLET_READING_BUS_STUCK;
		return IS_OVER;
	}
}

static bool i2c_advance(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;
	enum progress progress = IS_DUE;

	while (progress == IS_DUE) {
		if (transfer->stage == FALL || transfer->stage == RISE)
			progress = clock_bits(job->engine, transfer, until) ? IS_DUE : IS_LATER;
		else
			progress = take_rare_step(job, until);
	}
	return progress == IS_OVER;
}

static void i2c_start(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	if (unlikely(!transfer->lines.data_in.get))
		find_lines(job);
	transfer->stage = CHECK_IDLE;
	transfer->byte = 0;
	transfer->tries = 0;
	transfer->level = true;
}

const struct bus_driver i2c_on_lines = { .start = i2c_start, .advance = i2c_advance };
