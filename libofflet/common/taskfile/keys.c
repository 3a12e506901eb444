// SPDX-License-Identifier: MIT
/*
 * Every key of a task file, less those that an offlet describes for itself. The few keys that need
 * a reader of their own come first, and then the tables. docs/contributing.md says how to add one.
 */
#include "reader.h"
#include "common/util/quantities.h"

#define IN_TASK(member) KEY_FIELD(struct taskfile, member)
#define IN_LINE(member) KEY_FIELD(struct draft_line, pin.member)

/* Read a key that only a line of one @direction may have. Any other line gets the @refusal. */
static void read_if_direction(struct reader *reader, const struct key *key,
			      const struct node *value, struct draft_line *line,
			      enum offlet_direction direction, const char *refusal)
{
	if (line->direction == direction)
		read_by_type(reader, key, value, line);
	else
		reader_error(reader, value->at, "%s", refusal);
}

static void read_bias(struct reader *reader, const struct key *key, const struct node *value,
		      void *line)
{
	/* The table has `drive` first, so it has been read. */
	if (((struct draft_line *)line)->pin.drive == HYPLET_OPEN_DRAIN)
		read_by_type(reader, key, value, line);
	else
		read_if_direction(reader, key, value, line, OFFLET_INPUT,
				  "an output has no bias; remove it");
}

static void read_drive(struct reader *reader, const struct key *key, const struct node *value,
		       void *line)
{
	read_if_direction(reader, key, value, line, OFFLET_OUTPUT,
			  "an input drives nothing; move 'drive' to an output on the same line");
}

static void read_safe(struct reader *reader, const struct key *key, const struct node *value,
		      void *line)
{
	const struct offlet_line *described = ((struct draft_line *)line)->described;

	if (described && described->fixed_safe)
		reader_error(reader, value->at, "%s; remove 'safe'", described->fixed_safe);
	else
		read_if_direction(reader, key, value, line, OFFLET_OUTPUT,
				  "an input has no safe level; remove it");
}

static void read_debounce(struct reader *reader, const struct key *key, const struct node *value,
			  void *line)
{
	read_if_direction(reader, key, value, line, OFFLET_INPUT,
			  "an output doesn't bounce; remove 'debounce'");
}

static void read_interrupt_line(struct reader *reader, const struct key *key,
				const struct node *value, void *task)
{
	struct draft_line *line = &reader->interrupt_line;

	COPY_TEXT(line->pin.name, key->name);
	line->direction = OFFLET_INPUT;
	read_draft_line(reader, line, value);
}

/* The period is the fraction @ns / @divisor, so that a rate such as 3kHz stays exact. */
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
	}
}

void read_period(struct reader *reader, const struct key *key, const struct node *value, void *task)
{
	__s64 ns;

	if (read_number(reader, key, value, &ns))
		set_period(reader, value, ns, 1);
}

void read_rate(struct reader *reader, const struct key *key, const struct node *value, void *task)
{
	const char *text = read_text(reader, key->name, value);
	uint64_t ns, divisor;

	if (is_keyword(key, value))
		reader->config->trigger = HYPLET_ON_FREE_RUN;
	else if (text && value_parsed(reader, value, parse_rate(text, &ns, &divisor)))
		set_period(reader, value, ns, divisor);
}

static void read_limit(struct reader *reader, const struct key *key, const struct node *value,
		       void *task)
{
	const char *text = read_text(reader, key->name, value);
	uint64_t ns, divisor;

	if (!text || !value_parsed(reader, value, parse_rate(text, &ns, &divisor)))
		return;
	if (ns / divisor > HYPLET_MAX_PERIOD_NS)
		reader_error(reader, value->at, "%s is under once an hour; raise the limit", text);
	reader->config->interrupt.min_gap_ns = ns / divisor;
}

/* Unlike other text it may be empty, and it loses the newlines that end a YAML block. */
void read_description(struct reader *reader, const struct key *key, const struct node *value,
		      void *task)
{
	char *text = reader->config->description;

	if (value->kind == NODE_EMPTY || (value->kind == NODE_SCALAR && !*value->text))
		return;
	read_by_type(reader, key, value, task);
	for (size_t end = strlen(text); end && text[end - 1] == '\n'; end--)
		text[end - 1] = '\0';
}

/* The values stay as text, since only the hyplet's file says which are whole numbers. */
static void read_params(struct reader *reader, const struct key *key, const struct node *value,
			void *base)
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
		if (!read_name(reader, name, number, param->name) ||
		    !read_string(reader, param->name, number, param->value, sizeof(param->value)))
			continue;
		read_wire(reader, param);
		task->param_count++;
	}
}

static const char *const bias_words[] = {
	[HYPLET_BIAS_AS_IS] = "as-is",
	[HYPLET_BIAS_UP] = "pull-up",
	[HYPLET_BIAS_DOWN] = "pull-down",
	[HYPLET_BIAS_NONE] = "disabled",
	NULL,
};

/* The index is the pin's active_low. */
static const char *const active_words[] = { "high", "low", NULL };

static const char *const safe_words[] = {
	[HYPLET_SAFE_INACTIVE] = "inactive",
	[HYPLET_SAFE_ACTIVE] = "active",
	[HYPLET_SAFE_HOLD] = "hold",
	NULL,
};

static const char *const drive_words[] = {
	[HYPLET_PUSH_PULL] = "push-pull",
	[HYPLET_OPEN_DRAIN] = "open-drain",
	NULL,
};

static const char *const edge_words[] = {
	[HYPLET_EDGE_RISING] = "rising",
	[HYPLET_EDGE_FALLING] = "falling",
	[HYPLET_EDGE_BOTH] = "both",
	NULL,
};

const struct key line_keys[] = {
	{
		.name = "line",
		.help = "A line's name, or CHIP_LABEL:OFFSET",
		.type = KEY_LINE_NAME,
		.field = IN_LINE(chip),
		.required = true,
	},
	{
		.name = "drive",
		.help = "For an output: open-drain pulls the line low or lets go of it",
		.type = KEY_CHOICE,
		.field = IN_LINE(drive),
		.choices = drive_words,
		.read = read_drive,
	},
	{
		.name = "bias",
		.help = "For an input or an open-drain output: the pull to apply",
		.type = KEY_CHOICE,
		.field = IN_LINE(bias),
		.choices = bias_words,
		.read = read_bias,
	},
	{
		.name = "active",
		.help = "The electrical level that counts as active; high by default",
		.type = KEY_CHOICE,
		.field = IN_LINE(active_low),
		.choices = active_words,
	},
	{
		.name = "safe",
		.help = "What an output does when the task isn't running",
		.type = KEY_CHOICE,
		.field = IN_LINE(safe),
		.choices = safe_words,
		.read = read_safe,
	},
	{
		.name = "debounce",
		.help = "How long an input must keep a new level before it counts",
		.type = KEY_DURATION,
		.field = IN_LINE(debounce_ns),
		.most = HYPLET_MAX_DEBOUNCE_NS,
		.read = read_debounce,
	},
	{},
};

static const struct key hyplet_keys[] = {
	{
		.name = "file",
		.help = "A stock hyplet's name, or a path",
		.type = KEY_TEXT,
		.field = IN_TASK(hyplet_file),
		.required = true,
	},
	{
		.name = "function",
		.help = "The function to call; step by default",
		.type = KEY_TEXT,
		.field = IN_TASK(function),
	},
	{
		.name = "params",
		.help = "A number for each of the hyplet's parameters, or in a circuit MEMBER.VALUE",
		.type = KEY_PARAMS,
		.read = read_params,
	},
	{},
};

/* The index is the feed's counts_underruns. */
static const char *const underrun_words[] = { "fail", "count", NULL };

static const struct key feed_keys[] = {
	{
		.name = "file",
		.help = "Rows of CSV or JSON Lines, which the task's own process sends",
		.type = KEY_TEXT,
		.field = IN_TASK(feed_file),
	},
	{
		.name = "repeat",
		.help = "Load the file once, and loop it with no help from Linux",
		.type = KEY_BOOLEAN,
		.field = IN_TASK(config.feed.repeats),
	},
	{
		.name = "underrun",
		.help = "Whether running dry fails the task, as it does by default, or is only counted",
		.type = KEY_CHOICE,
		.field = IN_TASK(config.feed.counts_underruns),
		.choices = underrun_words,
	},
	{
		.name = "queue",
		.help = "How many rows the queue holds; 32768 by default",
		.type = KEY_INTEGER,
		.field = IN_TASK(config.feed.capacity),
		.least = 1,
		.most = HYPLET_MAX_FEED_ROWS,
	},
	{},
};

static const struct key acknowledge_keys[] = {
	{
		.name = "offset",
		.help = "Where in the device's registers to write",
		.type = KEY_INTEGER,
		.field = IN_TASK(config.interrupt.ack_offset),
		.required = true,
		.most = UINT32_MAX,
	},
	{
		.name = "value",
		.help = "The 32 bits to write",
		.type = KEY_INTEGER,
		.field = IN_TASK(config.interrupt.ack_value),
		.required = true,
		.most = UINT32_MAX,
	},
	{},
};

static const struct key interrupt_keys[] = {
	{
		.name = "line",
		.help = "A GPIO line whose edges run the hyplet",
		.type = KEY_LINE,
		.read = read_interrupt_line,
	},
	{
		.name = "edge",
		.help = "Which of the line's edges count; rising by default",
		.type = KEY_CHOICE,
		.field = IN_TASK(config.interrupt.edge),
		.choices = edge_words,
	},
	{
		.name = "timer",
		.help = "The period of one of Linux's high-resolution timers",
		.type = KEY_DURATION,
		.read = read_period,
	},
	{
		.name = "irq",
		.help = "A number in /proc/interrupts",
		.type = KEY_INTEGER,
		.field = IN_TASK(config.interrupt.number),
		.most = INT_MAX,
	},
	{
		.name = "device",
		.help = "A device with no driver, whose interrupt goes to a held core",
		.type = KEY_TEXT,
		.field = IN_TASK(config.interrupt.device),
	},
	{
		.name = "index",
		.help = "Which of the device's interrupts",
		.type = KEY_INTEGER,
		.field = IN_TASK(config.interrupt.number),
		.most = 1023,
	},
	{
		.name = "acknowledge",
		.help = "The write that quiets the device",
		.type = KEY_MAP,
		.keys = acknowledge_keys,
		.if_incomplete =
			"'acknowledge' needs both keys; write it like {offset: 0x1c, value: 1}",
	},
	{
		.name = "limit",
		.help = "Faster interrupts are throttled; 100kHz by default",
		.type = KEY_RATE,
		.read = read_limit,
	},
	{
		.name = "unguarded",
		.help = "Run even with no other core to enforce the budget",
		.type = KEY_BOOLEAN,
		.field = IN_TASK(config.flags),
		.flag = HYPLET_TASK_UNGUARDED,
	},
	{},
};

/* A circuit has these four rows too. */
#define DESCRIPTION_KEY                               \
	{                                             \
		.name = "description",                \
		.help = "Shown by status",            \
		.type = KEY_TEXT,                     \
		.field = IN_TASK(config.description), \
		.read = read_description,             \
	}

#define RUNTIME_KEY                                                                 \
	{                                                                           \
		.name = "runtime",                                                  \
		.help = "Where the task runs; offline, on a held core, by default", \
		.type = KEY_CHOICE,                                                 \
		.field = IN_TASK(runtime),                                          \
		.choices = runtime_choices,                                         \
	}

#define CPU_KEY                                                   \
	{                                                         \
		.name = "cpu",                                    \
		.help = "Tasks that name the same core share it", \
		.type = KEY_INTEGER,                              \
		.field = IN_TASK(config.cpu),                     \
		.most = HYPLET_MAX_CPUS - 1,                      \
		.keyword = "auto",                                \
	}

#define TRACE_KEY                                                                           \
	{                                                                                   \
		.name = "trace",                                                            \
		.help = "Record the latest cycles, for `offletctl trace`; true by default", \
		.type = KEY_BOOLEAN,                                                        \
		.field = IN_TASK(trace),                                                    \
	}

const struct key task_keys[] = {
	DESCRIPTION_KEY,
	RUNTIME_KEY,
	CPU_KEY,
	{
		.name = "rate",
		.help = "How often a cycle starts; with max, as soon as the last one ends",
		.type = KEY_RATE,
		.keyword = "max",
		.read = read_rate,
	},
	{
		.name = "period",
		.help = "The time from one cycle's start to the next",
		.type = KEY_DURATION,
		.read = read_period,
	},
	{
		.name = "phase",
		.help = "Deadlines fall at k * period + phase",
		.type = KEY_DURATION,
		.field = IN_TASK(config.phase_ns),
	},
	{
		.name = "interrupt",
		.help = "What runs the hyplet, in place of a rate",
		.type = KEY_MAP,
		.keys = interrupt_keys,
	},
	{
		.name = "budget",
		.help = "For one call of the hyplet; by default what it declares, or else half the period",
		.type = KEY_DURATION,
		.field = IN_TASK(config.budget_ns),
	},
	{
		.name = "grace",
		.help = "How far a call may pass its budget; the larger of the budget and 20us by default",
		.type = KEY_DURATION,
		.field = IN_TASK(config.grace_ns),
	},
	{
		.name = "memory",
		.help = "How much the hyplet may map; 64MiB by default",
		.type = KEY_SIZE,
		.field = IN_TASK(config.memory_limit),
		.most = HYPLET_MAX_MEMORY,
		.out_of_range = "%s is too much; a hyplet may map up to 1GiB",
	},
	TRACE_KEY,
	{
		.name = "trust_gpio_driver",
		.help = "Use a GPIO driver that is not known to be safe on a held core",
		.type = KEY_BOOLEAN,
		.field = IN_TASK(trust_gpio_driver),
	},
	{
		.name = "offlet",
		.help = "What reads and drives the lines in each cycle",
		.type = KEY_OFFLET,
		.read = read_offlet,
	},
	{
		.name = "hyplet",
		.help = "The function that each cycle calls",
		.type = KEY_SECTION,
		.keys = hyplet_keys,
	},
	{
		.name = "feed",
		.help = "The rows for a hyplet that has HYP_FEED columns",
		.type = KEY_SECTION,
		.keys = feed_keys,
	},
	{
		.name = "safe_if",
		.help = "In a circuit: the outputs are safe while any of these conditions holds",
		.type = KEY_TEXT_LIST,
		.most = HYPLET_MAX_CONDITIONS,
		.read = read_conditions,
	},
	{},
};

static const struct key record_keys[] = {
	{
		.name = "rate",
		.help = "How often a row is recorded",
		.type = KEY_RATE,
		.read = read_rate,
	},
	{
		.name = "period",
		.help = "The time from one row to the next",
		.type = KEY_DURATION,
		.read = read_period,
	},
	{
		.name = "values",
		.help = "The columns, each as MEMBER.VALUE",
		.type = KEY_TEXT_LIST,
		.required = true,
		.most = HYPLET_MAX_VARIABLES,
		.read = read_recorded,
	},
	{},
};

const struct key circuit_keys[] = {
	DESCRIPTION_KEY,
	RUNTIME_KEY,
	CPU_KEY,
	TRACE_KEY,
	{
		.name = "tasks",
		.help = "Makes the file a circuit: its members by name, each with the keys of a task",
		.type = KEY_MEMBERS,
		.required = true,
	},
	{
		.name = "record",
		.help = "The rows of a circuit",
		.type = KEY_MAP,
		.keys = record_keys,
		.if_incomplete =
			"'record' has no 'values'; write it like {rate: 100Hz, values: [wheel.speed]}",
	},
	{},
};
