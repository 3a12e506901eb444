/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How long a cycle's transfer takes. The task-file reader and admission both work from this. */
#ifndef ENGINE_OFFLETS_BUS_TIME_H
#define ENGINE_OFFLETS_BUS_TIME_H

#include "include/freestanding.h"
#include "uapi/abi.h"

/* The most accesses in one step: I2C lets its clock rise, sees that it has, and reads the data. */
#define BUS_STEP_ACCESSES 3

/* The engine's own work for one step, with a tick of the counter that its wait is rounded up by */
#define BUS_STEP_COST_NS 60

#define BUS_FIELD_COST_NS 50
#define BUS_REGISTER_COST_NS 100

/* A controller rounds its clock's period up, by two periods of a 250 MHz core clock at most. */
#define BUS_DIVIDER_STEP_NS 8

struct bus_time {
	u64 whole_ns; /* with the core to itself, and a device that doesn't stretch the clock */
	u64 steps;
	u64 work_ns; /* the part of the whole that is no waiting */
};

/* A step reads a slow clock before and after its edge, and may wait for two ticks more. */
static inline u64 bus_step_cost_ns(const struct hyplet_config *config)
{
	const struct hyplet_clock_costs *clock = &config->clock_costs;

	return BUS_STEP_COST_NS + 2ULL * clock->read_ns + 2ULL * clock->tick_ns;
}

static inline u64 bus_half_clock_ns(const struct hyplet_bus *bus)
{
	return (bus->clock_ns + 1) / 2;
}

/* I2C's Fast-mode wants its clock low for 1.3 us, which is 52% of a period at 400 kHz. */
static inline u64 bus_low_clock_ns(const struct hyplet_bus *bus)
{
	return (bus->clock_ns * 52ULL + 99) / 100;
}

/* I2C's data may change this long after the clock falls. SMBus asks for 300 ns. */
static inline u64 bus_data_hold_ns(const struct hyplet_bus *bus)
{
	return bus->clock_ns < 2000 ? 150 : 300;
}

static inline u64 bus_slowest_pin_ns(const struct hyplet_pin *pins, u32 count)
{
	u64 ns = 0;

	for (u32 i = 0; i < count; i++)
		if (pins[i].cost_ns > ns)
			ns = pins[i].cost_ns;
	return ns;
}

static inline u64 bus_read_ns(const struct hyplet_config *config)
{
	return bus_slowest_pin_ns(config->inputs, config->input_count);
}

/* An open-drain edge costs several reads. */
static inline u64 bus_write_ns(const struct hyplet_config *config)
{
	return bus_slowest_pin_ns(config->outputs, config->output_count);
}

/* By how much @ns outlasts the wait that it is part of */
static inline u64 bus_excess_ns(u64 ns, u64 wait_ns)
{
	return ns > wait_ns ? ns - wait_ns : 0;
}

/* What one access costs, on the slowest of the task's lines */
static inline u64 bus_access_ns(const struct hyplet_config *config)
{
	u64 ns = *config->bus.controller ? BUS_REGISTER_COST_NS : 0;

	if (bus_read_ns(config) > ns)
		ns = bus_read_ns(config);
	if (bus_write_ns(config) > ns)
		ns = bus_write_ns(config);
	return ns;
}

/* The accesses of the longest step */
static inline u64 bus_step_ns(const struct hyplet_config *config)
{
	if (config->bus.protocol == HYPLET_I2C && !*config->bus.controller)
		return bus_write_ns(config) + 2 * bus_read_ns(config);
	return BUS_STEP_ACCESSES * bus_access_ns(config);
}

/* How many bytes a cycle writes. It writes `safe_send` in place of `send` while it is held. */
static inline u64 bus_longest_write(const struct hyplet_bus *bus)
{
	return bus->send.length > bus->safe_send.length ? bus->send.length : bus->safe_send.length;
}

/* How often SPI's data line may have to be written, out of a message's @bits */
static inline u64 bus_spi_data_writes(const struct hyplet_config *config, u64 bits)
{
	const struct hyplet_bus *bus = &config->bus;
	u64 writes = 2; /* the first bit, and the zeros that follow the last */

	if (config->flags & HYPLET_TASK_HAS_HYPLET || config->circuit.reads)
		return bits;
	for (u32 bit = 1; bit < 8 * bus->send.length; bit++) {
		bool level = bus->send.bytes[bit / 8] & 0x80 >> bit % 8;
		bool before = bus->send.bytes[(bit - 1) / 8] & 0x80 >> (bit - 1) % 8;

		writes += level != before;
	}
	return writes;
}

static inline struct bus_time bus_spi_time(const struct hyplet_config *config, u64 bytes)
{
	u64 access_ns = bus_access_ns(config), bits = 8 * bytes;
	struct bus_time time = { .steps = 2 * bits + 2 };

	time.work_ns = time.steps * (bus_step_cost_ns(config) + access_ns) +
		       bus_spi_data_writes(config, bits) * access_ns;
	/* The select lasts half a period longer than the bits, and then rests for a period. */
	time.whole_ns = (2 * bits + 3) * bus_half_clock_ns(&config->bus);
	/* A member that shares its bus first brings the clock to rest, for a period. */
	if (config->bus.first_sharer)
		time.whole_ns += config->bus.clock_ns;
	/* A read comes at the start of a wait, and adds only what it outlasts that by. */
	time.whole_ns += bits * bus_excess_ns(bus_read_ns(config), bus_half_clock_ns(&config->bus));
	time.whole_ns += time.work_ns;
	if (config->input_count)
		time.work_ns += bits * access_ns;
	return time;
}

/* Each frame of a byte has nine clocks. The starts and the stop come to four more. */
static inline struct bus_time bus_i2c_time(const struct hyplet_config *config, u64 frames)
{
	const struct hyplet_bus *bus = &config->bus;
	u64 clocks = 9 * frames + 4;
	u64 read_ns = bus_read_ns(config), write_ns = bus_write_ns(config);
	u64 high_ns = bus_half_clock_ns(bus), low_ns = bus_low_clock_ns(bus);
	u64 set_data_ns =
		bus_data_hold_ns(bus) + write_ns + high_ns / 2 + 2 * bus_step_cost_ns(config);
	/* The clock's two edges, and the look that it has risen, come between the waits. */
	u64 between_ns = 2 * bus_step_cost_ns(config) + 2 * write_ns + read_ns;
	/* The data is set while the clock is low, and read while it is high. */
	u64 waits_ns = low_ns + bus_excess_ns(set_data_ns, low_ns) + high_ns +
		       bus_excess_ns(read_ns, high_ns);

	return (struct bus_time){
		.whole_ns = clocks * (between_ns + waits_ns),
		.steps = 2 * clocks,
		.work_ns = clocks * (between_ns + write_ns + read_ns),
	};
}

/* A cycle's bytes on the wire. On I2C, a write and a read each begin with the address. */
static inline u64 bus_cycle_frames(const struct hyplet_bus *bus)
{
	u64 frames = bus_longest_write(bus) + bus->receive;

	if (bus->protocol == HYPLET_I2C)
		frames += bus->send.length && bus->receive ? 2 : 1;
	return frames;
}

/* A controller's clock is low for as long as it is high, so on I2C the low half sets the period. */
static inline u64 bus_controller_clock_ns(const struct hyplet_bus *bus)
{
	return bus->protocol == HYPLET_I2C ? 2 * bus_low_clock_ns(bus) : bus->clock_ns;
}

/*
 * A controller takes nine clocks for a byte. Four more go on the select, or on the starts and the
 * stop. A byte takes one step to move, and on SPI a third of another, since three are sent at once.
 */
static inline struct bus_time bus_controller_time(const struct hyplet_config *config, u64 clock_ns)
{
	u64 frames = bus_cycle_frames(&config->bus);
	struct bus_time time = { .steps = frames + 6 };

	if (config->bus.protocol == HYPLET_SPI)
		time.steps = frames + (frames + 2) / 3 + 4;
	time.work_ns =
		time.steps * (bus_step_cost_ns(config) + BUS_STEP_ACCESSES * bus_access_ns(config));
	time.whole_ns = (9 * frames + 4) * clock_ns + time.work_ns;
	return time;
}

/* All zeros for a task that has no bus */
static inline struct bus_time bus_cycle_time(const struct hyplet_config *config)
{
	const struct hyplet_bus *bus = &config->bus;

	if (!bus->protocol)
		return (struct bus_time){};
	if (*bus->controller)
		return bus_controller_time(config,
					   bus_controller_clock_ns(bus) + BUS_DIVIDER_STEP_NS);
	if (bus->protocol == HYPLET_I2C)
		return bus_i2c_time(config, bus_cycle_frames(bus));
	return bus_spi_time(config, bus_cycle_frames(bus));
}

#endif
