/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The devices on the rig's second chip. A held core runs them, inside its calls of the GPIO driver,
 * so they take no lock and call nothing of Linux. A bus has one host at a time, and only that host
 * changes a device's state. Linux only sets the knobs, and resets a device that nobody is using.
 *
 * Times are in ticks of the counter, unless their names say otherwise.
 */
#ifndef RIG_DEVICES_H
#define RIG_DEVICES_H

#include <linux/minmax.h>
#include <linux/seq_file.h>
#include <linux/types.h>

#include "../rig_cpu.h"

u64 rig_ticks_to_ns(u64 ticks);
u64 rig_ns_to_ticks(u64 ns);

/* The fastest that a device has seen its clock go. U64_MAX stands for "not seen yet". */
struct clock_record {
	u64 rose, fell;
	u64 shortest_high, shortest_low, shortest_period;
};

static inline void clock_record_reset(struct clock_record *clock)
{
	*clock = (struct clock_record){ 0, 0, U64_MAX, U64_MAX, U64_MAX };
}

static inline void clock_record_rise(struct clock_record *clock, u64 now)
{
	clock->shortest_low = min(clock->shortest_low, now - clock->fell);
	clock->shortest_period = min(clock->shortest_period, now - clock->rose);
	clock->rose = now;
}

static inline void clock_record_fall(struct clock_record *clock, u64 now)
{
	clock->shortest_high = min(clock->shortest_high, now - clock->rose);
	clock->fell = now;
}

/* These print members of a JSON object, each with a comma before it. */
void show_shortest(struct seq_file *file, const char *key, u64 ticks);
void show_clock_record(struct seq_file *file, const struct clock_record *clock);

/* rig_spi.c: the MCP3208 and the MCP4921. A host calls these only for a change of level. */
void rig_spi_clock(bool level, bool mosi);
void rig_spi_select_adc(bool level);
void rig_spi_select_dac(bool level);
bool rig_spi_miso(void);
void rig_spi_reset(void);
void rig_spi_show(struct seq_file *file);

/* rig_i2c.c: the bus, and its devices' side of the protocol */
void rig_i2c_host_pulls_scl(bool pulls);
void rig_i2c_host_pulls_sda(bool pulls);
bool rig_i2c_read_scl(void); /* only for the host, since the end of a stretch is an edge */
bool rig_i2c_peek_scl(void);
bool rig_i2c_sda(void);
void rig_i2c_reset(void);
void rig_i2c_show(struct seq_file *file);

/* rig_mpu6050.c: what is behind the protocol */
struct mpu6050 {
	u8 registers[128];
	u8 pointer;
	u64 samples;
	u64 wakings;
};

void mpu6050_power_on(struct mpu6050 *imu);
void mpu6050_write(struct mpu6050 *imu, u8 byte, bool is_first);
u8 mpu6050_read(struct mpu6050 *imu, bool is_first);
void mpu6050_show(struct seq_file *file, const struct mpu6050 *imu);

/* rig_dht22.c */
void rig_dht22_host_pulls(bool pulls);
bool rig_dht22_read(void); /* only for the host, since it moves the frame on */
bool rig_dht22_peek(void);
void rig_dht22_reset(void);
void rig_dht22_show(struct seq_file *file);

#endif
