// SPDX-License-Identifier: GPL-2.0-only
/*
 * I2C through a Pi's BSC. It holds the clock low while its FIFO is empty in a write, or full in a
 * read, so the steps may come as late as they like.
 */
#include "pi_bus.h"

#include "engine/bus/edges.h"

#define BSC_CONTROL 0x00
#define BSC_STATUS 0x04
#define BSC_LENGTH 0x08
#define BSC_ADDRESS 0x0c
#define BSC_FIFO 0x10
#define BSC_DIVIDER 0x14
#define BSC_DELAYS 0x18
#define BSC_STRETCH 0x1c

#define CONTROL_READ (1U << 0)
#define CONTROL_CLEAR_FIFO (1U << 4)
#define CONTROL_START (1U << 7)
#define CONTROL_ENABLE (1U << 15)

#define STATUS_ACTIVE (1U << 0)
#define STATUS_DONE (1U << 1)
#define STATUS_NEEDS_READING (1U << 3)
#define STATUS_HAS_ROOM (1U << 4)
#define STATUS_HAS_BYTE (1U << 5)
#define STATUS_EMPTY (1U << 6)
#define STATUS_NO_ACK (1U << 8)
#define STATUS_STRETCHED (1U << 9)

enum stage {
	AWAIT_IDLE,
	AWAIT_FREE_BEFORE,
	SET_TIMING,
	START,
	SEND,
	TURN_ROUND,
	RECEIVE,
	AWAIT_STOP,
	AWAIT_FREE_AFTER,
	OVER,
};

/*
 * The block stays enabled, so that it can still send its stop. If a read was waiting to follow the
 * write, what starts in its place has no bytes.
 */
void pi_i2c_abort(void __iomem *registers)
{
	writel(0, registers + BSC_LENGTH);
	writel(CONTROL_ENABLE | CONTROL_CLEAR_FIFO, registers + BSC_CONTROL);
}

bool pi_i2c_is_active(void __iomem *registers)
{
	return readl(registers + BSC_STATUS) & STATUS_ACTIVE;
}

void pi_i2c_reset(void __iomem *registers)
{
	writel(CONTROL_CLEAR_FIFO, registers + BSC_CONTROL);
	writel(STATUS_DONE | STATUS_NO_ACK | STATUS_STRETCHED, registers + BSC_STATUS);
}

struct pi_i2c_timing pi_i2c_read_timing(void __iomem *registers)
{
	return (struct pi_i2c_timing){
		.divider = readl(registers + BSC_DIVIDER),
		.delays = readl(registers + BSC_DELAYS),
		.stretch_clocks = readl(registers + BSC_STRETCH),
	};
}

void pi_i2c_write_timing(void __iomem *registers, struct pi_i2c_timing timing)
{
	writel(timing.divider, registers + BSC_DIVIDER);
	writel(timing.delays, registers + BSC_DELAYS);
	writel(timing.stretch_clocks, registers + BSC_STRETCH);
}

static void pi_i2c_make_safe(struct job *job)
{
	const struct pi_bus *bus = job->transfer.controller;

	pi_i2c_abort(bus->registers);
}

/* Each step returns how long to wait before the next. */
static u64 go_on(struct job *job, enum stage next)
{
	job->transfer.stage = next;
	job->transfer.since = port_now(job->engine);
	job->transfer.is_stalled = false;
	return 0;
}

static void pi_i2c_start(struct job *job)
{
	struct transfer *transfer = &job->transfer;
	struct pi_bus *bus = transfer->controller;

	transfer->result = HYPLET_READING_OK;
	bus->sent = 0;
	bus->received = 0;
	bus->has_sent_all = false;
	go_on(job, AWAIT_IDLE);
}

static u64 give_up(struct job *job, enum hyplet_reading result)
{
	job->transfer.result = result;
	return go_on(job, OVER);
}

static u64 abort_for(struct job *job, enum hyplet_reading result)
{
	const struct pi_bus *bus = job->transfer.controller;

	pi_i2c_abort(bus->registers);
	return give_up(job, result);
}

/* For these two, the status was read after the time @now, and has nothing new. */
static bool has_waited_too_long(const struct transfer *transfer, u64 now)
{
	return now - transfer->since > pi_bus_patience(transfer) + transfer->timeout;
}

static u64 wait_on(struct transfer *transfer, u64 now)
{
	transfer->is_stalled = now - transfer->since > pi_bus_patience(transfer);
	return transfer->half_clock;
}

/* A message that was given up may not have reached its stop. If it never does, switch it off. */
static u64 await_idle(struct job *job, u64 now)
{
	struct transfer *transfer = &job->transfer;
	const struct pi_bus *bus = transfer->controller;
	bool is_active = pi_i2c_is_active(bus->registers);

	if (is_active && !has_waited_too_long(transfer, now))
		return wait_on(transfer, now);
	pi_i2c_reset(bus->registers);
	if (is_active)
		return give_up(job, HYPLET_READING_BUS_STUCK);
	go_on(job, AWAIT_FREE_BEFORE);
	/* Another member's stop may have only just freed the bus. */
	return transfer->config->first_sharer ? transfer->low_clock : 0;
}

/* To the BSC, data that is held low is a device that acknowledges everything and sends zeros. */
static u64 await_free_wires(struct job *job, u64 now, enum stage next)
{
	struct transfer *transfer = &job->transfer;
	const struct pi_bus *bus = transfer->controller;
	u64 waited = now - transfer->since;

	if (offlet_get(&bus->scl) && offlet_get(&bus->sda))
		return go_on(job, next);
	if (waited > bus->slowest_frame + transfer->timeout)
		return give_up(job, HYPLET_READING_BUS_STUCK);
	transfer->is_stalled = waited > bus->slowest_frame;
	return transfer->half_clock;
}

/* Data changes 1/16 of a period after the clock falls, and is read 1/4 after it rises. */
static u64 set_timing(struct job *job)
{
	const struct pi_bus *bus = job->transfer.controller;
	struct pi_i2c_timing timing = {
		.divider = bus->divider,
		.delays = bus->divider / 16 << 16 | bus->divider / 4,
		.stretch_clocks = bus->stretch_clocks,
	};

	pi_i2c_write_timing(bus->registers, timing);
	return go_on(job, START);
}

static u64 start_reading(struct job *job)
{
	const struct pi_bus *bus = job->transfer.controller;

	writel(job->transfer.message.in_count, bus->registers + BSC_LENGTH);
	writel(CONTROL_ENABLE | CONTROL_START | CONTROL_READ, bus->registers + BSC_CONTROL);
	return go_on(job, RECEIVE);
}

static u64 start_message(struct job *job)
{
	const struct transfer *transfer = &job->transfer;
	const struct pi_bus *bus = transfer->controller;

	writel(transfer->config->address, bus->registers + BSC_ADDRESS);
	if (!transfer->message.out_count && transfer->message.in_count)
		return start_reading(job);
	writel(transfer->message.out_count, bus->registers + BSC_LENGTH);
	writel(CONTROL_ENABLE | CONTROL_START, bus->registers + BSC_CONTROL);
	return go_on(job, transfer->message.out_count ? SEND : AWAIT_STOP);
}

static void send_byte(struct transfer *transfer)
{
	struct pi_bus *bus = transfer->controller;

	writel(transfer->message.out[bus->sent++], bus->registers + BSC_FIFO);
}

/*
 * The BSC makes a repeated start only if the read is asked for while the write is active. So the
 * last byte is kept back, and goes with that request in one step, which nothing can interrupt.
 */
static u64 turn_round(struct job *job)
{
	send_byte(&job->transfer);
	return start_reading(job);
}

/* These three return whether @status let them go on. */
static bool write_byte(struct job *job, u32 status)
{
	struct transfer *transfer = &job->transfer;
	const struct bus_message *message = &transfer->message;
	const struct pi_bus *bus = transfer->controller;
	bool is_last = bus->sent + 1 == message->out_count;

	if (!(status & STATUS_ACTIVE) || !(status & STATUS_HAS_ROOM))
		return false;
	if (is_last && message->in_count) {
		/* With one byte in it, the FIFO can't pass for one that a read has filled. */
		if (!(status & STATUS_EMPTY))
			return false;
		go_on(job, TURN_ROUND);
		return true;
	}
	send_byte(transfer);
	go_on(job, is_last ? AWAIT_STOP : SEND);
	return true;
}

static bool has_stopped(u32 status)
{
	return status & STATUS_DONE && !(status & STATUS_ACTIVE);
}

/* One FIFO serves both directions, so a read that came too soon would take back our own byte. */
static bool read_byte(struct job *job, u32 status)
{
	struct transfer *transfer = &job->transfer;
	struct pi_bus *bus = transfer->controller;

	if (status & (STATUS_EMPTY | STATUS_NEEDS_READING) || has_stopped(status))
		bus->has_sent_all = true;
	if (!bus->has_sent_all || !(status & STATUS_HAS_BYTE))
		return false;
	transfer->in[bus->received++] = (__u8)readl(bus->registers + BSC_FIFO);
	go_on(job, bus->received < transfer->message.in_count ? RECEIVE : AWAIT_STOP);
	return true;
}

static bool see_stop(struct job *job, u32 status)
{
	if (!has_stopped(status))
		return false;
	go_on(job, AWAIT_FREE_AFTER);
	return true;
}

/* The stages in which the block is at work */
static u64 follow_block(struct job *job, u64 now, bool (*try_to_go_on)(struct job *, u32 status))
{
	const struct pi_bus *bus = job->transfer.controller;
	u32 status = readl(bus->registers + BSC_STATUS);

	if (status & STATUS_STRETCHED)
		return abort_for(job, HYPLET_READING_TIMEOUT);
	if (status & STATUS_NO_ACK)
		return abort_for(job, HYPLET_READING_NO_ACK);
	if (try_to_go_on(job, status))
		return 0;
	if (has_waited_too_long(&job->transfer, now))
		return abort_for(job, HYPLET_READING_TIMEOUT);
	return wait_on(&job->transfer, now);
}

static u64 take_step(struct job *job)
{
	u64 now = port_now(job->engine);

	switch (job->transfer.stage) {
	case AWAIT_IDLE:
		return await_idle(job, now);
	case AWAIT_FREE_BEFORE:
		return await_free_wires(job, now, SET_TIMING);
	case SET_TIMING:
		return set_timing(job);
	case START:
		return start_message(job);
	case SEND:
		return follow_block(job, now, write_byte);
	case TURN_ROUND:
		return turn_round(job);
	case RECEIVE:
		return follow_block(job, now, read_byte);
	case AWAIT_STOP:
		return follow_block(job, now, see_stop);
	default:
		return await_free_wires(job, now, OVER);
	}
}

static bool pi_i2c_advance(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;

	for (;;) {
		u64 wait = take_step(job);

		if (transfer->stage == OVER)
			break;
		if (!await_edge(job->engine, transfer, port_now(job->engine) + wait, until))
			return false;
	}
	/* The bus must be free for this long between a stop and a start. */
	transfer->next_at = port_now(job->engine) + transfer->low_clock;
	return true;
}

const struct bus_driver i2c_on_pi = {
	.start = pi_i2c_start,
	.advance = pi_i2c_advance,
	.make_safe = pi_i2c_make_safe,
};
