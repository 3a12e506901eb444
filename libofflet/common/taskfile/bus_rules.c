// SPDX-License-Identifier: MIT
/* The rules and defaults that involve several keys of the spi or the i2c offlet */
#include <ctype.h>

#include "reader.h"
#include "common/util/text.h"
#include "engine/offlets/bus_time.h"

#define DEFAULT_SPI_CLOCK_NS 1000
#define DEFAULT_I2C_CLOCK_NS 10000

/* An SHT21 holds the clock for up to 85 ms while it measures. */
#define LONGEST_DEFAULT_TIMEOUT_NS 100000000

static const struct node *value_of(const struct reader *reader, const char *key)
{
	return node_find(reader_find(reader, "offlet"), key);
}

/* Returns whether the file has @key. */
static bool need_key(struct reader *reader, const char *key, const char *remedy)
{
	if (value_of(reader, key))
		return true;
	reader_error(reader, reader->task->type_at, "the %s offlet needs '%s'; %s",
		     reader->config->offlet, key, remedy);
	return false;
}

static bool has_field(const struct hyplet_bus *bus, bool is_sent)
{
	for (size_t i = 0; i < bus->field_count; i++)
		if (!!(bus->fields[i].flags & HYPLET_FIELD_SENT) == is_sent)
			return true;
	return false;
}

static void check_spi_lines(struct reader *reader)
{
	const struct hyplet_bus *bus = &reader->config->bus;
	bool has_miso = value_of(reader, "miso");

	if (!need_key(reader, "sck",
		      "add it, with the clock's line, or name a controller as in 'bus: spi0'"))
		return;
	if (bus->receive || has_field(bus, false))
		need_key(reader, "miso", "add it, with the line that the device answers on");
	if (!has_miso || bus->send.length || bus->setup_count || bus->safe_send.length)
		need_key(
			reader, "mosi",
			"add it, with the line that the device listens on, or only read, with 'miso' and 'receive'");
}

static void check_i2c_lines(struct reader *reader)
{
	if (need_key(reader, "scl",
		     "add it, with the clock's line, or name a controller as in 'bus: i2c1'"))
		need_key(reader, "sda", "add it, with the line of the data");
}

/* Which controllers there are is for the board to say. Here only the name's form is known. */
static void check_controller(struct reader *reader, const struct node *value)
{
	const struct offlet_descriptor *offlet = reader->offlet;
	char *name = reader->config->bus.controller;
	const char *type = reader->config->offlet;
	size_t length = strlen(type);

	reader->task->bus_at = value->at;
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	if (*name && (strncmp(name, type, length) != 0 || !name[length] ||
		      name[length + strspn(name + length, "0123456789")]))
		reader_error(reader, value->at, "'%s' is no %s controller's name; write it like %s",
			     value->text, type, offlet->protocol == HYPLET_SPI ? "spi0" : "i2c1");
	if (reader->task->runtime != RUNTIME_OFFLINE)
		reader_error(
			reader, value->at,
			"a controller runs only on a held core; remove 'runtime', or give the bus's lines in place of 'bus'");
	for (size_t i = 0; i < offlet_line_keys(offlet); i++) {
		const struct offlet_line *line = &offlet->lines[i];

		if (!line->required && value_of(reader, line->name))
			reader_error(reader, value_of(reader, line->name)->at,
				     "a controller has its own pins; remove '%s', or 'bus'",
				     line->name);
	}
}

static void check_spi(struct reader *reader)
{
	struct hyplet_config *config = reader->config;
	struct hyplet_bus *bus = &config->bus;

	need_key(reader, "select", "add it, with the line of the device's chip select");
	if (!bus->clock_ns)
		bus->clock_ns = DEFAULT_SPI_CLOCK_NS;
	if (bus->mode & HYPLET_SPI_RESTS_HIGH && config->output_count > HYPLET_SPI_SCK)
		config->outputs[HYPLET_SPI_SCK].safe = HYPLET_SAFE_ACTIVE;
	if (bus->send.length + bus->receive > HYPLET_BUS_BYTES &&
	    !reader->task->source->error_count)
		reader_error(
			reader, value_of(reader, "receive")->at,
			"'send' and 'receive' come to %u bytes, and an SPI transfer has at most %d; split it between two members",
			bus->send.length + bus->receive, HYPLET_BUS_BYTES);
}

static void check_i2c(struct reader *reader)
{
	struct hyplet_bus *bus = &reader->config->bus;

	need_key(reader, "address", "add the device's, as in 'address: 0x68'");
	if (!bus->clock_ns)
		bus->clock_ns = DEFAULT_I2C_CLOCK_NS;
}

/* So a cycle that finds the clock held low still ends within its period. */
static void set_default_timeout(struct reader *reader, uint64_t transfer_ns)
{
	struct hyplet_bus *bus = &reader->config->bus;
	uint64_t period_ns = reader_period_ns(reader), ns = LONGEST_DEFAULT_TIMEOUT_NS;

	if (period_ns > transfer_ns && (period_ns - transfer_ns) / 2 < ns)
		ns = (period_ns - transfer_ns) / 2;
	/* A slow pull-up must never pass for a device that holds the clock. */
	bus->timeout_ns = ns > bus->clock_ns ? ns : bus->clock_ns;
}

/* Admission checks this again, once it knows how slow the lines are. */
static void check_time(struct reader *reader)
{
	const struct hyplet_config *config = reader->config;
	uint64_t transfer_ns = bus_cycle_time(config).whole_ns,
		 period_ns = reader_period_ns(reader);

	if (config->bus.protocol == HYPLET_I2C && !config->bus.timeout_ns)
		set_default_timeout(reader, transfer_ns);
	/* After another error, the clock or the count of bytes may be only a stand-in. */
	if (period_ns && transfer_ns > period_ns && !reader->task->source->error_count)
		reader_error(
			reader, reader_period_node(reader)->at,
			"the transfer takes %s at this clock, which doesn't fit in the period of %s; raise 'clock', move fewer bytes, or lower the rate",
			text_duration((double)transfer_ns).s, text_duration((double)period_ns).s);
}

/* The end of a task waits only so long, and the bus may be busy or the core shared meanwhile. */
static void check_safe_send_time(struct reader *reader)
{
	struct hyplet_config config = *reader->config;
	uint64_t ns, most_ns = HYPLET_PULSE_WAIT_NS / 2;

	if (!config.bus.safe_send.length || reader->task->source->error_count)
		return;
	config.bus.send.length = 0;
	config.bus.receive = 0;
	ns = bus_cycle_time(&config).whole_ns;
	if (ns > most_ns)
		reader_error(
			reader, value_of(reader, "safe_send")->at,
			"'safe_send' takes %s at this clock, and over %s it could be cut short when the task ends; raise 'clock', or send fewer bytes",
			text_duration((double)ns).s, text_duration((double)most_ns).s);
}

static void check_debounces(struct reader *reader)
{
	for (size_t i = 0; i < reader->config->input_count; i++)
		if (reader->config->inputs[i].debounce_ns)
			reader_error(reader, reader->inputs.lines[i].debounce_at,
				     "a debounce would hide the device's bits; remove it");
}

/* A part has one table of wires, for its parameters and its fields together. */
static void check_wire_count(struct reader *reader)
{
	const struct taskfile *task = reader->task;
	size_t wires = 0;

	for (size_t i = 0; i < task->link_count; i++)
		if (task_link_target(task, &task->links[i]) && ++wires == HYPLET_MAX_VARIABLES + 1)
			reader_error(
				reader, task->links[i].at,
				"a member's parameters and fields have at most %d wires together; remove some",
				HYPLET_MAX_VARIABLES);
}

static void check_messages(struct reader *reader)
{
	const struct hyplet_bus *bus = &reader->config->bus;
	const struct node *safe_if = reader_find(reader, "safe_if");

	if (!bus->send.length && !bus->receive)
		reader_error(reader, reader->task->type_at,
			     "the %s offlet has nothing to transfer; add 'send', 'receive' or both",
			     reader->config->offlet);
	if (bus->settle_ns && !value_of(reader, "setup"))
		reader_error(
			reader, value_of(reader, "settle")->at,
			"'settle' is the wait after 'setup', and there is none; add one, or remove 'settle'");
	if (safe_if && !bus->safe_send.length && has_field(bus, true))
		source_warning(
			reader->task->source, safe_if->at,
			"a hold only stops the transfers, so the device keeps the last value that it was sent; give the offlet a 'safe_send'");
}

void apply_bus_rules(struct reader *reader)
{
	const struct node *controller = value_of(reader, "bus");
	bool is_spi = reader->offlet->protocol == HYPLET_SPI;

	if (is_spi)
		check_spi(reader);
	else
		check_i2c(reader);
	if (controller)
		check_controller(reader, controller);
	else if (is_spi)
		check_spi_lines(reader);
	else
		check_i2c_lines(reader);
	check_messages(reader);
	check_debounces(reader);
	check_wire_count(reader);
	check_time(reader);
	check_safe_send_time(reader);
}
