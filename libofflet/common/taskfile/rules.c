// SPDX-License-Identifier: MIT
/* Defaults, and the rules that span several keys. */
#include "engine/offlets/settings.h"
#include "reader.h"
#include "common/util/text.h"

#define MILLISECOND_NS 1000000
#define SONAR_PERIOD_NS 60000000
#define ROOM_MILLICELSIUS 20000

static const struct node *top(const struct reader *reader, const char *key)
{
	return node_find(reader->root, key);
}

static const struct node *within(const struct reader *reader, const char *section, const char *key)
{
	return top(reader, section) ? node_find(top(reader, section), key) : NULL;
}

static uint64_t period_ns(const struct reader *reader)
{
	return reader->config->period_ns / reader->config->period_divisor;
}

static const struct node *period_node(const struct reader *reader)
{
	return top(reader, "period") ?: top(reader, "rate") ?: within(reader, "interrupt", "timer");
}

/* Exactly one of @keys must be in @map. Returns whether that is so. */
static bool one_of(struct reader *reader, const struct node *map, const char *const *keys,
		   const char *missing)
{
	const char *const *first = NULL;
	bool alone = true;

	for (; *keys; keys++) {
		const struct node *value = node_find(map, *keys),
				  *other = first ? node_find(map, *first) : NULL;

		if (value && other) {
			reader_error(reader, (value->at.line < other->at.line ? other : value)->at,
				     "both '%s' and '%s' are given; keep one of them", *first,
				     *keys);
			alone = false;
		} else if (value) {
			first = keys;
		}
	}
	if (!first)
		reader_error(reader, map->at, "%s", missing);
	return first && alone;
}

static void only_with(struct reader *reader, const char *key, bool allowed, const char *needs)
{
	const struct node *value = within(reader, "interrupt", key);

	if (value && !allowed)
		reader_error(reader, value->at, "'%s' has no meaning here; it goes with %s", key,
			     needs);
}

static void check_interrupt(struct reader *reader, const struct node *interrupt)
{
	static const char *const kinds[] = { "line", "timer", "irq", "device", NULL };
	const struct hyplet_config *config = reader->config;
	bool routed = config->trigger == HYPLET_ON_ROUTED_IRQ;

	if (interrupt->kind != NODE_MAP ||
	    !one_of(reader, interrupt, kinds,
		    "the interrupt has no source; add 'line', 'timer', 'irq' or 'device'"))
		return;
	only_with(reader, "edge", config->trigger == HYPLET_ON_EDGE, "'line'");
	only_with(reader, "index", routed, "'device'");
	only_with(reader, "acknowledge", routed, "'device'");
	only_with(reader, "unguarded", !routed, "'line', 'timer' or 'irq'");
	only_with(reader, "limit", config->trigger != HYPLET_ON_HRTIMER,
		  "'line', 'irq' or 'device'");
	if (!top(reader, "hyplet"))
		reader_error(reader, interrupt->at,
			     "an interrupt needs a hyplet to run; add 'hyplet'");
	if (reader->task->runtime != RUNTIME_OFFLINE)
		reader_error(reader, reader->task->runtime_at,
			     "this runtime takes no interrupts; remove 'runtime'");
	if (!routed && config->cpu != TASKFILE_AUTO_CPU)
		reader_error(reader, reader->task->cpu_at,
			     "this hyplet runs wherever Linux takes the interrupt; remove 'cpu'");
	if (reader->has_period && period_ns(reader) < HYPLET_MIN_ONLINE_PERIOD_NS)
		reader_error(
			reader, period_node(reader)->at,
			"this timer would starve Linux; give 10us or more, or use 'rate' on a held core");
	if (top(reader, "offlet") && (routed || reader->offlet & ~(FOR_TIMER | FOR_POLLER)))
		reader_error(reader, reader->task->type_at,
			     "this offlet can't run on this interrupt; %s",
			     routed ? "remove 'offlet'" : "use timer or poller");
}

static void check_phase(struct reader *reader)
{
	const struct node *phase = top(reader, "phase");

	if (phase && reader->config->trigger != HYPLET_ON_PERIOD)
		reader_error(reader, phase->at,
			     "only a task with a fixed rate or period has a phase; remove it");
	else if (phase && reader->has_period && reader->config->phase_ns >= period_ns(reader))
		reader_error(
			reader, phase->at,
			"phase %s is not less than the period %s; give the offset within one period",
			phase->text, text_duration((double)period_ns(reader)).s);
}

static void check_budget(struct reader *reader)
{
	struct hyplet_config *config = reader->config;
	uint64_t most = HYPLET_MOST_BUDGET_NS(config->trigger);
	const struct node *budget = top(reader, "budget");

	if (!reader->has_budget) {
		config->budget_ns = task_default_budget_ns(
			config->trigger, reader->has_period ? period_ns(reader) : 0);
	} else if (reader->has_period && config->budget_ns > period_ns(reader)) {
		reader_error(
			reader, budget->at,
			"budget %s exceeds period %s; lower the budget, or raise the period on line %u",
			budget->text, text_duration((double)period_ns(reader)).s,
			period_node(reader)->at.line);
	} else if (!config->budget_ns || config->budget_ns > most) {
		reader_error(reader, budget->at,
			     "budget %s is out of range; give one above zero and up to %s",
			     budget->text, text_duration((double)most).s);
	}
}

static void check_grace(struct reader *reader)
{
	struct hyplet_config *config = reader->config;
	uint64_t most = HYPLET_MOST_BUDGET_NS(config->trigger);
	const struct node *grace = top(reader, "grace");

	if (!reader->has_grace)
		config->grace_ns = HYPLET_DEFAULT_GRACE_NS(config->budget_ns);
	else if (config->grace_ns > most)
		reader_error(reader, grace->at, "grace %s is out of range; give one up to %s",
			     grace->text, text_duration((double)most).s);
}

static void require(struct reader *reader, const char *key)
{
	if (!within(reader, "offlet", key))
		reader_error(reader, reader->task->type_at,
			     "the %s offlet needs '%s'; add it, with the line that it is wired to",
			     reader->config->offlet, key);
}

/* A ping must have died away before the next. */
static void check_sonar_period(struct reader *reader)
{
	const __s64 *settings = reader->config->settings;
	uint64_t least_ns =
		settings[SONAR_TRIGGER_NS] +
		sonar_round_trip_ns(settings[SONAR_RANGE_UM], settings[SONAR_MILLICELSIUS]);

	/* Whole milliseconds, so that the message's figure is one that passes. */
	least_ns = (least_ns / MILLISECOND_NS + 1) * MILLISECOND_NS;
	if (least_ns < SONAR_PERIOD_NS)
		least_ns = SONAR_PERIOD_NS;
	if (reader->config->trigger == HYPLET_ON_FREE_RUN ||
	    (reader->has_period && period_ns(reader) < least_ns))
		reader_error(
			reader, period_node(reader)->at,
			"under %s the sensor can hear its last ping's echo; raise the period, or give the offlet 'allow_short_period: true'",
			text_duration((double)least_ns).s);
}

static void check_ultrasonic(struct reader *reader)
{
	const struct draft_line *echo = &reader->inputs.at[0];

	require(reader, "trigger");
	require(reader, "echo");
	if (!within(reader, "offlet", "temperature"))
		reader->config->settings[SONAR_MILLICELSIUS] = ROOM_MILLICELSIUS;
	if (!reader->allow_short_period)
		check_sonar_period(reader);
	if (echo->pin.debounce_ns)
		reader_error(
			reader, echo->debounce_at,
			"a debounce would hide near echoes, and the sonar ignores noise by itself; remove 'debounce'");
}

static void check_infrared(struct reader *reader)
{
	uint64_t period = reader->has_period ? period_ns(reader) : NSEC_PER_SEC;
	__s64 *timeout = &reader->config->settings[INFRARED_TIMEOUT_NS];
	struct draft_line *receiver = &reader->inputs.at[0];

	require(reader, "emitter");
	require(reader, "receiver");
	/* The receiver needs about as long to go dark as to see the light. */
	if (!reader->has_timeout)
		*timeout = (__s64)period / 2;
	else if (*timeout <= 0 || (uint64_t)*timeout >= period)
		reader_error(reader, within(reader, "offlet", "timeout")->at,
			     "this timeout is out of range; give one above zero and under %s",
			     text_duration((double)period).s);

	if (receiver->pin.debounce_ns && (uint64_t)*timeout + receiver->pin.debounce_ns >= period)
		reader_error(reader, receiver->debounce_at,
			     "the timeout and this debounce don't fit in %s; lower one of them",
			     text_duration((double)period).s);
	/* The offlet does this itself, since the line's own filter would add to every delay. */
	reader->config->settings[INFRARED_DEBOUNCE_NS] = receiver->pin.debounce_ns;
	receiver->pin.debounce_ns = 0;
}

static void check_offlet(struct reader *reader)
{
	if (!top(reader, "offlet") && top(reader, "interrupt"))
		COPY_TEXT(reader->config->offlet, "timer");
	else if (!top(reader, "offlet"))
		reader_error(reader, reader->root->at,
			     "the task has no offlet; add one, such as 'offlet: {type: timer}'");

	if (reader->offlet == FOR_TIMER)
		reader->config->settings[0] = reader->outputs.at[0].pin.safe == HYPLET_SAFE_ACTIVE;
	else if (reader->offlet == FOR_ULTRASONIC)
		check_ultrasonic(reader);
	else if (reader->offlet == FOR_INFRARED)
		check_infrared(reader);
	else if (reader->offlet == FOR_OUTSIDE && reader->task->runtime != RUNTIME_OFFLINE)
		reader_error(reader, reader->task->runtime_at,
			     "a module's offlet runs only on a held core; remove 'runtime'");
	if (reader->offlet == FOR_POLLER && !within(reader, "offlet", "inputs") &&
	    !within(reader, "offlet", "outputs"))
		reader_error(
			reader, reader->task->type_at,
			"the poller has no lines; add 'inputs' or 'outputs', or use the timer");
}

/* A debounce has to look at its line again after a change, and only a clock makes sure of that. */
static void check_debounces(struct reader *reader)
{
	enum hyplet_trigger trigger = reader->config->trigger;

	if (reader->interrupt_line.pin.debounce_ns)
		reader_error(
			reader, reader->interrupt_line.debounce_at,
			"an interrupt's line can't be debounced; poll it at a rate, or give the interrupt a 'limit'");
	if (HYPLET_IS_PERIODIC(trigger) || trigger == HYPLET_ON_FREE_RUN)
		return;
	for (size_t i = 0; i < reader->inputs.count; i++)
		if (reader->inputs.at[i].pin.debounce_ns)
			reader_error(
				reader, reader->inputs.at[i].debounce_at,
				"this line is read only at interrupts, too seldom to debounce; use a rate or a timer, or remove 'debounce'");
}

static int by_name(const void *a, const void *b)
{
	return strcasecmp(((const struct draft_line *)a)->pin.name,
			  ((const struct draft_line *)b)->pin.name);
}

static void add_wire(struct reader *reader, const struct draft_line *line, struct hyplet_pin *pin,
		     bool is_output)
{
	struct taskfile *task = reader->task;

	*pin = line->pin;
	for (size_t i = 0; *pin->chip && i < task->wire_count; i++)
		if (!strcmp(task->wires[i].pin->chip, pin->chip))
			reader_error(reader, line->at,
				     "line %s is also used for '%s'; give each its own", pin->chip,
				     task->wires[i].pin->name);
	task->wires[task->wire_count++] = (struct wire){ pin, line->at, is_output };
}

static __u32 add_wires(struct reader *reader, struct draft_lines *lines, struct hyplet_pin *pins,
		       bool is_output)
{
	qsort(lines->at, lines->count, sizeof(lines->at[0]), by_name);
	for (size_t i = 0; i < lines->count; i++)
		add_wire(reader, &lines->at[i], &pins[i], is_output);
	return lines->count;
}

void apply_rules(struct reader *reader)
{
	static const char *const triggers[] = { "rate", "period", "interrupt", NULL };
	struct hyplet_config *config = reader->config;

	if (one_of(reader, reader->root, triggers,
		   "the task has no rate; add one, such as 'rate: 1kHz' or 'period: 1ms'")) {
		if (top(reader, "interrupt"))
			check_interrupt(reader, top(reader, "interrupt"));
		check_phase(reader);
	}
	check_budget(reader);
	check_grace(reader);
	check_offlet(reader);
	check_debounces(reader);

	config->input_count = add_wires(reader, &reader->inputs, config->inputs, false);
	config->output_count = add_wires(reader, &reader->outputs, config->outputs, true);
	if (config->trigger == HYPLET_ON_EDGE)
		add_wire(reader, &reader->interrupt_line, &config->interrupt.line, false);
	if (reader->task->trust_gpio_driver)
		config->flags |= HYPLET_TASK_ANY_DRIVER;
	if (top(reader, "hyplet"))
		config->flags |= HYPLET_TASK_HAS_HYPLET;
}
