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

static u32 next_byte(const struct transfer *transfer)
{
	const struct bus_message *message = &transfer->message;

	return likely(transfer->byte < message->out_count) ? message->out[transfer->byte] : 0;
}

/* A frame's outgoing bits say where the data line changes. It is at @level before the first. */
static u32 frame_of_changes(u32 byte, u32 level)
{
	return FRAME_WORD(byte ^ (level << 7 | byte >> 1), 8);
}

/* These stand in for a data line that the device lacks, so that no bit has to ask. */
static void set_nothing(void *chip, unsigned int offset, int level)
{
}

static int get_nothing(void *chip, unsigned int offset)
{
	return 0;
}

static noinline void find_lines(struct job *job)
{
	static const struct offlet_pin no_pin = { .get = get_nothing, .set = set_nothing };
	const struct offlet_io *io = &job->io;
	const struct offlet_pin *mosi = &no_pin;
	struct bit_lines *lines = &job->transfer.lines;
	bool shifts_high = rests_high(&job->transfer) != samples_late(&job->transfer);

	if (io->output_count > HYPLET_SPI_MOSI)
		mosi = &io->outputs[HYPLET_SPI_MOSI];
	lines->data[0] = pin_write_for(mosi, false);
	lines->data[1] = pin_write_for(mosi, true);
	lines->shift_clock = pin_write_for(&io->outputs[HYPLET_SPI_SCK], shifts_high);
	lines->sample_clock = pin_write_for(&io->outputs[HYPLET_SPI_SCK], !shifts_high);
	lines->data_in = io->input_count ? io->inputs[HYPLET_SPI_MISO] : no_pin;
}

static void spi_start(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	if (unlikely(!transfer->lines.data_in.get))
		find_lines(job);
	/* Another member may have another mode, or have only just let go of the same select. */
	transfer->stage = transfer->config->first_sharer ? REST_CLOCK : SELECT;
	transfer->byte = 0;
	/* The data line may be at either level, so the first bit always counts as a change. */
	transfer->level = !(next_byte(transfer) >> 7);
	transfer->bits = frame_of_changes(next_byte(transfer), transfer->level);
}

/* Returns whether that was the last byte. */
static bool store_byte(struct transfer *transfer, u32 bits)
{
	transfer->in[transfer->byte++] = (__u8)bits_from_levels(&transfer->lines.data_in, bits);
	return transfer->byte == transfer->message.out_count + transfer->message.in_count;
}

/*
 * The stages SHIFT and SAMPLE. Returns whether the stage after them is due. The benchmark counts
 * this loop, which is a function of its own so that all its variables get registers.
 */
static noinline bool clock_bits(struct engine *engine, struct transfer *transfer, u64 until)
{
	const struct bit_lines *lines = &transfer->lines;
	const u64 half_clock = transfer->half_clock;
	u32 bits = transfer->bits, level = transfer->level;
	bool must_shift = transfer->stage == SHIFT;

	for (;; must_shift = true) {
		u64 next_at;

		if (likely(must_shift)) {
			write_pin(&lines->shift_clock);
			if (OUTGOING_BIT(bits)) {
				level ^= 1;
				write_pin(&lines->data[level]);
			}
			if (!await_edge(engine, transfer, port_now(engine) + half_clock, until)) {
				transfer->stage = SAMPLE;
				break;
			}
		}
		write_pin(&lines->sample_clock);
		next_at = port_now(engine) + half_clock;
		/* The device keeps its bit until the next edge, so the read is part of the wait. */
		bits = bits * 2 + read_level(&lines->data_in);
		if (unlikely(FRAME_IS_WHOLE(bits, 8))) {
			if (store_byte(transfer, bits)) {
				transfer->stage = samples_late(transfer) ? DESELECT : RETURN_CLOCK;
				return await_edge(engine, transfer, next_at, until);
			}
			bits = frame_of_changes(next_byte(transfer), level);
		}
		if (!await_edge(engine, transfer, next_at, until)) {
			transfer->stage = SHIFT;
			break;
		}
	}
	transfer->bits = bits;
	transfer->level = level;
	return false;
}

/* Returns whether the stage @next is due. */
static bool pause_before(struct job *job, enum stage next, u64 ticks, u64 until)
{
	job->transfer.stage = next;
	return await_edge(job->engine, &job->transfer, port_now(job->engine) + ticks, until);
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
			is_due = clock_bits(job->engine, transfer, until);
		}
	}
	return false;
}

const struct bus_driver spi_on_lines = { .start = spi_start, .advance = spi_advance };
