// SPDX-License-Identifier: MIT
/* The drivers of a Pi's controllers, on pi_blocks.h's models. A tick is a nanosecond. */
#include <stdio.h>

#include "engine/offlets/bus_time.h"
#include "nanovisor/controllers/pi_bus.h"
#include "pi_blocks.h"
#include "port.h"
#include "unit.h"

#define ADDRESS 0x48
#define TIMEOUT_NS 500000ULL
#define MOST_STEPS 1000000

static struct hyplet_config config;
static struct job job;
static struct pi_bus bus;
static __u8 out[HYPLET_BUS_BYTES];
static int wire_levels[2];

u64 port_now(struct engine *engine)
{
	return blocks.now_ns;
}

u64 port_spin(struct engine *engine, u64 due)
{
	if (due > blocks.now_ns)
		pi_blocks_pass(due - blocks.now_ns);
	return blocks.now_ns;
}

static int get_wire(void *chip, unsigned int offset)
{
	blocks.accesses++;
	return wire_levels[offset];
}

static void set_select(void *chip, unsigned int offset, int level)
{
	pi_blocks_select(level);
}

static void set_up(enum hyplet_protocol protocol, u32 clock_ns)
{
	bool is_spi = protocol == HYPLET_SPI;

	config.bus = (struct hyplet_bus){
		.controller = "any", .protocol = protocol, .clock_ns = clock_ns, .address = ADDRESS
	};
	pi_blocks_reset(PI_FRAME_CLOCKS * bus_controller_clock_ns(&config.bus));
	bus = (struct pi_bus){
		.registers = is_spi ? blocks.spi_registers : blocks.bsc_registers,
		.stretch_clocks = is_spi ? 0 : TIMEOUT_NS / clock_ns,
		.slowest_frame = blocks.frame_ns,
		.least_patience = 20000,
		.sda = { .get = get_wire, .offset = 0 },
		.scl = { .get = get_wire, .offset = 1 },
	};
	job.io.outputs[HYPLET_SPI_SELECT].set = set_select;
	job.transfer = (struct transfer){
		.config = &config.bus,
		.driver = is_spi ? &spi_on_pi : &i2c_on_pi,
		.controller = &bus,
		.half_clock = bus_half_clock_ns(&config.bus),
		.low_clock = bus_low_clock_ns(&config.bus),
		.timeout = is_spi ? 0 : TIMEOUT_NS,
	};
	wire_levels[0] = wire_levels[1] = 1;
	for (unsigned int i = 0; i < HYPLET_BUS_BYTES; i++)
		out[i] = (__u8)(i + 1);
}

static void start(unsigned int out_count, unsigned int in_count)
{
	config.bus.send.length = out_count;
	config.bus.receive = in_count;
	job.transfer.message = (struct bus_message){ out, out_count, in_count };
	job.transfer.driver->start(&job);
}

/* One step, which comes up to @most_delay_ns late. Returns whether it was the last. */
static bool step(u64 most_delay_ns)
{
	bool is_over;

	port_spin(NULL, job.transfer.next_at);
	pi_blocks_pass(pick(0, most_delay_ns + 1));
	blocks.accesses = 0;
	is_over = job.transfer.driver->advance(&job, 0);
	assert_in_range(blocks.accesses, 1, BUS_STEP_ACCESSES);
	return is_over;
}

static enum hyplet_reading move(unsigned int out_count, unsigned int in_count, u64 most_delay_ns)
{
	start(out_count, in_count);
	for (unsigned int steps = 0; !step(most_delay_ns); steps++)
		assert_true(steps < MOST_STEPS);
	return job.transfer.result;
}

/* Adds to @text a @word, and then @count bytes that begin at @first and rise by @rise. */
static void add(char *text, const char *word, unsigned int count, unsigned int first,
		unsigned int rise)
{
	size_t length = strlen(text);

	length += snprintf(text + length, sizeof(blocks.wire) - length, "%s", word);
	for (unsigned int i = 0; i < count; i++)
		length += snprintf(text + length, sizeof(blocks.wire) - length, " %02x",
				   first + i * rise);
}

static void check_answers(unsigned int count, unsigned int first)
{
	for (unsigned int i = 0; i < count; i++)
		assert_int_equal(job.transfer.in[i], first + i);
}

/* Half of the rounds have the core to themselves, and must keep to admission's time. */
static u64 pick_delay_ns(void)
{
	return pick(0, 2) ? pick_scale(1, 100 * blocks.frame_ns) : 0;
}

static void an_i2c_read_follows_a_repeated_start_however_late_the_steps_are(void **unused)
{
	for (unsigned int round = 0; round < rounds(2000); round++) {
		unsigned int sent = pick_scale(1, 66) - 1, read = pick_scale(1, 66) - 1;
		char wanted[sizeof(blocks.wire)] = "";
		u64 delay_ns;

		if (!sent && !read)
			continue;
		set_up(HYPLET_I2C, pick_scale(1000, 20000));
		delay_ns = pick_delay_ns();
		assert_int_equal(move(sent, read, delay_ns), HYPLET_READING_OK);
		if (sent)
			add(wanted, "S 90", sent, 1, 1);
		if (read)
			add(wanted, sent ? " Sr 91" : "S 91", read, FIRST_ANSWER, 1);
		add(wanted, " P", 0, 0, 0);
		assert_string_equal(blocks.wire, wanted);
		check_answers(read, FIRST_ANSWER);
		if (!delay_ns)
			assert_in_range(blocks.now_ns, 0, bus_cycle_time(&config).whole_ns);
	}
}

static void spi_moves_every_byte_within_its_select_in_each_mode(void **unused)
{
	for (unsigned int round = 0; round < rounds(2000); round++) {
		unsigned int all = pick_scale(1, 65), sent = pick(0, all + 1);
		char wanted[sizeof(blocks.wire)] = "";
		u64 delay_ns;

		set_up(HYPLET_SPI, pick_scale(HYPLET_SPI_FASTEST_CLOCK_NS, 20000));
		config.bus.mode = round % 4;
		delay_ns = pick_delay_ns();
		assert_int_equal(move(sent, all - sent, delay_ns), HYPLET_READING_OK);
		add(wanted, "[", sent, 1, 1);
		add(wanted, "", all - sent, 0, 0);
		add(wanted, " ]", 0, 0, 0);
		assert_string_equal(blocks.wire, wanted);
		check_answers(all, FIRST_ANSWER);
		/* CPHA is bit 2 and CPOL bit 3. The clock is at rest before the select. */
		assert_int_equal(blocks.spi_control_at_select >> 2, config.bus.mode);
		if (!delay_ns)
			assert_in_range(blocks.now_ns, 0, bus_cycle_time(&config).whole_ns);
	}
}

/* Whatever came before, the next message is whole. */
static void check_i2c_recovers(void)
{
	char wanted[sizeof(blocks.wire)] = "";

	blocks.refuses_frame = blocks.stretches_frame = 0;
	assert_int_equal(move(2, 3, 0), HYPLET_READING_OK);
	add(wanted, "S 90 01 02 Sr 91", 3, job.transfer.in[0], 1);
	add(wanted, " P", 0, 0, 0);
	assert_string_equal(blocks.wire + strlen(blocks.wire) - strlen(wanted), wanted);
}

static void a_nack_of_any_frame_is_no_ack(void **unused)
{
	for (unsigned int round = 0; round < rounds(500); round++) {
		unsigned int sent = pick(1, 30), read = pick(0, 30);

		set_up(HYPLET_I2C, 2500);
		blocks.refuses_frame = pick(1, sent + (read ? 3 : 2));
		assert_int_equal(move(sent, read, pick_delay_ns()), HYPLET_READING_NO_ACK);
		check_i2c_recovers();
	}
}

static void a_stretch_is_waited_for_until_the_timeout(void **unused)
{
	for (unsigned int frame = 1; frame <= 7; frame++) {
		set_up(HYPLET_I2C, 2500);
		blocks.stretches_frame = frame;
		blocks.stretch_ns = TIMEOUT_NS - 1;
		assert_int_equal(move(2, 3, 0), HYPLET_READING_OK);
		check_answers(3, FIRST_ANSWER);

		set_up(HYPLET_I2C, 2500);
		blocks.stretches_frame = frame;
		blocks.stretch_ns = 2 * TIMEOUT_NS;
		assert_int_equal(move(2, 3, 0), HYPLET_READING_TIMEOUT);
		check_i2c_recovers();
	}
}

static void the_counter_bounds_a_stretch_that_the_block_does_not(void **unused)
{
	set_up(HYPLET_I2C, 2500);
	bus.stretch_clocks = 0;
	blocks.stretches_frame = 2;
	blocks.stretch_ns = 10 * TIMEOUT_NS;
	assert_int_equal(move(2, 3, 0), HYPLET_READING_TIMEOUT);
	assert_in_range(blocks.now_ns, TIMEOUT_NS, 2 * TIMEOUT_NS);
	assert_int_equal(move(2, 3, 0), HYPLET_READING_BUS_STUCK);
	pi_blocks_pass(blocks.stretch_ns);
	check_i2c_recovers();
}

static void a_wire_that_is_or_goes_low_is_bus_stuck(void **unused)
{
	for (unsigned int wire = 0; wire < 2; wire++) {
		set_up(HYPLET_I2C, 2500);
		wire_levels[wire] = 0;
		assert_int_equal(move(2, 3, 0), HYPLET_READING_BUS_STUCK);
		assert_string_equal(blocks.wire, "");

		wire_levels[wire] = 1;
		start(2, 3);
		while (!step(0))
			wire_levels[wire] = !*blocks.wire;
		assert_int_equal(job.transfer.result, HYPLET_READING_BUS_STUCK);
	}
}

static void a_dead_block_times_out(void **unused)
{
	set_up(HYPLET_I2C, 2500);
	blocks.is_dead = true;
	assert_int_equal(move(2, 3, 0), HYPLET_READING_TIMEOUT);

	set_up(HYPLET_SPI, 1000);
	blocks.is_dead = true;
	assert_int_equal(move(2, 3, 0), HYPLET_READING_TIMEOUT);
	assert_string_equal(blocks.wire, "[ ]");
}

/* Returns false if the message ended within @steps. */
static bool cut_short(unsigned int steps)
{
	start(20, 20);
	while (steps--)
		if (step(blocks.frame_ns / 4))
			return false;
	job.transfer.driver->make_safe(&job);
	return true;
}

static void a_message_can_be_given_up_at_any_step(void **unused)
{
	unsigned int steps = 0;

	for (set_up(HYPLET_I2C, 2500); cut_short(steps++); set_up(HYPLET_I2C, 2500)) {
		pi_blocks_pass(3 * blocks.frame_ns);
		assert_false(pi_i2c_is_active(bus.registers));
		check_i2c_recovers();
	}
	assert_true(steps > 40);

	steps = 0;
	for (set_up(HYPLET_SPI, 1000); cut_short(steps++); set_up(HYPLET_SPI, 1000)) {
		*blocks.wire = '\0';
		pi_blocks_pass(3 * blocks.frame_ns);
		assert_int_equal(move(2, 0, 0), HYPLET_READING_OK);
		assert_string_equal(blocks.wire, "[ 01 02 ]");
	}
	assert_true(steps > 40);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_i2c_read_follows_a_repeated_start_however_late_the_steps_are),
		cmocka_unit_test(spi_moves_every_byte_within_its_select_in_each_mode),
		cmocka_unit_test(a_nack_of_any_frame_is_no_ack),
		cmocka_unit_test(a_stretch_is_waited_for_until_the_timeout),
		cmocka_unit_test(the_counter_bounds_a_stretch_that_the_block_does_not),
		cmocka_unit_test(a_wire_that_is_or_goes_low_is_bus_stuck),
		cmocka_unit_test(a_dead_block_times_out),
		cmocka_unit_test(a_message_can_be_given_up_at_any_step),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
