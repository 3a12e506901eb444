/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What an spi or i2c task sends and receives. It is part of abi.h, and as private. */
#ifndef UAPI_BUS_CONFIG_H
#define UAPI_BUS_CONFIG_H

#include <linux/types.h>

#define HYPLET_BUS_BYTES 64 /* in each direction */
#define HYPLET_BUS_SETUPS 16
#define HYPLET_BUS_FIELDS 31 /* with the status, they fill a row */
#define HYPLET_BUS_NAME_SIZE 32

#define HYPLET_BUS_SLOWEST_CLOCK_NS 1000000
#define HYPLET_SPI_FASTEST_CLOCK_NS 20
#define HYPLET_I2C_FASTEST_CLOCK_NS 1000
#define HYPLET_BUS_LONGEST_WAIT_NS 1000000000 /* for a time-out, and for a device to settle */
#define HYPLET_I2C_LAST_ADDRESS 0x7f

enum hyplet_protocol { HYPLET_NO_BUS, HYPLET_SPI, HYPLET_I2C, HYPLET_PROTOCOLS };

/* The two bits of an SPI mode */
#define HYPLET_SPI_SAMPLES_LATE 1U /* CPHA: on the edge that returns the clock to rest */
#define HYPLET_SPI_RESTS_HIGH 2U /* CPOL */
#define HYPLET_SPI_LAST_MODE 3U

/* Where a bus's lines are among the task's pins. On a controller there is only SPI's select. */
enum hyplet_spi_output { HYPLET_SPI_SELECT, HYPLET_SPI_SCK, HYPLET_SPI_MOSI };
enum hyplet_spi_input { HYPLET_SPI_MISO };
enum hyplet_i2c_output { HYPLET_I2C_SCL, HYPLET_I2C_SDA };
enum hyplet_i2c_input { HYPLET_I2C_SDA_IN, HYPLET_I2C_SCL_IN };

struct hyplet_message {
	__u32 length;
	__u8 bytes[HYPLET_BUS_BYTES];
};

#define HYPLET_FIELD_SIGNED (1U << 0)
#define HYPLET_FIELD_LITTLE_ENDIAN (1U << 1) /* its width is a whole number of bytes */
#define HYPLET_FIELD_DOUBLE (1U << 2) /* its value is the bits' number * scale + offset */
#define HYPLET_FIELD_SENT (1U << 3) /* it lies in `send`, and a wire gives its value */
#define HYPLET_FIELD_EXPECTED (1U << 4) /* any other number means that no device has answered */
#define HYPLET_FIELD_FLAGS ((1U << 5) - 1)

#define HYPLET_FIELD_IS_COLUMN(field) \
	(!((field)->flags & (HYPLET_FIELD_SENT | HYPLET_FIELD_EXPECTED)))

struct hyplet_field {
	char name[HYPLET_BUS_NAME_SIZE];
	__u16 bit; /* from the highest bit of the first byte */
	__u16 width;
	__u32 flags;
	__u64 scale; /* these two are the bits of doubles */
	__u64 offset;
	__s64 expected;
};

/* A task that has no bus has zeros here. */
struct hyplet_bus {
	char controller[HYPLET_BUS_NAME_SIZE]; /* such as spi0; empty for a bus of GPIO lines */
	__u32 protocol;
	__u32 clock_ns; /* the least that a period of the clock lasts */
	__u32 mode; /* SPI's */
	__u32 address; /* I2C's */
	__u32 timeout_ns; /* how long an I2C device may hold the clock low */
	__u32 settle_ns; /* from the end of `setup` to the next transfer */
	__u32 receive; /* how many bytes are read after `send` */
	__u32 first_sharer; /* the circuit's first part on this bus; 0 if it isn't shared */
	__u32 setup_count;
	__u32 field_count;
	struct hyplet_message send;
	struct hyplet_message safe_send;
	struct hyplet_message setup[HYPLET_BUS_SETUPS];
	struct hyplet_field fields[HYPLET_BUS_FIELDS]; /* those that are columns come first */
};

/* For two members of one circuit */
static inline int bus_is_shared_with(const struct hyplet_bus *one, const struct hyplet_bus *other)
{
	return one->first_sharer && one->first_sharer == other->first_sharer;
}

/* With nothing to read afterwards, SPI receives while it sends. */
static inline __u32 bus_received_bytes(const struct hyplet_bus *bus)
{
	if (bus->protocol == HYPLET_SPI && !bus->receive)
		return bus->send.length;
	return bus->receive;
}

#endif
