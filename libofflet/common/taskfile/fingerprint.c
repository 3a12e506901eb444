// SPDX-License-Identifier: MIT
/*
 * What `reload` compares: all that a task file says, less descriptions and parameters' numbers.
 * Fields are hashed by name and left out when zero, so that a task's fingerprint survives an
 * upgrade that moves or adds some.
 */
#include "common/util/hash.h"
#include "taskfile.h"

static void add_text(uint32_t *hash, const char *name, const char *text)
{
	if (*text)
		*hash = hash_text(hash_text(*hash, name), text);
}

static void add_number(uint32_t *hash, const char *name, uint64_t number)
{
	char text[24];

	snprintf(text, sizeof(text), "%ju", (uintmax_t)number);
	if (number)
		add_text(hash, name, text);
}

static void add_pin(uint32_t *hash, const char *role, const struct hyplet_pin *pin)
{
	add_text(hash, role, pin->name);
	add_text(hash, "line", pin->chip);
	add_number(hash, "active_low", pin->active_low);
	add_number(hash, "bias", pin->bias);
	add_number(hash, "safe", pin->safe);
	add_number(hash, "drive", pin->drive);
	add_number(hash, "debounce_ns", pin->debounce_ns);
}

static void add_interrupt(uint32_t *hash, const struct hyplet_interrupt *interrupt)
{
	add_pin(hash, "interrupt", &interrupt->line);
	add_text(hash, "device", interrupt->device);
	add_number(hash, "number", interrupt->number);
	add_number(hash, "edge", interrupt->edge);
	add_number(hash, "min_gap_ns", interrupt->min_gap_ns);
	add_number(hash, "acknowledge", interrupt->acknowledge);
	add_number(hash, "ack_offset", interrupt->ack_offset);
	add_number(hash, "ack_value", interrupt->ack_value);
}

static void add_settings(uint32_t *hash, const struct hyplet_config *config)
{
	for (size_t i = 0; i < HYPLET_MAX_SETTINGS; i++) {
		char name[32];

		snprintf(name, sizeof(name), "setting%zu", i);
		add_number(hash, name, config->settings[i]);
	}
}

static void add_message(uint32_t *hash, const char *name, const struct hyplet_message *message)
{
	add_number(hash, name, message->length);
	for (size_t i = 0; i < message->length; i++)
		add_number(hash, "byte", 1 + message->bytes[i]);
}

static void add_field(uint32_t *hash, const struct hyplet_field *field)
{
	add_text(hash, "field", field->name);
	add_number(hash, "bit", field->bit);
	add_number(hash, "width", field->width);
	add_number(hash, "field_flags", field->flags);
	add_number(hash, "scale", field->scale);
	add_number(hash, "offset", field->offset);
	add_number(hash, "expect", field->expected);
}

static void add_bus(uint32_t *hash, const struct hyplet_bus *bus)
{
	add_text(hash, "bus", bus->controller);
	add_number(hash, "clock_ns", bus->clock_ns);
	add_number(hash, "mode", bus->mode);
	add_number(hash, "address", bus->address);
	add_number(hash, "timeout_ns", bus->timeout_ns);
	add_number(hash, "settle_ns", bus->settle_ns);
	add_number(hash, "receive", bus->receive);
	add_message(hash, "send", &bus->send);
	add_message(hash, "safe_send", &bus->safe_send);
	for (size_t i = 0; i < bus->setup_count; i++)
		add_message(hash, "setup", &bus->setup[i]);
	for (size_t i = 0; i < bus->field_count; i++)
		add_field(hash, &bus->fields[i]);
}

static uint32_t hash_of_keys(const struct taskfile *task)
{
	const struct hyplet_config *config = &task->config;
	uint32_t hash = HASH_START;

	add_text(&hash, "runtime", runtime_names[task->runtime]);
	add_text(&hash, "hyplet", task->hyplet_file);
	add_text(&hash, "function", task->function);
	add_text(&hash, "offlet", config->offlet);
	add_number(&hash, "flags", config->flags);
	add_number(&hash, "trigger", config->trigger);
	add_number(&hash, "cpu", config->cpu);
	add_number(&hash, "period_ns", config->period_ns);
	add_number(&hash, "period_divisor", config->period_divisor);
	add_number(&hash, "phase_ns", config->phase_ns);
	add_number(&hash, "budget_ns", config->budget_ns);
	add_number(&hash, "grace_ns", config->grace_ns);
	add_number(&hash, "memory_limit", config->memory_limit);
	add_text(&hash, "feed", task->feed_file);
	add_number(&hash, "repeat", config->feed.repeats);
	add_number(&hash, "counts_underruns", config->feed.counts_underruns);
	add_number(&hash, "queue", config->feed.capacity);
	add_settings(&hash, config);
	add_bus(&hash, &config->bus);
	add_interrupt(&hash, &config->interrupt);
	for (size_t i = 0; i < config->input_count; i++)
		add_pin(&hash, "input", &config->inputs[i]);
	for (size_t i = 0; i < config->output_count; i++)
		add_pin(&hash, "output", &config->outputs[i]);
	return hash;
}

static uint32_t hash_of_link(const struct taskfile *head, const struct taskfile *reader,
			     const struct task_link *link)
{
	uint32_t hash = HASH_START;

	add_text(&hash, "source", taskfile_short_name(head->parts[link->source]));
	add_text(&hash, "value", link->value);
	add_number(&hash, "comparison", link->comparison);
	add_text(&hash, "number", link->number);
	if (task_link_target(reader, link))
		add_text(&hash, "param", task_link_target(reader, link));
	if (link->kind == HYPLET_LINK_RECORD)
		add_number(&hash, "column", link - reader->links + 1);
	return hash;
}

static uint32_t hash_of_part(const struct taskfile *head, const struct taskfile *part)
{
	uint32_t hash = hash_of_keys(part);
	uint64_t links = 0;

	for (size_t i = 0; i < part->link_count; i++)
		links += hash_of_link(head, part, &part->links[i]);
	add_number(&hash, "links", links);
	return hash;
}

/* Links and members are summed, so that the order in which the file has them doesn't count. */
uint32_t taskfile_fingerprint(const struct taskfile *head, size_t part)
{
	uint32_t hash = hash_of_part(head, head->parts[part]);
	uint64_t members = 0;

	if (part)
		return hash;
	for (size_t i = 1; i < head->part_count; i++)
		members += hash_text(hash_of_part(head, head->parts[i]),
				     taskfile_short_name(head->parts[i]));
	add_number(&hash, "members", members);
	return hash;
}
