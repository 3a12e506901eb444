// SPDX-License-Identifier: MIT
#include "pi_blocks.h"

#include <stdio.h>

#include "unit.h"

#define ACCESS_NS 50
#define FIFO_BYTES 16

enum spi_register { SPI_CS = 0, SPI_FIFO = 4 };
enum spi_bit { CS_CLEAR = 3 << 4, CS_TA = 1 << 7, CS_DONE = 1 << 16, CS_RXD = 1 << 17 };
enum spi_interrupts { CS_INTD = 1 << 9, CS_INTR = 1 << 10 };

enum bsc_register { BSC_C = 0, BSC_S = 4, BSC_DLEN = 8, BSC_A = 12, BSC_FIFO = 16, BSC_CLKT = 28 };
enum bsc_control { C_READ = 1, C_CLEAR = 3 << 4, C_ST = 1 << 7, C_INTERRUPTS = 7 << 8 };
enum bsc_status {
	S_TA = 1 << 0,
	S_DONE = 1 << 1,
	S_RXR = 1 << 3,
	S_TXD = 1 << 4,
	S_RXD = 1 << 5,
	S_TXE = 1 << 6,
	S_ERR = 1 << 8,
	S_CLKT = 1 << 9,
};

struct fifo {
	unsigned int count;
	__u8 bytes[FIFO_BYTES];
};

struct pi_blocks blocks;

/* One block is at work at a time. */
static struct state {
	bool is_in_frame;
	u64 frame_ends_ns;
	unsigned int frames, answers;

	u32 spi_control;
	struct fifo spi_out, spi_in;

	u32 control, flags, length, address, stretch_clocks;
	struct fifo fifo;
	bool must_start, is_active, is_reading, is_address, has_timed_out;
	unsigned int bytes_left;
} state;

static void push(struct fifo *fifo, u32 byte)
{
	assert_true(fifo->count < FIFO_BYTES);
	fifo->bytes[fifo->count++] = (__u8)byte;
}

static __u8 pop(struct fifo *fifo)
{
	__u8 byte = fifo->bytes[0];

	assert_true(fifo->count);
	memmove(fifo->bytes, fifo->bytes + 1, --fifo->count);
	return byte;
}

static void note(const char *word)
{
	size_t length = strlen(blocks.wire);

	snprintf(blocks.wire + length, sizeof(blocks.wire) - length, "%s%s", length ? " " : "",
		 word);
}

static void begin_frame(u32 byte)
{
	u64 limit_ns = state.stretch_clocks * blocks.frame_ns / 9;
	char word[3];

	snprintf(word, sizeof(word), "%02x", byte & 0xff);
	note(word);
	state.is_in_frame = true;
	state.frame_ends_ns += blocks.frame_ns;
	if (++state.frames != blocks.stretches_frame)
		return;
	state.has_timed_out = limit_ns && blocks.stretch_ns > limit_ns;
	state.frame_ends_ns += state.has_timed_out ? limit_ns : blocks.stretch_ns;
}

/* The direction and the length are taken now, so the registers are free for the next transfer. */
static void bsc_start(void)
{
	note(state.is_active ? "Sr" : "S");
	state.must_start = false;
	state.is_active = state.is_address = true;
	state.is_reading = state.control & C_READ;
	state.bytes_left = state.length;
	begin_frame(state.address << 1 | state.is_reading);
}

static void bsc_stop(u32 flags)
{
	note("P");
	state.is_active = false;
	state.flags |= S_DONE | flags;
}

static void bsc_end_frame(void)
{
	if (state.has_timed_out)
		bsc_stop(S_CLKT);
	else if (state.frames == blocks.refuses_frame)
		bsc_stop(S_ERR);
	else if (state.is_reading && !state.is_address)
		push(&state.fifo, FIRST_ANSWER + state.answers++);
	state.is_address = state.has_timed_out = false;
}

static void bsc_go_on(void)
{
	if (state.is_active && state.bytes_left) {
		if (state.fifo.count == (state.is_reading ? FIFO_BYTES : 0))
			return;
		state.bytes_left--;
		begin_frame(state.is_reading ? FIRST_ANSWER + state.answers : pop(&state.fifo));
	} else if (state.must_start) {
		bsc_start();
	} else if (state.is_active) {
		bsc_stop(0);
	}
}

void pi_blocks_pass(u64 ns)
{
	blocks.now_ns += ns;
	while (!blocks.is_dead && state.frame_ends_ns <= blocks.now_ns) {
		if (state.is_in_frame && state.is_active)
			bsc_end_frame();
		else if (state.is_in_frame)
			push(&state.spi_in, FIRST_ANSWER + state.answers++);
		state.is_in_frame = false;
		if (state.spi_out.count)
			begin_frame(pop(&state.spi_out));
		else
			bsc_go_on();
		if (!state.is_in_frame)
			break;
	}
	if (!state.is_in_frame)
		state.frame_ends_ns = blocks.now_ns;
}

void pi_blocks_reset(u64 frame_ns)
{
	blocks = (struct pi_blocks){ .frame_ns = frame_ns };
	state = (struct state){};
}

void pi_blocks_select(bool is_active)
{
	blocks.accesses++;
	note(is_active ? "[" : "]");
	if (is_active)
		blocks.spi_control_at_select = state.spi_control;
}

static u32 read_spi(size_t offset)
{
	bool is_done = !blocks.is_dead && !state.is_in_frame && !state.spi_out.count;

	if (offset == SPI_FIFO)
		return pop(&state.spi_in);
	return state.spi_control | (is_done ? CS_DONE : 0) | (state.spi_in.count ? CS_RXD : 0);
}

static void write_spi(size_t offset, u32 value)
{
	if (offset == SPI_FIFO) {
		assert_true(state.spi_control & CS_TA);
		push(&state.spi_out, value);
	} else if (offset == SPI_CS) {
		assert_false(value & (CS_INTD | CS_INTR));
		state.spi_control = value & ~(CS_CLEAR | CS_DONE);
		if (!(value & CS_TA))
			state.is_in_frame = false;
		if (value & CS_CLEAR)
			state.spi_in.count = state.spi_out.count = 0;
	}
}

static u32 read_bsc(size_t offset)
{
	u32 status = state.flags | (state.fifo.count ? S_RXD : S_TXE);

	if (offset == BSC_FIFO)
		return pop(&state.fifo);
	if (state.is_active)
		status |= S_TA;
	if (state.fifo.count < FIFO_BYTES)
		status |= S_TXD;
	if (state.is_active && state.control & C_READ && state.fifo.count >= FIFO_BYTES * 3 / 4)
		status |= S_RXR;
	return status;
}

static void write_bsc_control(u32 value)
{
	assert_false(value & C_INTERRUPTS);
	state.control = value;
	if (value & C_ST)
		state.must_start = true;
	if (!(value & C_CLEAR))
		return;
	/* The frame that is under way goes on, and what it reads lands in the FIFO. */
	state.fifo.count = 0;
	state.bytes_left = 0;
}

static void write_bsc(size_t offset, u32 value)
{
	if (offset == BSC_C)
		write_bsc_control(value);
	else if (offset == BSC_S)
		state.flags &= ~value;
	else if (offset == BSC_DLEN)
		state.length = value;
	else if (offset == BSC_A)
		state.address = value;
	else if (offset == BSC_FIFO)
		push(&state.fifo, value);
	else if (offset == BSC_CLKT)
		state.stretch_clocks = value;
}

u32 readl(const void *address)
{
	const char *at = address;

	blocks.accesses++;
	pi_blocks_pass(ACCESS_NS);
	if (at < blocks.bsc_registers)
		return read_spi(at - blocks.spi_registers);
	return read_bsc(at - blocks.bsc_registers);
}

void writel(u32 value, void *address)
{
	const char *at = address;

	blocks.accesses++;
	pi_blocks_pass(ACCESS_NS);
	if (at < blocks.bsc_registers)
		write_spi(at - blocks.spi_registers, value);
	else
		write_bsc(at - blocks.bsc_registers, value);
}
