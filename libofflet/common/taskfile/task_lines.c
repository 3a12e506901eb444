// SPDX-License-Identifier: MIT
/* Reads a task's GPIO lines, and gives each its place among the inputs or the outputs. */
#include "reader.h"

void read_draft_line(struct reader *reader, struct draft_line *line, const struct node *value)
{
	const struct node *name = node_find(value, "line");
	const struct node *debounce = node_find(value, "debounce");
	struct hyplet_pin *pin = &line->pin;

	line->at = name ? name->at : value->at;
	if (debounce)
		line->debounce_at = debounce->at;
	if (value->kind != NODE_MAP) {
		read_string(reader, pin->name, value, pin->chip, sizeof(pin->chip));
		return;
	}
	read_map(reader, line_keys, value, "a line", line);
	if (!name)
		reader_error(reader, value->at,
			     "'%s' names no line; add one, such as 'line: GPIO17'", pin->name);
}

static void add_line(struct reader *reader, const struct key *key, const char *name,
		     const struct node *value)
{
	bool is_output = key->line->direction == OFFLET_OUTPUT;
	struct draft_lines *drafts = is_output ? &reader->outputs : &reader->inputs;
	struct draft_line *line;

	if (drafts->count == HYPLET_MAX_PINS) {
		reader_error(reader, value->at, "a task has at most %d %s; split it in two",
			     HYPLET_MAX_PINS, is_output ? "outputs" : "inputs");
		return;
	}
	line = &drafts->lines[drafts->count++];
	COPY_TEXT(line->pin.name, name);
	line->direction = key->line->direction;
	line->described = key->line;
	line->pin.active_low = key->line->is_active_low;
	set_two_way_defaults(reader, line);
	read_draft_line(reader, line, value);
}

void read_offlet_line(struct reader *reader, const struct key *key, const struct node *value)
{
	add_line(reader, key, key->name, value);
}

bool is_in_every_row(const char *name)
{
	return !strcmp(name, "time_ns") || !strcmp(name, "seq");
}

void read_named_lines(struct reader *reader, const struct key *key, const struct node *value)
{
	char name[HYPLET_WORD_SIZE];

	if (value->kind != NODE_MAP) {
		reader_error(reader, value->at,
			     "'%s' needs a name for each line; write it like {a: GPIO5, b: GPIO6}",
			     key->name);
		return;
	}
	for (size_t i = 0; i < value->count; i += 2) {
		if (!read_name(reader, value->items[i], value->items[i + 1], name))
			continue;
		if (is_in_every_row(name))
			reader_error(reader, value->items[i]->at,
				     "every row already has a '%s'; use another name", name);
		add_line(reader, key, name, value->items[i + 1]);
	}
}

/* The lines of one key share its index, and then their names decide. */
static int by_index_and_name(const void *left, const void *right)
{
	const struct draft_line *a = left, *b = right;

	if (a->described->index != b->described->index)
		return a->described->index < b->described->index ? -1 : 1;
	return strcasecmp(a->pin.name, b->pin.name);
}

static void place_line(struct reader *reader, const struct draft_line *line, struct hyplet_pin *pin)
{
	struct taskfile *task = reader->task;
	struct task_line *placed = &task->lines[task->line_count++];

	*pin = line->pin;
	*placed = (struct task_line){
		.pin = pin,
		.at = line->at,
		.is_output = line->direction == OFFLET_OUTPUT,
		.is_read_back = line->is_read_back,
		.input_key = two_way_input_key(reader, line),
	};
	COPY_TEXT(placed->name, pin->chip);
	if (*pin->chip)
		taskfile_check_own_line(task, placed);
}

static __u32 place_all(struct reader *reader, struct draft_lines *drafts, struct hyplet_pin *pins)
{
	qsort(drafts->lines, drafts->count, sizeof(drafts->lines[0]), by_index_and_name);
	for (size_t i = 0; i < drafts->count; i++)
		place_line(reader, &drafts->lines[i], &pins[i]);
	return drafts->count;
}

/* Afterwards each draft has the same index as its pin in the task's config. */
void place_lines(struct reader *reader)
{
	struct hyplet_config *config = reader->config;

	add_read_backs(reader);
	config->input_count = place_all(reader, &reader->inputs, config->inputs);
	config->output_count = place_all(reader, &reader->outputs, config->outputs);
	if (config->trigger == HYPLET_ON_EDGE)
		place_line(reader, &reader->interrupt_line, &config->interrupt.line);
}
