// SPDX-License-Identifier: GPL-2.0-only
/*
 * An MPU6050's registers. It is asleep at power-on, and its measurements then read as zeros.
 *
 * Once it is awake, each read that begins in the measurements takes a new sample. In sample n, from
 * 0, the 16-bit word k of the seven is (1237 n + 9001 k + 100) mod 65536.
 */
#include "rig_devices.h"

#define REG_MEASUREMENTS 0x3b
#define MEASUREMENT_BYTES 14
#define REG_POWER 0x6b
#define POWER_RESET 0x80
#define POWER_SLEEP 0x40
#define REG_WHO_AM_I 0x75

/* The counts go on, so that a test can follow the samples across a power cycle. */
void mpu6050_power_on(struct mpu6050 *imu)
{
	/* Volatile, or the compiler would make this a call of Linux's memset(). */
	volatile u8 *registers = imu->registers;

	for (size_t i = 0; i < sizeof(imu->registers); i++)
		registers[i] = 0;
	imu->registers[REG_POWER] = POWER_SLEEP;
	imu->registers[REG_WHO_AM_I] = 0x68;
	imu->pointer = 0;
}

static bool is_asleep(const struct mpu6050 *imu)
{
	return imu->registers[REG_POWER] & POWER_SLEEP;
}

static bool is_measurement(u8 reg)
{
	return reg >= REG_MEASUREMENTS && reg < REG_MEASUREMENTS + MEASUREMENT_BYTES;
}

static u8 next_register(struct mpu6050 *imu)
{
	return imu->pointer++ % sizeof(imu->registers);
}

void mpu6050_write(struct mpu6050 *imu, u8 byte, bool is_first)
{
	u8 reg;

	if (is_first) {
		imu->pointer = byte;
		return;
	}
	reg = next_register(imu);
	if (reg == REG_POWER && byte & POWER_RESET) {
		mpu6050_power_on(imu);
		return;
	}
	if (reg == REG_POWER && is_asleep(imu) && !(byte & POWER_SLEEP))
		imu->wakings++;
	if (reg != REG_WHO_AM_I)
		imu->registers[reg] = byte;
}

u8 mpu6050_read(struct mpu6050 *imu, bool is_first)
{
	u8 reg = next_register(imu);
	unsigned int at = reg - REG_MEASUREMENTS;
	u16 word;

	if (!is_measurement(reg))
		return imu->registers[reg];
	if (is_asleep(imu))
		return 0;
	if (is_first)
		imu->samples++;
	word = 1237 * (imu->samples - 1) + 9001ULL * (at / 2) + 100;
	return at % 2 ? word & 0xff : word >> 8;
}

void mpu6050_show(struct seq_file *file, const struct mpu6050 *imu)
{
	seq_printf(file, "{\"samples\": %llu, \"wakings\": %llu, \"asleep\": %s}", imu->samples,
		   imu->wakings, is_asleep(imu) ? "true" : "false");
}
