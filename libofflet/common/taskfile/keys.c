// SPDX-License-Identifier: MIT
/* Every key of a task file. The schema and the man page are tested against these tables. */
#include "engine/offlets/settings.h"
#include "reader.h"
#include "common/util/text.h"
#include "common/util/quantities.h"

#define KEY_READER(name) \
	static void name(struct reader *reader, const struct key *key, const struct node *value)

/* A line */

KEY_READER(read_line_name)
{
	reader->line->at = value->at;
	read_string(reader, key, value, reader->line->pin.chip, sizeof(reader->line->pin.chip));
}

KEY_READER(read_bias)
{
	static const char *const words[] = { "as-is", "pull-up", "pull-down", "disabled", NULL };

	if (reader->line_is_output)
		reader_error(reader, value->at, "an output has no bias; remove it");
	else
		read_choice(reader, key, value, words, &reader->line->pin.bias);
}

KEY_READER(read_active)
{
	static const char *const words[] = { "high", "low", NULL };

	read_choice(reader, key, value, words, &reader->line->pin.active_low);
}

KEY_READER(read_safe)
{
	static const char *const words[] = { "inactive", "active", "hold", NULL };

	if (reader->line_is_output)
		read_choice(reader, key, value, words, &reader->line->pin.safe);
	else
		reader_error(reader, value->at, "an input has no safe level; remove it");
}

KEY_READER(read_debounce)
{
	__u64 ns;

	if (reader->line_is_output) {
		reader_error(reader, value->at, "an output doesn't bounce; remove 'debounce'");
		return;
	}
	if (!read_time(reader, key, value, &ns))
		return;
	if (ns > HYPLET_MAX_DEBOUNCE_NS) {
		reader_error(reader, value->at, "debounce %s is out of range; give one up to 1s",
			     value->text);
		return;
	}
	reader->line->pin.debounce_ns = ns;
	reader->line->debounce_at = value->at;
}

static const struct key line_keys[] = {
	{ "line", read_line_name }, { "bias", read_bias },	   { "active", read_active },
	{ "safe", read_safe },	    { "debounce", read_debounce }, {},
};

static void read_draft(struct reader *reader, struct draft_line *line, bool is_output,
		       const struct node *value)
{
	reader->line = line;
	reader->line_is_output = is_output;
	line->at = value->at;
	if (value->kind != NODE_MAP) {
		read_line_name(reader, &(struct key){ line->pin.name }, value);
		return;
	}
	read_map(reader, line_keys, value, "a line");
	if (!node_find(value, "line"))
		reader_error(reader, value->at,
			     "'%s' names no line; add one, such as 'line: GPIO17'", line->pin.name);
}

static void add_line(struct reader *reader, bool is_output, const char *name,
		     const struct node *value)
{
	struct draft_lines *lines = is_output ? &reader->outputs : &reader->inputs;

	if (lines->count == HYPLET_MAX_PINS) {
		reader_error(reader, value->at, "a task has at most %d %s; split it in two",
			     HYPLET_MAX_PINS, is_output ? "outputs" : "inputs");
		return;
	}
	COPY_TEXT(lines->at[lines->count].pin.name, name);
	read_draft(reader, &lines->at[lines->count++], is_output, value);
}

/* The offlet */

KEY_READER(read_input)
{
	add_line(reader, false, key->name, value);
}

KEY_READER(read_output)
{
	add_line(reader, true, key->name, value);
}

KEY_READER(read_lines)
{
	char name[HYPLET_WORD_SIZE];

	if (value->kind != NODE_MAP)
		reader_error(reader, value->at,
			     "'%s' needs a name for each line; write it like {a: GPIO5, b: GPIO6}",
			     key->name);
	for (size_t i = 0; value->kind == NODE_MAP && i < value->count; i += 2) {
		if (!read_name(reader, value->items[i], value->items[i + 1], name))
			continue;
		if (!strcmp(name, "time_ns") || !strcmp(name, "seq"))
			reader_error(reader, value->items[i]->at,
				     "every row already has a '%s'; use another name", name);
		add_line(reader, !strcmp(key->name, "outputs"), name, value->items[i + 1]);
	}
}

static bool is_offered(const char *type)
{
	char offers[4096], *rest = read_line(offers, sizeof(offers), "/proc/offlet/offlets");

	for (const char *name; (name = strsep(&rest, "\n"));)
		if (!strcmp(name, type))
			return true;
	return false;
}

KEY_READER(read_type)
{
	static const char *const types[] = { "timer", "poller", "ultrasonic", "infrared" };
	struct suggestion nearest = { value->text };
	char *type = reader->config->offlet;

	reader->task->type_at = value->at;
	if (!read_string(reader, key, value, type, HYPLET_WORD_SIZE))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		suggest(&nearest, types[i]);
		if (!strcasecmp(type, types[i])) {
			copy_text(type, HYPLET_WORD_SIZE, types[i]);
			reader->offlet = 1U << i;
			return;
		}
	}
	if (is_offered(type))
		reader->offlet = FOR_OUTSIDE;
	else if (nearest.best)
		reader_error(reader, value->at, "unknown offlet type '%s'; did you mean '%s'?",
			     type, nearest.best);
	else
		reader_error(
			reader, value->at,
			"unknown offlet type '%s'; use timer, poller, ultrasonic or infrared, or first load the module that offers it",
			type);
}

KEY_READER(read_temperature)
{
	const char *text = read_text(reader, key, value);
	int64_t millicelsius;

	if (!text || !value_parsed(reader, value, parse_temperature(text, &millicelsius)))
		return;
	if (millicelsius < -100000 || millicelsius > 200000)
		reader_error(reader, value->at, "%s is out of range; give one from -100C to 200C",
			     text);
	else
		reader->config->settings[SONAR_MILLICELSIUS] = millicelsius;
}

KEY_READER(read_trigger_width)
{
	__u64 ns;

	if (!read_time(reader, key, value, &ns))
		return;
	if (ns < SONAR_LEAST_TRIGGER_NS || ns > SONAR_MOST_TRIGGER_NS)
		reader_error(reader, value->at,
			     "trigger_width %s is out of range; give one from 1us to 10ms",
			     value->text);
	else
		reader->config->settings[SONAR_TRIGGER_NS] = (__s64)ns;
}

KEY_READER(read_range)
{
	const char *text = read_text(reader, key, value);
	uint64_t um;

	if (!text || !value_parsed(reader, value, parse_length(text, &um)))
		return;
	if (um < SONAR_LEAST_RANGE_UM || um > SONAR_MOST_RANGE_UM)
		reader_error(reader, value->at,
			     "a sonar's range can't be %s; give one from 2cm to 20m", text);
	else
		reader->config->settings[SONAR_RANGE_UM] = (__s64)um;
}

KEY_READER(read_allow_short_period)
{
	read_switch(reader, key, value, &reader->allow_short_period);
}

KEY_READER(read_timeout)
{
	reader->has_timeout = read_time(reader, key, value,
					(__u64 *)&reader->config->settings[INFRARED_TIMEOUT_NS]);
}

KEY_READER(read_settings)
{
	if (value->kind != NODE_LIST || value->count > HYPLET_MAX_SETTINGS) {
		reader_error(reader, value->at,
			     "'settings' is a list of up to %d integers; write it like [20, 1]",
			     HYPLET_MAX_SETTINGS);
		return;
	}
	for (size_t i = 0; i < value->count; i++) {
		const char *text = read_text(reader, key, value->items[i]);
		int64_t setting;

		if (text && value_parsed(reader, value->items[i], parse_integer(text, &setting)))
			reader->config->settings[i] = setting;
	}
}

static const struct key named_lines[] = { { "*", NULL, line_keys }, {} };

static const struct key offlet_keys[] = {
	{ "type", read_type },
	{ "toggle", read_output, line_keys, FOR_TIMER },
	{ "inputs", read_lines, named_lines, FOR_POLLER | FOR_OUTSIDE },
	{ "outputs", read_lines, named_lines, FOR_POLLER | FOR_OUTSIDE },
	{ "trigger", read_output, line_keys, FOR_ULTRASONIC },
	{ "echo", read_input, line_keys, FOR_ULTRASONIC },
	{ "temperature", read_temperature, NULL, FOR_ULTRASONIC },
	{ "trigger_width", read_trigger_width, NULL, FOR_ULTRASONIC },
	{ "range", read_range, NULL, FOR_ULTRASONIC },
	{ "allow_short_period", read_allow_short_period, NULL, FOR_ULTRASONIC },
	{ "emitter", read_output, line_keys, FOR_INFRARED },
	{ "receiver", read_input, line_keys, FOR_INFRARED },
	{ "timeout", read_timeout, NULL, FOR_INFRARED },
	{ "settings", read_settings, NULL, FOR_OUTSIDE },
	{},
};

/* The hyplet */

KEY_READER(read_hyplet_file)
{
	reader->task->hyplet_at = value->at;
	read_string(reader, key, value, reader->task->hyplet_file,
		    sizeof(reader->task->hyplet_file));
}

KEY_READER(read_function)
{
	reader->task->function_at = value->at;
	read_string(reader, key, value, reader->task->function, sizeof(reader->task->function));
}

KEY_READER(read_params)
{
	struct taskfile *task = reader->task;

	if (value->kind != NODE_MAP || value->count > 2UL * HYPLET_MAX_VARIABLES) {
		reader_error(
			reader, value->at,
			"'params' takes up to %d names with values; write it like {limit: 4096}",
			HYPLET_MAX_VARIABLES);
		return;
	}
	for (size_t i = 0; i < value->count; i += 2) {
		struct task_param *param = &task->params[task->param_count];
		const struct node *name = value->items[i], *number = value->items[i + 1];

		param->name_at = name->at;
		param->value_at = number->at;
		if (read_name(reader, name, number, param->name) &&
		    read_string(reader, &(struct key){ param->name }, number, param->value,
				sizeof(param->value)))
			task->param_count++;
	}
}

static const struct key hyplet_keys[] = {
	{ "file", read_hyplet_file },
	{ "function", read_function },
	{ "params", read_params },
	{},
};

/* The trigger */

static void set_period(struct reader *reader, const struct node *value, __u64 ns, __u64 divisor)
{
	if (ns / divisor < HYPLET_MIN_PERIOD_NS) {
		reader_error(reader, value->at,
			     "%s is faster than 1MHz; slow it down, or use 'rate: max'",
			     value->text);
	} else if (ns / divisor > HYPLET_MAX_PERIOD_NS) {
		reader_error(reader, value->at,
			     "%s is slower than once an hour; use a systemd timer for that",
			     value->text);
	} else {
		reader->config->period_ns = ns;
		reader->config->period_divisor = divisor;
		reader->has_period = true;
	}
}

KEY_READER(read_rate)
{
	const char *text = read_text(reader, key, value);
	uint64_t ns, divisor;

	if (text && !strcasecmp(text, "max"))
		reader->config->trigger = HYPLET_ON_FREE_RUN;
	else if (text && value_parsed(reader, value, parse_rate(text, &ns, &divisor)))
		set_period(reader, value, ns, divisor);
}

KEY_READER(read_period)
{
	__u64 ns;

	if (read_time(reader, key, value, &ns))
		set_period(reader, value, ns, 1);
}

KEY_READER(read_interrupt_line)
{
	reader->config->trigger = HYPLET_ON_EDGE;
	COPY_TEXT(reader->interrupt_line.pin.name, "line");
	read_draft(reader, &reader->interrupt_line, false, value);
}

KEY_READER(read_edge)
{
	static const char *const words[] = { "rising", "falling", "both", NULL };

	read_choice(reader, key, value, words, &reader->config->interrupt.edge);
}

KEY_READER(read_timer)
{
	reader->config->trigger = HYPLET_ON_HRTIMER;
	read_period(reader, key, value);
}

KEY_READER(read_irq)
{
	reader->config->trigger = HYPLET_ON_LINUX_IRQ;
	read_number(reader, key, value, INT_MAX, &reader->config->interrupt.number);
}

KEY_READER(read_device)
{
	reader->config->trigger = HYPLET_ON_ROUTED_IRQ;
	read_string(reader, key, value, reader->config->interrupt.device, HYPLET_NAME_SIZE);
}

KEY_READER(read_index)
{
	read_number(reader, key, value, 1023, &reader->config->interrupt.number);
}

KEY_READER(read_ack_offset)
{
	read_number(reader, key, value, UINT32_MAX, &reader->config->interrupt.ack_offset);
}

KEY_READER(read_ack_value)
{
	read_number(reader, key, value, UINT32_MAX, &reader->config->interrupt.ack_value);
}

KEY_READER(read_acknowledge)
{
	reader->config->interrupt.acknowledge = true;
	read_map(reader, key->children, value, "'acknowledge'");
	if (value->kind == NODE_MAP && (!node_find(value, "offset") || !node_find(value, "value")))
		reader_error(
			reader, value->at,
			"'acknowledge' needs both keys; write it like {offset: 0x1c, value: 1}");
}

KEY_READER(read_limit)
{
	const char *text = read_text(reader, key, value);
	uint64_t ns, divisor;

	if (!text || !value_parsed(reader, value, parse_rate(text, &ns, &divisor)))
		return;
	if (ns / divisor > HYPLET_MAX_PERIOD_NS)
		reader_error(reader, value->at, "%s is under once an hour; raise the limit", text);
	reader->config->interrupt.min_gap_ns = ns / divisor;
}

KEY_READER(read_unguarded)
{
	bool on = false;

	read_switch(reader, key, value, &on);
	reader->config->flags |= on ? HYPLET_TASK_UNGUARDED : 0;
}

static const struct key acknowledge_keys[] = { { "offset", read_ack_offset },
					       { "value", read_ack_value },
					       {} };

static const struct key interrupt_keys[] = {
	{ "line", read_interrupt_line, line_keys },
	{ "edge", read_edge },
	{ "timer", read_timer },
	{ "irq", read_irq },
	{ "device", read_device },
	{ "index", read_index },
	{ "acknowledge", read_acknowledge, acknowledge_keys },
	{ "limit", read_limit },
	{ "unguarded", read_unguarded },
	{},
};

/* The task */

/* A map whose first key is required, and may stand for all of it. */
KEY_READER(read_section)
{
	const struct key *first = key->children;

	if (value->kind != NODE_MAP) {
		first->read(reader, key, value);
		return;
	}
	read_map(reader, first, value, key->name);
	if (!node_find(value, first->name))
		reader_error(reader, value->at, "the %s has no '%s'; add one", key->name,
			     first->name);
}

KEY_READER(read_interrupt)
{
	read_map(reader, key->children, value, "'interrupt'");
}

KEY_READER(read_description)
{
	char *text = reader->config->description;

	if (value->kind == NODE_EMPTY || (value->kind == NODE_SCALAR && !*value->text) ||
	    !read_string(reader, key, value, text, HYPLET_TEXT_SIZE))
		return;
	for (size_t end = strlen(text); end && text[end - 1] == '\n';)
		text[--end] = '\0';
}

KEY_READER(read_cpu)
{
	__u32 cpu;

	reader->task->cpu_at = value->at;
	if (value->kind == NODE_SCALAR && !strcasecmp(value->text, "auto"))
		return;
	if (read_number(reader, key, value, HYPLET_MAX_CPUS - 1, &cpu))
		reader->config->cpu = (int)cpu;
}

KEY_READER(read_phase)
{
	read_time(reader, key, value, &reader->config->phase_ns);
}

KEY_READER(read_grace)
{
	reader->has_grace = read_time(reader, key, value, &reader->config->grace_ns);
}

KEY_READER(read_budget)
{
	reader->has_budget = read_time(reader, key, value, &reader->config->budget_ns);
}

KEY_READER(read_runtime)
{
	__u32 index;

	reader->task->runtime_at = value->at;
	if (read_choice(reader, key, value, runtime_names, &index))
		reader->task->runtime = index;
}

KEY_READER(read_memory)
{
	const char *text = read_text(reader, key, value);
	uint64_t bytes;

	if (!text || !value_parsed(reader, value, parse_size(text, &bytes)))
		return;
	if (bytes > HYPLET_MAX_MEMORY)
		reader_error(reader, value->at, "%s is too much; a hyplet may map up to 1GiB",
			     text);
	reader->config->memory_limit = bytes;
}

KEY_READER(read_trust)
{
	read_switch(reader, key, value, &reader->task->trust_gpio_driver);
}

const struct key task_keys[] = {
	{ "description", read_description },
	{ "runtime", read_runtime },
	{ "cpu", read_cpu },
	{ "rate", read_rate },
	{ "period", read_period },
	{ "phase", read_phase },
	{ "interrupt", read_interrupt, interrupt_keys },
	{ "budget", read_budget },
	{ "grace", read_grace },
	{ "memory", read_memory },
	{ "trust_gpio_driver", read_trust },
	{ "offlet", read_section, offlet_keys },
	{ "hyplet", read_section, hyplet_keys },
	{},
};
