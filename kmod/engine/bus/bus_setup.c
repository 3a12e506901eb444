// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From a bus's description to a job's transfer. None of this is real-time. */
#include "transfer.h"

#include "engine/job.h"
#include "engine/numbers.h"
#include "engine/offlets/bus_time.h"
#include "fields.h"

static bool field_is_valid(const struct hyplet_bus *bus, const struct hyplet_field *field)
{
	u32 bytes = field->flags & HYPLET_FIELD_SENT ? bus->send.length : bus_received_bytes(bus);
	u32 widest = field->flags & HYPLET_FIELD_SIGNED ? 64 : 63;

	if (field->flags & ~HYPLET_FIELD_FLAGS || field->name[sizeof(field->name) - 1])
		return false;
	if (field->flags & HYPLET_FIELD_SENT && field->flags & HYPLET_FIELD_EXPECTED)
		return false;
	if (field->flags & HYPLET_FIELD_LITTLE_ENDIAN && field->width % 8)
		return false;
	return field->width && field->width <= widest &&
	       (u32)field->bit + field->width <= 8 * bytes;
}

static bool messages_are_valid(const struct hyplet_bus *bus)
{
	if (bus->send.length > HYPLET_BUS_BYTES || bus->receive > HYPLET_BUS_BYTES ||
	    bus->safe_send.length > HYPLET_BUS_BYTES || bus->setup_count > HYPLET_BUS_SETUPS ||
	    bus->field_count > HYPLET_BUS_FIELDS)
		return false;
	for (u32 i = 0; i < bus->setup_count; i++)
		if (!bus->setup[i].length || bus->setup[i].length > HYPLET_BUS_BYTES)
			return false;
	for (u32 i = 0; i < bus->field_count; i++)
		if (!field_is_valid(bus, &bus->fields[i]))
			return false;
	return true;
}

static bool spi_is_valid(const struct hyplet_config *config)
{
	const struct hyplet_bus *bus = &config->bus;
	u32 bytes = bus->send.length + bus->receive;

	if (bus->clock_ns < HYPLET_SPI_FASTEST_CLOCK_NS || bus->mode > HYPLET_SPI_LAST_MODE ||
	    !bytes || bytes > HYPLET_BUS_BYTES)
		return false;
	if (*bus->controller)
		return config->output_count == 1 && !config->input_count;
	return config->output_count > HYPLET_SPI_SCK;
}

static bool i2c_is_valid(const struct hyplet_config *config)
{
	const struct hyplet_bus *bus = &config->bus;

	if (bus->clock_ns < HYPLET_I2C_FASTEST_CLOCK_NS || bus->address > HYPLET_I2C_LAST_ADDRESS)
		return false;
	if (*bus->controller)
		return !config->output_count && !config->input_count;
	return config->output_count > HYPLET_I2C_SDA && config->input_count > HYPLET_I2C_SDA_IN;
}

bool bus_config_is_valid(const struct hyplet_config *config, enum hyplet_protocol protocol)
{
	const struct hyplet_bus *bus = &config->bus;

	if (bus->protocol != protocol || bus->controller[sizeof(bus->controller) - 1])
		return false;
	if (!protocol)
		return !*bus->controller && !bus->field_count && !bus->first_sharer;
	if (HYPLET_IS_ON_DEMAND(config->trigger) || bus->clock_ns > HYPLET_BUS_SLOWEST_CLOCK_NS ||
	    bus->timeout_ns > HYPLET_BUS_LONGEST_WAIT_NS ||
	    bus->settle_ns > HYPLET_BUS_LONGEST_WAIT_NS ||
	    bus->first_sharer > config->circuit.part || !messages_are_valid(bus))
		return false;
	return protocol == HYPLET_SPI ? spi_is_valid(config) : i2c_is_valid(config);
}

/* Until its wire has a value, a field keeps the bits that `send` gives it. */
static void init_sent_values(struct transfer *transfer)
{
	const struct hyplet_bus *bus = transfer->config;

	for (u32 i = 0; i < bus->field_count; i++) {
		const struct hyplet_field *field = &bus->fields[i];

		if (field->flags & HYPLET_FIELD_DOUBLE)
			transfer->sent_values[i] = DOUBLE_NAN;
		else if (field->flags & HYPLET_FIELD_SENT)
			transfer->sent_values[i] = (u64)field_number(field, bus->send.bytes);
	}
}

void transfer_init(struct job *job, const struct hyplet_bus *config, const struct timebase *base)
{
	struct transfer *transfer = &job->transfer;

	transfer->config = config;
	transfer->owner = &transfer->own_owner;
	transfer->half_clock = timebase_ticks(base, bus_half_clock_ns(config));
	transfer->low_clock = timebase_ticks(base, bus_low_clock_ns(config));
	transfer->data_hold = timebase_ticks(base, bus_data_hold_ns(config));
	transfer->timeout = timebase_ticks(base, config->timeout_ns);
	transfer->settle = timebase_ticks(base, config->settle_ns);
	/* For a device that has yet to settle for the first time */
	transfer->last_failure = HYPLET_READING_TIMEOUT;
	init_sent_values(transfer);
	memcpy(job->shared->to_send, config->send.bytes, sizeof(job->shared->to_send));
}
