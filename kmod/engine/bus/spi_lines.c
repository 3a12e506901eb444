// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * SPI on GPIO lines. In every mode a bit has two edges: one at which both sides put out their data,
 * and one at which both sample it. The modes differ in which of the two leaves the clock at rest.
 */
#include "edges.h"

enum stage { REST_CLOCK, SELECT, SHIFT, SAMPLE, RETURN_CLOCK, DESELECT };

static bool rests_high(const struct transfer *transfer)
{
	return transfer->config->mode & HYPLET_SPI_RESTS_HIGH;
}

static bool samples_late(const struct transfer *transfer)
{
	return transfer->config->mode & HYPLET_SPI_SAMPLES_LATE;
}

static u32 next_frame(const struct transfer *transfer)
{
	const struct bus_message *message = &transfer->message;

	return FRAME_WORD(transfer->byte < message->out_count ? message->out[transfer->byte] : 0,
			  8);
}

static void spi_start(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	/* Another member may have another mode, or have only just let go of the same select. */
	transfer->stage = transfer->config->first_sharer ? REST_CLOCK : SELECT;
	transfer->byte = 0;
	transfer->bits = next_frame(transfer);
	transfer->level = LEVEL_UNKNOWN;
}

/* Returns whether that was the last byte. */
static bool store_byte(struct transfer *transfer, u32 bits)
{
	transfer->in[transfer->byte++] = (__u8)bits;
	return transfer->byte == transfer->message.out_count + transfer->message.in_count;
}

/* The stages SHIFT and SAMPLE. Returns whether the stage after them is due. */
static bool clock_bits(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;
	const struct offlet_pin *sck = &job->io.outputs[HYPLET_SPI_SCK];
	const struct offlet_pin *mosi = &job->io.outputs[HYPLET_SPI_MOSI];
	const struct offlet_pin *miso = &job->io.inputs[HYPLET_SPI_MISO];
	int shift_level = (int)((rests_high(transfer) != samples_late(transfer)) ^ sck->active_low);
	u32 bits = transfer->bits;
	bool must_shift = transfer->stage == SHIFT;

	for (;; must_shift = true) {
		u64 next_at;

		if (must_shift) {
			sck->set(sck->chip, sck->offset, shift_level);
			if (OUTGOING_BIT(bits) != transfer->level) {
				transfer->level = OUTGOING_BIT(bits);
				if (job->io.output_count > HYPLET_SPI_MOSI)
					offlet_set(mosi, OUTGOING_BIT(bits));
			}
			if (!await_edge(job, port_now(job->engine) + transfer->half_clock, until)) {
				transfer->stage = SAMPLE;
				break;
			}
		}
		sck->set(sck->chip, sck->offset, shift_level ^ 1);
		next_at = port_now(job->engine) + transfer->half_clock;
		/* The device keeps its bit until the next edge, so the read is part of the wait. */
		bits <<= 1;
		if (job->io.input_count)
			bits |= offlet_get(miso);
		if (unlikely(FRAME_IS_WHOLE(bits, 8))) {
			if (store_byte(transfer, bits)) {
				transfer->stage = samples_late(transfer) ? DESELECT : RETURN_CLOCK;
				return await_edge(job, next_at, until);
			}
			bits = next_frame(transfer);
		}
		if (!await_edge(job, next_at, until)) {
			transfer->stage = SHIFT;
			break;
		}
	}
	transfer->bits = bits;
	return false;
}

/* Returns whether the stage @next is due. */
static bool pause_before(struct job *job, enum stage next, u64 ticks, u64 until)
{
	job->transfer.stage = next;
	return await_edge(job, port_now(job->engine) + ticks, until);
}

static bool spi_advance(struct job *job, u64 until)
{
	struct transfer *transfer = &job->transfer;
	const struct offlet_pin *select = &job->io.outputs[HYPLET_SPI_SELECT];
	const struct offlet_pin *sck = &job->io.outputs[HYPLET_SPI_SCK];
	bool is_due = true;

	while (is_due) {
		switch (transfer->stage) {
		case REST_CLOCK:
			offlet_set(sck, rests_high(transfer));
			is_due = pause_before(job, SELECT, 2 * transfer->half_clock, until);
			break;
		case SELECT:
			offlet_set(select, true);
			/* In the other modes the first shift is no edge, and needs no wait. */
			if (samples_late(transfer))
				is_due = pause_before(job, SHIFT, transfer->half_clock, until);
			else
				transfer->stage = SHIFT;
			break;
		case RETURN_CLOCK:
			offlet_set(sck, rests_high(transfer));
			is_due = pause_before(job, DESELECT, transfer->half_clock, until);
			break;
		case DESELECT:
			offlet_set(select, false);
			/* The select stays inactive for a period of the clock at least. */
			transfer->next_at = port_now(job->engine) + 2 * transfer->half_clock;
			transfer->result = HYPLET_READING_OK;
			return true;
		default:
			is_due = clock_bits(job, until);
		}
	}
	return false;
}

const struct bus_driver spi_on_lines = { .start = spi_start, .advance = spi_advance };
