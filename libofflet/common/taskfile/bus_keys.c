// SPDX-License-Identifier: MIT
/* The keys of the spi and i2c offlets, less their lines. bus_rules.c weighs them together. */
#include "reader.h"
#include "common/util/quantities.h"
#include "common/util/text.h"

#define IN_BUS(member) KEY_FIELD(struct taskfile, config.bus.member)

static const struct key byte_key = {
	.name = "byte",
	.type = KEY_INTEGER,
	.most = UINT8_MAX,
	.out_of_range =
		"%s is no byte; give a number from 0 to 0xff, and a longer one as several bytes",
};

/* A list that is refused gets the most bytes there can be, so that no field is refused for it. */
static void read_bytes(struct reader *reader, const char *name, const struct node *value,
		       struct hyplet_message *message)
{
	size_t count = value->kind == NODE_LIST ? value->count : 1;

	message->length = count < HYPLET_BUS_BYTES ? count : HYPLET_BUS_BYTES;
	if (count > HYPLET_BUS_BYTES) {
		reader_error(
			reader, value->items[HYPLET_BUS_BYTES]->at,
			"'%s' has %zu bytes, and a transfer has at most %d; split it between two members",
			name, count, HYPLET_BUS_BYTES);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		const struct node *item = value->kind == NODE_LIST ? value->items[i] : value;
		__s64 byte = 0;

		if (item->kind != NODE_SCALAR || strchr(item->text, ' ')) {
			reader_error(
				reader, item->at,
				"'%s' takes bytes, with commas between them; write it like [0x06, 0, 0]",
				name);
			return;
		}
		/* Data sheets write 3B, 3Bh and 0b00111011. */
		if (strpbrk(item->text, "abcdefhABCDEFH") && !strcasestr(item->text, "0x")) {
			reader_error(reader, item->at, "'%s' is no byte; write it like 0x3b or 59",
				     item->text);
			continue;
		}
		read_number(reader, &byte_key, item, &byte);
		message->bytes[i] = (__u8)byte;
	}
}

static void read_message(struct reader *reader, const struct key *key, const struct node *value,
			 void *task)
{
	read_bytes(reader, key->name, value, (void *)((char *)task + key->field.offset));
}

/* Likewise for a count that is refused */
static void read_receive(struct reader *reader, const struct key *key, const struct node *value,
			 void *task)
{
	struct hyplet_bus *bus = &reader->config->bus;

	bus->receive = HYPLET_BUS_BYTES;
	read_by_type(reader, key, value, task);
}

/* [0x6b, 0] could be one write or two, so each needs its own brackets. */
static void read_setup(struct reader *reader, const struct key *key, const struct node *value,
		       void *task)
{
	struct hyplet_bus *bus = &reader->config->bus;

	if (value->kind != NODE_LIST) {
		reader_error(reader, value->at, "%s", key->if_incomplete);
		return;
	}
	for (size_t i = 0; i < value->count; i++) {
		const struct node *write = value->items[i];

		if (i == HYPLET_BUS_SETUPS) {
			reader_error(
				reader, write->at,
				"'setup' takes at most %d writes, and has %zu; join those to neighbouring registers",
				HYPLET_BUS_SETUPS, value->count);
			return;
		}
		if (write->kind != NODE_LIST || !write->count) {
			reader_error(reader, write->at, "%s", key->if_incomplete);
			return;
		}
		read_bytes(reader, key->name, write, &bus->setup[bus->setup_count++]);
	}
}

/* The period is rounded up, so that the clock is never faster than asked. */
static void read_clock(struct reader *reader, const struct key *key, const struct node *value,
		       void *task)
{
	const char *text = read_text(reader, key->name, value);
	uint64_t ns, divisor;

	if (!text || !value_parsed(reader, value, parse_rate(text, &ns, &divisor)))
		return;
	if (ns / divisor < (uint64_t)key->least ||
	    (ns - 1) / divisor >= HYPLET_BUS_SLOWEST_CLOCK_NS)
		reader_error(reader, value->at, key->out_of_range, text);
	else
		reader->config->bus.clock_ns = (ns - 1) / divisor + 1;
}

/* Data sheets often give the address with the bit that says read or write. */
static void read_address(struct reader *reader, const struct key *key, const struct node *value,
			 void *task)
{
	struct key any_number = { .name = key->name, .type = KEY_INTEGER };
	__s64 address;

	if (!read_number(reader, &any_number, value, &address))
		return;
	if (address >= 0 && address <= HYPLET_I2C_LAST_ADDRESS)
		reader->config->bus.address = address;
	else if (address > 0 && address <= UINT8_MAX)
		reader_error(
			reader, value->at,
			"address %s has more than 7 bits; if it includes the read/write bit, write 0x%02x",
			value->text, (unsigned int)address >> 1);
	else
		reader_error(reader, value->at,
			     "address %s doesn't fit in 7 bits; give one from 0 to 0x7f",
			     value->text);
}

static const struct key spi_keys[] = {
	{
		.name = "clock",
		.help = "The fastest that the clock may be; 1MHz by default",
		.type = KEY_RATE,
		.least = HYPLET_SPI_FASTEST_CLOCK_NS,
		.out_of_range = "an SPI clock can't be %s; give one from 1kHz to 50MHz",
		.read = read_clock,
	},
	{
		.name = "mode",
		.help = "2 times CPOL, plus CPHA; 0 by default",
		.type = KEY_INTEGER,
		.field = IN_BUS(mode),
		.most = HYPLET_SPI_LAST_MODE,
	},
	{},
};

static const struct key i2c_keys[] = {
	{
		.name = "clock",
		.help = "The fastest that the clock may be; 100kHz by default",
		.type = KEY_RATE,
		.least = HYPLET_I2C_FASTEST_CLOCK_NS,
		.out_of_range = "an I2C clock can't be %s; give one from 1kHz to 1MHz",
		.read = read_clock,
	},
	{
		.name = "address",
		.help = "The device's 7-bit address",
		.type = KEY_INTEGER,
		.required = true,
		.most = HYPLET_I2C_LAST_ADDRESS,
		.read = read_address,
	},
	{
		.name = "timeout",
		.help = "How long the device may hold the clock low",
		.type = KEY_DURATION,
		.field = IN_BUS(timeout_ns),
		.least = 1000,
		.most = HYPLET_BUS_LONGEST_WAIT_NS,
	},
	{},
};

const struct key *const protocol_keys[HYPLET_PROTOCOLS] = {
	[HYPLET_SPI] = spi_keys,
	[HYPLET_I2C] = i2c_keys,
};

const struct key bus_keys[] = {
	{
		.name = "bus",
		.help = "A Raspberry Pi's own controller, such as spi0 or i2c1, in place of the lines",
		.type = KEY_TEXT,
		.field = IN_BUS(controller),
	},
	{
		.name = "setup",
		.help = "Writes to make before the first cycle, and when the device returns",
		.type = KEY_BYTE_LISTS,
		.most = HYPLET_BUS_SETUPS,
		.if_incomplete =
			"'setup' is a list of writes, each a list of bytes; write it like [[0x6b, 0]]",
		.read = read_setup,
	},
	{
		.name = "settle",
		.help = "How long the device needs after its setup",
		.type = KEY_DURATION,
		.field = IN_BUS(settle_ns),
		.most = HYPLET_BUS_LONGEST_WAIT_NS,
	},
	{
		.name = "send",
		.help = "The bytes that each cycle writes",
		.type = KEY_BYTES,
		.field = IN_BUS(send),
		.read = read_message,
	},
	{
		.name = "receive",
		.help = "How many bytes each cycle then reads",
		.type = KEY_INTEGER,
		.field = IN_BUS(receive),
		.most = HYPLET_BUS_BYTES,
		.out_of_range =
			"a transfer can't read %s bytes; give up to 64, and split more between two members",
		.read = read_receive,
	},
	{
		.name = "safe_send",
		.help = "The bytes to write while a safe_if holds, and when the task ends",
		.type = KEY_BYTES,
		.field = IN_BUS(safe_send),
		.read = read_message,
	},
	{
		.name = "fields",
		.help = "Values among the bytes, by name",
		.type = KEY_NAMED_MAPS,
		.keys = field_keys,
		.most = HYPLET_BUS_FIELDS,
		.read = read_fields,
	},
	{},
};
