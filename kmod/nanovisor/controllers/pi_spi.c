// SPDX-License-Identifier: GPL-2.0-only
/* SPI through a Pi's SPI0. The select is the task's own output, so it can be any line. */
#include "pi_bus.h"

#include "engine/bus/edges.h"
#include "engine/offlets/bus_time.h"

#define SPI_CONTROL 0x00 /* CS in Broadcom's manual. It has the status too. */
#define SPI_FIFO 0x04
#define SPI_DIVIDER 0x08

#define CONTROL_NO_OWN_SELECT 3U
#define CONTROL_MODE_SHIFT 2 /* CPHA, and then CPOL, as in the number of a mode */
#define CONTROL_CLEAR_FIFOS (3U << 4)
#define CONTROL_ACTIVE (1U << 7)
#define CONTROL_DONE (1U << 16)
#define CONTROL_HAS_BYTE (1U << 17)

/* Neither FIFO can fill up with so few bytes under way, so a write needs no look at the status. */
#define MOST_BYTES_UNDER_WAY 16

enum stage { REST_CLOCK, SELECT, MOVE_BYTES, AWAIT_LAST_EDGE, DESELECT };

static u32 control_of(const struct transfer *transfer)
{
	return CONTROL_NO_OWN_SELECT | transfer->config->mode << CONTROL_MODE_SHIFT;
}

/* The manual has DONE as read-only, but the next transfer may fail unless it is written. */
static void come_to_rest(void __iomem *registers, u32 control)
{
	writel(control | CONTROL_CLEAR_FIFOS | CONTROL_DONE, registers + SPI_CONTROL);
}

void pi_spi_reset(void __iomem *registers)
{
	come_to_rest(registers, CONTROL_NO_OWN_SELECT);
}

/* The clock stays where the mode has it. */
static void pi_spi_make_safe(struct job *job)
{
	const struct pi_bus *bus = job->transfer.controller;

	come_to_rest(bus->registers, control_of(&job->transfer));
}

static void pi_spi_start(struct job *job)
{
	struct transfer *transfer = &job->transfer;
	struct pi_bus *bus = transfer->controller;

	transfer->stage = REST_CLOCK;
	transfer->result = HYPLET_READING_OK;
	bus->sent = 0;
	bus->received = 0;
}

/* Each step returns how long to wait before the next. */
static u64 go_on_after(struct job *job, enum stage next, u64 ticks)
{
	job->transfer.stage = next;
	job->transfer.since = port_now(job->engine);
	return ticks;
}

/* The status, which was read after the time @now, has nothing new. */
static u64 wait_or_give_up(struct job *job, u64 now)
{
	struct transfer *transfer = &job->transfer;

	if (now - transfer->since <= pi_bus_patience(transfer))
		return transfer->half_clock;
	transfer->result = HYPLET_READING_TIMEOUT;
	return go_on_after(job, DESELECT, 0);
}

static bool can_send(const struct transfer *transfer)
{
	const struct pi_bus *bus = transfer->controller;

	return bus->sent < transfer->message.out_count + transfer->message.in_count &&
	       bus->sent - bus->received < MOST_BYTES_UNDER_WAY;
}

static u64 send_bytes(struct job *job)
{
	struct transfer *transfer = &job->transfer;
	const struct bus_message *message = &transfer->message;
	struct pi_bus *bus = transfer->controller;

	for (unsigned int i = 0; i < BUS_STEP_ACCESSES && can_send(transfer); i++, bus->sent++)
		writel(bus->sent < message->out_count ? message->out[bus->sent] : 0,
		       bus->registers + SPI_FIFO);
	return go_on_after(job, MOVE_BYTES, 0);
}

static u64 receive_byte(struct job *job)
{
	struct transfer *transfer = &job->transfer;
	struct pi_bus *bus = transfer->controller;
	u64 now = port_now(job->engine);

	if (!(readl(bus->registers + SPI_CONTROL) & CONTROL_HAS_BYTE))
		return wait_or_give_up(job, now);
	transfer->in[bus->received++] = (__u8)readl(bus->registers + SPI_FIFO);
	if (bus->received < transfer->message.out_count + transfer->message.in_count)
		return go_on_after(job, MOVE_BYTES, 0);
	return go_on_after(job, AWAIT_LAST_EDGE, 0);
}

static u64 take_step(struct job *job)
{
	struct transfer *transfer = &job->transfer;
	const struct pi_bus *bus = transfer->controller;
	u64 now;

	switch (transfer->stage) {
	case REST_CLOCK:
		/* Another member of the bus may have left another mode and another clock. */
		writel(bus->divider, bus->registers + SPI_DIVIDER);
		pi_spi_make_safe(job);
		return go_on_after(job, SELECT, transfer->half_clock);
	case SELECT:
		offlet_set(&job->io.outputs[HYPLET_SPI_SELECT], true);
		writel(control_of(transfer) | CONTROL_ACTIVE, bus->registers + SPI_CONTROL);
		return go_on_after(job, MOVE_BYTES, transfer->half_clock);
	case MOVE_BYTES:
		return can_send(transfer) ? send_bytes(job) : receive_byte(job);
	default:
		now = port_now(job->engine);
		if (readl(bus->registers + SPI_CONTROL) & CONTROL_DONE)
			return go_on_after(job, DESELECT, transfer->half_clock);
		return wait_or_give_up(job, now);
	}
}

static bool pi_spi_advance(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;

	while (transfer->stage != DESELECT) {
		u64 wait = take_step(job);

		if (!await_edge(job->engine, transfer, port_now(job->engine) + wait, until))
			return false;
	}
	offlet_set(&job->io.outputs[HYPLET_SPI_SELECT], false);
	pi_spi_make_safe(job);
	/* The select stays inactive for a period of the clock at least. */
	transfer->next_at = port_now(job->engine) + 2 * transfer->half_clock;
	return true;
}

const struct bus_driver spi_on_pi = {
	.start = pi_spi_start,
	.advance = pi_spi_advance,
	.make_safe = pi_spi_make_safe,
};
