// SPDX-License-Identifier: MIT
/*
 * Prints the JSON Schema of a task file, from the reader's tables and the offlets' descriptors.
 * With the argument "partition", it prints that of a partition's file.
 * It fails if one of those is incomplete, in a way that the compiler can't see.
 */
#include <jansson.h>

#include "common/taskfile/keys.h"
#include "common/util/util.h"

#define DECIMAL "\\+?[0-9_]*\\.?[0-9]+([eE][-+]?[0-9]+)?\\s*"

#define LINK "^[^.]+\\..+" /* starts with MEMBER.VALUE */

static int exit_status = EXIT_SUCCESS;

static void complain(const char *name, const char *problem)
{
	fprintf(stderr, "task-schema: '%s' %s\n", name, problem);
	exit_status = EXIT_FAILURE;
}

static bool has_line_before(const struct offlet_descriptor *offlet, const struct offlet_line *line)
{
	for (size_t i = 0; i < offlet_line_keys(offlet); i++) {
		const struct offlet_line *other = &offlet->lines[i];

		if (other->direction == line->direction && other->index + 1 == line->index)
			return !other->is_map && (other->required || !line->required);
	}
	return false;
}

static void check_line(const struct offlet_descriptor *offlet, const struct offlet_line *line)
{
	for (const struct offlet_line *other = offlet->lines; other < line; other++)
		if (other->direction == line->direction && other->index == line->index)
			complain(line->name, "has the .direction and .index of another line");
	if (line->index && !has_line_before(offlet, line))
		complain(
			line->name,
			"has the wrong .index; count each direction from 0, with required lines first and a map last");
}

static void check_setting(const struct offlet_setting *setting)
{
	if (setting->unit != OFFLET_BOOLEAN && setting->least >= setting->most)
		complain(setting->name, "has no range; set .least and .most");
	else if (setting->default_value != OFFLET_UNSET &&
		 !offlet_setting_allows(setting, setting->default_value))
		complain(setting->name, "has a .default_value that is out of its range");
}

static void check_descriptor(const struct offlet_descriptor *offlet)
{
	for (size_t i = 0; i < offlet_line_keys(offlet); i++)
		check_line(offlet, &offlet->lines[i]);
	for (size_t i = 0; i < HYPLET_MAX_SETTINGS; i++)
		if (offlet->settings[i].name)
			check_setting(&offlet->settings[i]);
}

/* Every function below returns a new value, and takes over the values that it is given. */

static json_t *reference(const char *definition)
{
	return json_pack("{s:s+}", "$ref", "#/$defs/", definition);
}

static json_t *either(json_t *first, json_t *second)
{
	return json_pack("{s:[o,o]}", "anyOf", first, second);
}

static json_t *with_help(json_t *schema, const char *name, const char *help)
{
	if (help)
		json_object_set_new(schema, "description", json_string(help));
	else
		complain(name, "has no .help; describe it in one line");
	return schema;
}

static json_t *text_like(const char *pattern)
{
	return json_pack("{s:s, s:s}", "type", "string", "pattern", pattern);
}

/* Zero is the one amount that needs no unit. */
static json_t *quantity(const char *pattern)
{
	return either(json_pack("{s:i}", "const", 0), text_like(pattern));
}

static json_t *choice(const char *const *choices)
{
	json_t *words = json_array();

	for (; *choices; choices++)
		json_array_append_new(words, json_string(*choices));
	return json_pack("{s:o}", "enum", words);
}

static json_t *integer(const struct key *key)
{
	json_t *schema = reference("integer");

	if (key_has_range(key)) {
		json_object_set_new(schema, "minimum", json_integer(key->least));
		json_object_set_new(schema, "maximum", json_integer(key->most));
	}
	return schema;
}

static json_t *map_of_any_names(int most, json_t *values)
{
	return json_pack("{s:s, s:i, s:o}", "type", "object", "maxProperties", most,
			 "additionalProperties", values);
}

static json_t *list_of(int most, json_t *items)
{
	return json_pack("{s:s, s:i, s:o}", "type", "array", "maxItems", most, "items", items);
}

static json_t *byte_schema(void)
{
	return integer(&(struct key){ .most = UINT8_MAX });
}

static json_t *bytes_schema(void)
{
	return list_of(HYPLET_BUS_BYTES, byte_schema());
}

static json_t *key_schema(const struct key *key);

static json_t *map_schema(const struct key *keys)
{
	json_t *properties = json_object(), *required = json_array();

	for (const struct key *key = keys; key->name; key++) {
		json_object_set_new(properties, key->name, key_schema(key));
		if (key->required)
			json_array_append_new(required, json_string(key->name));
	}
	return json_pack("{s:s, s:b, s:o, s:o}", "type", "object", "additionalProperties", false,
			 "properties", properties, "required", required);
}

static json_t *section_schema(const struct key *keys)
{
	return either(key_schema(&keys[0]), map_schema(keys));
}

/* @type is the schema of the words that choose this offlet. */
static json_t *one_offlet_schema(const struct offlet_descriptor *offlet, const char *name,
				 json_t *type)
{
	struct offlet_keys keys = {};
	json_t *schema;

	check_descriptor(offlet);
	offlet_keys_add(&keys, offlet);
	schema = map_schema(keys.rows);
	json_object_set_new(json_object_get(schema, "properties"), "type",
			    with_help(type, name, offlet->help));
	return schema;
}

/* A bare type, or a map with the keys of one offlet */
static json_t *offlet_schema(void)
{
	json_t *forms = json_array(), *names = json_array(), *other_name;

	for (size_t i = 0; i < BUILTIN_OFFLETS; i++) {
		const char *name = described_offlets[i]->ops.name;
		json_t *type = json_pack("{s:s}", "const", name);

		json_array_append_new(names, json_string(name));
		json_array_append_new(forms, one_offlet_schema(described_offlets[i], name, type));
	}
	other_name = json_pack("{s:s, s:{s:O}}", "type", "string", "not", "enum", names);
	json_array_append_new(forms, one_offlet_schema(&outside_offlet, "offlet", other_name));

	/* Any text passes as a bare type. The names are there for an editor to offer. */
	json_array_append_new(forms, json_pack("{s:o}", "enum", names));
	json_array_append_new(forms, json_pack("{s:s}", "type", "string"));
	return json_pack("{s:o}", "anyOf", forms);
}

static json_t *members_schema(void)
{
	json_t *schema = map_of_any_names(HYPLET_MAX_MEMBERS, reference("member"));

	json_object_set_new(schema, "minProperties", json_integer(1));
	json_object_set_new(schema, "propertyNames", text_like("^[^-.: ][^.: ]*$"));
	return schema;
}

static json_t *type_schema(const struct key *key)
{
	int size = (int)key->field.size;

	switch (key->type) {
	case KEY_TEXT:
		return json_pack("{s:s, s:i}", "type", "string", "maxLength", size - 1);
	case KEY_CHOICE:
		return choice(key->choices);
	case KEY_BOOLEAN:
		return json_pack("{s:s}", "type", "boolean");
	case KEY_INTEGER:
		return integer(key);
	case KEY_DURATION:
		return reference("duration");
	case KEY_LENGTH:
		return quantity("^" DECIMAL "(mm|cm|m)$");
	case KEY_TEMPERATURE:
		return quantity("^-?" DECIMAL "(C|\u00b0C|\u2103)$");
	case KEY_SIZE:
		return quantity("^" DECIMAL "[KMG]iB$");
	case KEY_LINE_NAME:
		return json_pack("{s:[s,s]}", "type", "integer", "string");
	case KEY_INTEGER_LIST:
		return list_of(size / (int)sizeof(__s64), integer(key));
	case KEY_MAP:
		return map_schema(key->keys);
	case KEY_SECTION:
		return section_schema(key->keys);
	case KEY_LINE:
		return reference("line");
	case KEY_NAMED_LINES:
		return map_of_any_names(HYPLET_MAX_PINS, reference("line"));
	case KEY_RATE:
		return reference("rate");
	case KEY_REAL:
		return either(json_pack("{s:s}", "type", "number"), text_like("^-?" DECIMAL "$"));
	case KEY_BYTES:
		return either(byte_schema(), bytes_schema());
	case KEY_BYTE_LISTS:
		return list_of((int)key->most, bytes_schema());
	case KEY_NAMED_MAPS:
		return map_of_any_names((int)key->most, map_schema(key->keys));
	case KEY_LINK:
		return text_like(LINK);
	case KEY_PARAMS:
		return map_of_any_names(HYPLET_MAX_VARIABLES,
					json_pack("{s:[s,s]}", "type", "number", "string"));
	case KEY_OFFLET:
		return offlet_schema();
	case KEY_TEXT_LIST:
		return either(text_like(LINK), list_of((int)key->most, text_like(LINK)));
	case KEY_PATH_LIST:
		return either(text_like("."), list_of((int)key->most, text_like(".")));
	case KEY_MEMBERS:
		return members_schema();
	}
	return NULL;
}

static json_t *key_schema(const struct key *key)
{
	json_t *schema = type_schema(key);

	if (key->keyword)
		schema = either(json_pack("{s:s}", "const", key->keyword), schema);
	return with_help(schema, key->name, key->help);
}

static json_t *needs(const char *key)
{
	return json_pack("{s:[s]}", "required", key);
}

/* Of a task's rules that involve several keys, the schema has only these. */
static json_t *task_rules(void)
{
	return json_pack("{s:[o,o,o], s:[o,o], s:{s:[s]}}", "oneOf", needs("rate"), needs("period"),
			 needs("interrupt"), "anyOf", needs("offlet"), needs("hyplet"),
			 "dependentRequired", "interrupt", "hyplet");
}

/* A member's keys are described once, among those at the top of the file. */
static json_t *member_schema(void)
{
	json_t *schema = task_rules(), *properties = json_object();

	for (const struct key *key = task_keys; key->name; key++)
		json_object_set_new(properties, key->name,
				    json_pack("{s:s+}", "$ref", "#/properties/", key->name));
	json_object_update_new(schema,
			       json_pack("{s:s, s:b, s:o}", "type", "object",
					 "additionalProperties", false, "properties", properties));
	return schema;
}

/* The top of a file has the keys of a circuit if it has `tasks`, and otherwise those of a task. */
static json_t *file_schema(void)
{
	json_t *schema = map_schema(task_keys), *circuit = map_schema(circuit_keys);
	json_t *circuit_names = json_array(), *lone = task_rules();

	json_object_update(json_object_get(schema, "properties"),
			   json_object_get(circuit, "properties"));
	json_decref(circuit);
	for (const struct key *key = circuit_keys; key->name; key++)
		json_array_append_new(circuit_names, json_string(key->name));
	json_object_set_new(lone, "not", either(needs("record"), needs("safe_if")));
	json_object_update_new(schema,
			       json_pack("{s:o, s:{s:{s:o}}, s:o}", "if", needs("tasks"), "then",
					 "propertyNames", "enum", circuit_names, "else", lone));
	return schema;
}

static json_t *duration_schema(void)
{
	return quantity("^" DECIMAL "(ns|us|\u00b5s|\u03bcs|ms|s|sec|min|h|d)$");
}

static json_t *whole_number_schema(void)
{
	return either(json_pack("{s:s}", "type", "integer"),
		      text_like("^[-+]?(0[xX][0-9a-fA-F]+|" DECIMAL ")$"));
}

static json_t *definitions(void)
{
	json_t *rate = either(json_pack("{s:s, s:i}", "type", "number", "exclusiveMinimum", 0),
			      text_like("^" DECIMAL "([kKM]?[hH][zZ])?$"));

	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "duration", duration_schema(), "rate", rate,
			 "integer", whole_number_schema(), "line", section_schema(line_keys),
			 "member", member_schema());
}

static json_t *new_schema(const char *comment, const char *title, const char *description)
{
	return json_pack("{s:s, s:s, s:s, s:s}", "$schema",
			 "https://json-schema.org/draft/2020-12/schema", "$comment", comment,
			 "title", title, "description", description);
}

static json_t *task_schema(void)
{
	json_t *schema = new_schema(
		"`tools/lab format` writes this from libofflet/common/taskfile/keys.c and kmod/engine/offlets.",
		"An offlet task or circuit",
		"offlet-task(5) and offlet-circuit(5) are the reference, and `offletctl check` the judge. This schema asks for lower-case keys and words.");

	json_object_update_new(schema, file_schema());
	json_object_set_new(schema, "$defs", definitions());
	return schema;
}

static json_t *partition_schema(void)
{
	json_t *schema = new_schema(
		"`tools/lab format` writes this from libofflet/common/taskfile/partition_file.c.",
		"An offlet partition",
		"offlet-partition(5) is the reference, and `offletctl partition` the judge. This schema asks for lower-case keys.");

	json_object_update_new(schema, map_schema(partition_keys));
	json_object_update_new(schema,
			       json_pack("{s:[o,o], s:{s:[s], s:[s]}}", "oneOf", needs("tasks"),
					 needs("payload"), "dependentRequired", "tasks", "reports",
					 "reports", "tasks"));
	json_object_set_new(json_object_get(json_object_get(schema, "properties"), "linux"),
			    "dependentRequired",
			    json_pack("{s:[s], s:[s], s:[s], s:[s], s:[s]}", "store", "image",
				      "image", "store", "initrd", "store", "arguments", "store",
				      "restart_after", "store"));
	json_object_set_new(schema, "$defs",
			    json_pack("{s:o, s:o}", "duration", duration_schema(), "integer",
				      whole_number_schema()));
	return schema;
}

int main(int argc, char **argv)
{
	bool is_for_partition = argc > 1 && !strcmp(argv[1], "partition");
	json_t *schema = is_for_partition ? partition_schema() : task_schema();

	if (json_dumpf(schema, stdout, JSON_INDENT(2)) || putchar('\n') == EOF || fflush(stdout))
		complain("stdout", "can't be written");
	json_decref(schema);
	return exit_status;
}
