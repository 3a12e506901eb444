// SPDX-License-Identifier: GPL-2.0-only
/*
 * An I2C bus with two MPU6050s, at 0x68 and 0x69. This is their side of the protocol.
 *
 * The parameters make the one at 0x68 misbehave. A change counts from the next start condition,
 * because no host could tell a device that vanished in mid-byte from one that sent ones. Only the
 * end of a stretch or of a hold takes effect at once.
 */
#include <linux/module.h>

#include "rig_devices.h"

#define FIRST_ADDRESS 0x68
#define FOR_EVER (-1)
#define ACK_CLOCK 9

enum role { IGNORING, TAKING_ADDRESS, TAKING_DATA, GIVING_DATA };

static bool imu_absent;
static bool was_unplugged;
static unsigned int imu_nack; /* it refuses this byte of a transfer; its address is the first */
module_param(imu_nack, uint, 0600);
static int imu_stretch_ns; /* it holds SCL low after each acknowledgement */
module_param(imu_stretch_ns, int, 0600);
static int
	imu_hold_clocks; /* it holds SDA low between transfers, as if a read had been cut short */
module_param(imu_hold_clocks, int, 0600);

static struct mpu6050 imus[2];

static struct {
	bool host_pulls_scl, host_pulls_sda, device_pulls_sda;
	bool scl; /* as the devices last saw it */
	bool is_stretched;
	bool in_transfer; /* from a start to a stop */

	enum role role;
	struct mpu6050 *imu; /* the one that is addressed */
	unsigned int clocks; /* rises within this byte */
	unsigned int bytes_taken; /* since the transfer's first start */
	u8 byte;
	bool is_first; /* no data has passed since the address */
	bool is_read;
	bool is_acknowledged;

	/* The parameters, as they were at the start */
	bool absent, stretches;
	unsigned int nack;

	struct clock_record clock;
	u64 frames, aborted, restarts, nacks, stretched, idle_clocks;
} bus;

static int set_absent(const char *text, const struct kernel_param *param)
{
	int err = param_set_bool(text, param);

	if (imu_absent)
		WRITE_ONCE(was_unplugged, true);
	return err;
}
module_param_call(imu_absent, set_absent, param_get_bool, &imu_absent, 0600);

static bool is_sda_held(void)
{
	return !bus.in_transfer && READ_ONCE(imu_hold_clocks);
}

bool rig_i2c_sda(void)
{
	return !bus.host_pulls_sda && !bus.device_pulls_sda && !is_sda_held();
}

static bool is_still_stretched(void)
{
	int ns;

	if (!bus.is_stretched)
		return false;
	ns = READ_ONCE(imu_stretch_ns);
	return ns == FOR_EVER || rig_ticks() - bus.clock.fell < rig_ns_to_ticks(ns);
}

static struct mpu6050 *imu_at(unsigned int address)
{
	if (address == FIRST_ADDRESS && !bus.absent)
		return &imus[0];
	if (address == FIRST_ADDRESS + 1)
		return &imus[1];
	return NULL;
}

/* Returns whether it is acknowledged. */
static bool take_byte(void)
{
	if (bus.role == TAKING_ADDRESS) {
		bus.imu = imu_at(bus.byte >> 1);
		bus.is_read = bus.byte & 1;
		bus.is_first = true;
	}
	bus.bytes_taken++;
	if (!bus.imu || (bus.imu == &imus[0] && bus.bytes_taken == bus.nack)) {
		bus.nacks++;
		return false;
	}
	if (bus.role == TAKING_DATA) {
		mpu6050_write(bus.imu, bus.byte, bus.is_first);
		bus.is_first = false;
	}
	return true;
}

static void begin_next_byte(void)
{
	bus.clocks = 0;
	bus.device_pulls_sda = false;
	if (!bus.is_acknowledged) {
		bus.role = IGNORING;
		return;
	}
	if (bus.stretches && bus.imu == &imus[0]) {
		bus.is_stretched = true;
		bus.stretched++;
	}
	if (!bus.is_read) {
		bus.role = TAKING_DATA;
		return;
	}
	bus.role = GIVING_DATA;
	bus.byte = mpu6050_read(bus.imu, bus.is_first);
	bus.is_first = false;
	bus.device_pulls_sda = !(bus.byte & 0x80);
}

static void clock_rises(void)
{
	bool sda = !bus.host_pulls_sda && !bus.device_pulls_sda;

	bus.scl = true;
	bus.is_stretched = false;
	clock_record_rise(&bus.clock, rig_ticks());
	if (bus.role == IGNORING)
		return;
	bus.clocks++;
	if (bus.clocks < ACK_CLOCK)
		bus.byte = bus.byte << 1 | sda;
	else if (bus.role == GIVING_DATA)
		bus.is_acknowledged = !sda;
}

static void clock_falls_while_idle(void)
{
	int left = READ_ONCE(imu_hold_clocks);

	bus.idle_clocks++;
	if (left > 0)
		WRITE_ONCE(imu_hold_clocks, left - 1);
}

static void clock_falls(void)
{
	bus.scl = false;
	clock_record_fall(&bus.clock, rig_ticks());
	if (bus.role == IGNORING) {
		if (!bus.in_transfer)
			clock_falls_while_idle();
	} else if (bus.clocks == ACK_CLOCK) {
		begin_next_byte();
	} else if (bus.role == GIVING_DATA) {
		bus.device_pulls_sda = bus.clocks < 8 && !(bus.byte & 0x80);
	} else if (bus.clocks == 8) {
		bus.is_acknowledged = take_byte();
		bus.device_pulls_sda = bus.is_acknowledged;
	}
}

bool rig_i2c_peek_scl(void)
{
	return !bus.host_pulls_scl && !is_still_stretched();
}

/* Nothing runs when a stretch ends, so the devices see that rise at the host's next access. */
bool rig_i2c_read_scl(void)
{
	if (!bus.scl && rig_i2c_peek_scl())
		clock_rises();
	return bus.scl;
}

void rig_i2c_host_pulls_scl(bool pulls)
{
	if (pulls && rig_i2c_read_scl())
		clock_falls();
	bus.host_pulls_scl = pulls;
	if (!pulls)
		rig_i2c_read_scl();
}

/* A start or a stop has one rise of the clock before it. Any more were part of a byte. */
static bool is_in_mid_byte(void)
{
	return bus.role == GIVING_DATA || (bus.role != IGNORING && bus.clocks > 1);
}

static void start_condition(void)
{
	if (is_in_mid_byte())
		bus.aborted++;
	if (bus.in_transfer)
		bus.restarts++;
	if (!bus.in_transfer || is_in_mid_byte()) {
		bus.bytes_taken = 0;
		bus.absent = READ_ONCE(imu_absent);
		bus.nack = READ_ONCE(imu_nack);
		if (!bus.absent && READ_ONCE(was_unplugged)) {
			WRITE_ONCE(was_unplugged, false);
			mpu6050_power_on(&imus[0]);
		}
	}
	bus.stretches = READ_ONCE(imu_stretch_ns);
	bus.in_transfer = true;
	bus.role = TAKING_ADDRESS;
	bus.clocks = 0;
}

static void stop_condition(void)
{
	if (is_in_mid_byte())
		bus.aborted++;
	else if (bus.in_transfer)
		bus.frames++;
	bus.in_transfer = false;
	bus.role = IGNORING;
}

void rig_i2c_host_pulls_sda(bool pulls)
{
	bool is_condition = rig_i2c_read_scl() && pulls != bus.host_pulls_sda &&
			    !bus.device_pulls_sda && !is_sda_held();

	bus.host_pulls_sda = pulls;
	if (!is_condition)
		return;
	if (pulls)
		start_condition();
	else
		stop_condition();
}

void rig_i2c_reset(void)
{
	memset(&bus, 0, sizeof(bus));
	bus.scl = true;
	clock_record_reset(&bus.clock);
	memset(imus, 0, sizeof(imus));
	mpu6050_power_on(&imus[0]);
	mpu6050_power_on(&imus[1]);
	imu_absent = false;
	was_unplugged = false;
	imu_nack = 0;
	imu_stretch_ns = 0;
	imu_hold_clocks = 0;
}

void rig_i2c_show(struct seq_file *file)
{
	seq_printf(file, ", \"i2c\": {\"frames\": %llu, \"aborted\": %llu, \"restarts\": %llu",
		   bus.frames, bus.aborted, bus.restarts);
	seq_printf(file, ", \"nacks\": %llu, \"stretched\": %llu, \"idle_clocks\": %llu", bus.nacks,
		   bus.stretched, bus.idle_clocks);
	seq_printf(file, ", \"in_transfer\": %s", bus.in_transfer ? "true" : "false");
	show_clock_record(file, &bus.clock);
	seq_puts(file, "}, \"imu\": ");
	mpu6050_show(file, &imus[0]);
	seq_puts(file, ", \"other_imu\": ");
	mpu6050_show(file, &imus[1]);
}
