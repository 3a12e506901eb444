// SPDX-License-Identifier: MIT
/* Turns an offlet's descriptor into a table of keys, and reads the `offlet` section with it. */
#include "reader.h"
#include "common/util/text.h"

const struct offlet_descriptor outside_offlet = {
	.help = "An offlet that another module offers",
	.lines = {
		{
			.name = "inputs",
			.help = "The lines that it reads, in the order of their names",
			.direction = OFFLET_INPUT,
			.is_map = true,
		},
		{
			.name = "outputs",
			.help = "The lines that it drives, in the order of their names",
			.direction = OFFLET_OUTPUT,
			.is_map = true,
		},
	},
};

/* Nothing describes the settings of another module's offlet, so they go by position. */
static const struct key outside_settings_key = {
	.name = "settings",
	.help = "Integers whose meaning is the module's",
	.type = KEY_INTEGER_LIST,
	.field = KEY_FIELD(struct taskfile, config.settings),
};

static const struct key type_key = {
	.name = "type",
	.help = "Which offlet this is",
	.type = KEY_TEXT,
	.field = KEY_FIELD(struct taskfile, config.offlet),
	.required = true,
};

static enum key_type type_of_unit(enum offlet_unit unit)
{
	switch (unit) {
	case OFFLET_BOOLEAN:
		return KEY_BOOLEAN;
	case OFFLET_NANOSECONDS:
		return KEY_DURATION;
	case OFFLET_MICROMETRES:
		return KEY_LENGTH;
	case OFFLET_MILLICELSIUS:
		return KEY_TEMPERATURE;
	case OFFLET_BYTES:
		return KEY_SIZE;
	case OFFLET_CHOICE:
		return KEY_CHOICE;
	case OFFLET_INTEGER:
		break;
	}
	return KEY_INTEGER;
}

static struct key key_of_line(const struct offlet_line *line)
{
	return (struct key){
		.name = line->name,
		.help = line->help,
		.type = line->is_map ? KEY_NAMED_LINES : KEY_LINE,
		.required = line->required && !line->reads,
		.line = line,
	};
}

static struct key key_of_setting(const struct offlet_setting *setting, size_t index)
{
	struct key key = {
		.name = setting->name,
		.help = setting->help,
		.type = type_of_unit(setting->unit),
		.field = KEY_FIELD(struct taskfile, config.settings[0]),
		.least = setting->least,
		.most = setting->most,
		.out_of_range = setting->out_of_range,
		.choices = setting->choices,
	};

	key.field.offset += index * key.field.size;
	return key;
}

static void add_key(struct offlet_keys *keys, struct key key)
{
	if (!key_find(keys->rows, key.name))
		keys->rows[keys->count++] = key;
}

static void add_table(struct offlet_keys *keys, const struct key *table)
{
	for (; table->name; table++)
		add_key(keys, *table);
}

void offlet_keys_add(struct offlet_keys *keys, const struct offlet_descriptor *offlet)
{
	add_key(keys, type_key);
	for (size_t i = 0; i < offlet_line_keys(offlet); i++)
		add_key(keys, key_of_line(&offlet->lines[i]));
	for (size_t i = 0; i < HYPLET_MAX_SETTINGS; i++) {
		const struct offlet_setting *setting = &offlet->settings[i];

		if (setting->name && setting->role != OFFLET_SETTING_DERIVED)
			add_key(keys, key_of_setting(setting, i));
	}
	if (offlet->protocol) {
		add_table(keys, protocol_keys[offlet->protocol]);
		add_table(keys, bus_keys);
	}
	if (offlet == &outside_offlet)
		add_key(keys, outside_settings_key);
}

static bool is_offered_by_a_module(const char *type)
{
	char offers[4096], *rest = read_line(offers, sizeof(offers), "/proc/offlet/offlets");

	for (const char *name; (name = strsep(&rest, "\n"));)
		if (!strcmp(name, type))
			return true;
	return false;
}

static void refuse_type(struct reader *reader, const struct node *value)
{
	const char *last = described_offlets[BUILTIN_OFFLETS - 1]->ops.name;
	struct suggestion nearest = { .typed = value->text };
	struct text others = {};

	for (size_t i = 0; i < BUILTIN_OFFLETS; i++) {
		const char *name = described_offlets[i]->ops.name;

		suggest(&nearest, name);
		if (name != last)
			text_list_add(&others, name);
	}
	if (nearest.best)
		reader_error(reader, value->at, "unknown offlet type '%s'; did you mean '%s'?",
			     value->text, nearest.best);
	else
		reader_error(
			reader, value->at,
			"unknown offlet type '%s'; use %s or %s, or first load the module that offers it",
			value->text, others.s, last);
}

static void choose_builtin(struct reader *reader, const struct offlet_descriptor *offlet)
{
	reader->offlet = offlet;
	COPY_TEXT(reader->config->offlet, offlet->ops.name);
	reader->config->bus.protocol = offlet->protocol;
	for (size_t i = 0; i < HYPLET_MAX_SETTINGS; i++)
		reader->config->settings[i] = offlet->settings[i].default_value;
}

void choose_timer(struct reader *reader)
{
	for (size_t i = 0; i < BUILTIN_OFFLETS; i++)
		if (!strcmp(described_offlets[i]->ops.name, "timer"))
			choose_builtin(reader, described_offlets[i]);
}

/* @name is that of the key which the user wrote: "type", or "offlet" if it stands alone. */
static void read_type(struct reader *reader, const char *name, const struct node *value)
{
	char *type = reader->config->offlet;

	reader->task->type_at = value->at;
	if (!read_string(reader, name, value, type, sizeof(reader->config->offlet)))
		return;
	for (size_t i = 0; i < BUILTIN_OFFLETS; i++) {
		if (!strcasecmp(type, described_offlets[i]->ops.name)) {
			choose_builtin(reader, described_offlets[i]);
			return;
		}
	}
	if (is_offered_by_a_module(type))
		reader->offlet = &outside_offlet;
	else
		refuse_type(reader, value);
}

/* If the type is missing or wrong, any offlet's keys are read, so that their errors show too. */
static void read_keys_after_type(struct reader *reader, const struct node *map)
{
	struct offlet_keys all = {}, own = {};
	const struct key *keys = reader->offlet ? own.rows : all.rows;

	for (size_t i = 0; i < BUILTIN_OFFLETS; i++)
		offlet_keys_add(&all, described_offlets[i]);
	offlet_keys_add(&all, &outside_offlet);
	if (reader->offlet)
		offlet_keys_add(&own, reader->offlet);

	/* The first row is the type's. */
	read_known_keys(reader, keys + 1, map, reader->task);
	for (size_t i = 0; i < map->count; i += 2) {
		const struct node *name = map->items[i];
		const struct key *another_offlets = key_find(all.rows, name->text);

		if (key_find(keys, name->text))
			continue;
		if (another_offlets)
			reader_error(reader, name->at,
				     "the %s offlet has no '%s'; remove it, or change the type",
				     reader->config->offlet, another_offlets->name);
		else
			refuse_unknown_key(reader, keys, name, map->items[i + 1], "offlet");
	}
}

void read_offlet(struct reader *reader, const struct key *key, const struct node *value, void *base)
{
	const struct node *type = node_find(value, type_key.name);

	if (value->kind != NODE_MAP) {
		read_type(reader, key->name, value);
		return;
	}
	if (type)
		read_type(reader, type_key.name, type);
	read_keys_after_type(reader, value);
	if (!type)
		reader_error(reader, value->at, "the offlet has no 'type'; add one");
}
