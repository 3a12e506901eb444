// SPDX-License-Identifier: MIT
/* The second pass: the rules and defaults that involve several keys. */
#include "reader.h"
#include "common/util/text.h"

uint64_t reader_period_ns(const struct reader *reader)
{
	return reader->config->period_ns / reader->config->period_divisor;
}

const struct node *reader_period_node(const struct reader *reader)
{
	const struct node *node = reader_find(reader, "period");

	if (!node)
		node = reader_find(reader, "rate");
	if (!node)
		node = reader_find(reader, "interrupt.timer");
	return node;
}

/* The tree is freed after this pass, but later checks still have to point into the file. */
static void keep_positions(struct reader *reader)
{
	const struct node *hyplet = reader_find(reader, "hyplet");
	struct taskfile *task = reader->task;

	task->cpu_at = reader_position(reader, "cpu");
	task->interrupt_at = reader_position(reader, "interrupt");
	task->device_at = reader_position(reader, "interrupt.device");
	task->budget_at = reader_position(reader, "budget");
	/* A member that has no runtime of its own keeps the position of the circuit's. */
	if (reader_find(reader, "runtime"))
		task->runtime_at = reader_position(reader, "runtime");
	if (reader_period_node(reader))
		task->period_at = reader_period_node(reader)->at;
	task->function_at = reader_position(reader, "hyplet.function");
	if (hyplet && hyplet->kind != NODE_MAP)
		task->hyplet_at = hyplet->at;
	else
		task->hyplet_at = reader_position(reader, "hyplet.file");
}

/* Some of the config says only that a key is there. */
static void note_present_keys(struct reader *reader)
{
	struct hyplet_config *config = reader->config;

	if (reader_find(reader, "interrupt.device"))
		config->trigger = HYPLET_ON_ROUTED_IRQ;
	else if (reader_find(reader, "interrupt.irq"))
		config->trigger = HYPLET_ON_LINUX_IRQ;
	else if (reader_find(reader, "interrupt.timer"))
		config->trigger = HYPLET_ON_HRTIMER;
	else if (reader_find(reader, "interrupt.line"))
		config->trigger = HYPLET_ON_EDGE;

	if (reader_find(reader, "interrupt.acknowledge"))
		config->interrupt.acknowledge = true;
	if (reader_find(reader, "hyplet"))
		config->flags |= HYPLET_TASK_HAS_HYPLET;
	reader->task->has_own_budget = reader_find(reader, "budget");
	reader->task->has_own_runtime = reader_find(reader, "runtime");
	reader->task->has_own_grace = reader_find(reader, "grace");
}

bool check_one_of(struct reader *reader, const struct node *map, const char *const *keys,
		  const char *if_missing)
{
	const struct node *first = NULL;
	const char *first_key = NULL;
	bool alone = true;

	for (; *keys; keys++) {
		const struct node *value = node_find(map, *keys);

		if (value && first) {
			const struct node *later = value->at.line < first->at.line ? first : value;

			reader_error(reader, later->at,
				     "both '%s' and '%s' are given; keep one of them", first_key,
				     *keys);
			alone = false;
		} else if (value) {
			first = value;
			first_key = *keys;
		}
	}
	if (!first)
		reader_error(reader, map->at, "%s", if_missing);
	return first && alone;
}

/* Refuse the interrupt's @key, if it has one. It belongs with the @sources. */
static void refuse_interrupt_key(struct reader *reader, const char *key, const char *sources)
{
	const struct node *value = node_find(reader_find(reader, "interrupt"), key);

	if (value)
		reader_error(reader, value->at, "'%s' has no meaning here; it goes with %s", key,
			     sources);
}

static void check_interrupt_keys(struct reader *reader)
{
	enum hyplet_trigger trigger = reader->config->trigger;

	if (trigger != HYPLET_ON_EDGE)
		refuse_interrupt_key(reader, "edge", "'line'");
	if (trigger == HYPLET_ON_ROUTED_IRQ) {
		refuse_interrupt_key(reader, "unguarded", "'line', 'timer' or 'irq'");
	} else {
		refuse_interrupt_key(reader, "index", "'device'");
		refuse_interrupt_key(reader, "acknowledge", "'device'");
	}
	if (trigger == HYPLET_ON_HRTIMER)
		refuse_interrupt_key(reader, "limit", "'line', 'irq' or 'device'");
}

/* An online core has no slack in which to poll an offlet, and runs none from another module. */
static bool needs_held_core(const struct offlet_descriptor *offlet)
{
	return offlet == &outside_offlet || offlet->ops.poll || offlet->protocol;
}

static void check_interrupt_offlet(struct reader *reader)
{
	if (!reader_find(reader, "offlet"))
		return;
	if (reader->config->trigger == HYPLET_ON_ROUTED_IRQ)
		reader_error(reader, reader->task->type_at,
			     "this offlet can't run on this interrupt; remove 'offlet'");
	else if (reader->offlet && needs_held_core(reader->offlet))
		reader_error(reader, reader->task->type_at,
			     "this offlet can't run on this interrupt; use timer or poller");
}

static void check_interrupt(struct reader *reader)
{
	static const char *const sources[] = { "line", "timer", "irq", "device", NULL };
	const struct node *interrupt = reader_find(reader, "interrupt");
	const struct hyplet_config *config = reader->config;
	uint64_t period_ns = reader_period_ns(reader);

	if (!interrupt || interrupt->kind != NODE_MAP)
		return;
	if (!check_one_of(reader, interrupt, sources,
			  "the interrupt has no source; add 'line', 'timer', 'irq' or 'device'"))
		return;
	check_interrupt_keys(reader);
	if (!reader_find(reader, "hyplet"))
		reader_error(reader, interrupt->at,
			     "an interrupt needs a hyplet to run; add 'hyplet'");
	if (reader->task->runtime != RUNTIME_OFFLINE)
		reader_error(reader, reader->task->runtime_at,
			     "this runtime takes no interrupts; remove 'runtime'");
	if (config->trigger != HYPLET_ON_ROUTED_IRQ && config->cpu != TASKFILE_AUTO_CPU)
		reader_error(reader, reader->task->cpu_at,
			     "this hyplet runs wherever Linux takes the interrupt; remove 'cpu'");
	if (period_ns && period_ns < HYPLET_MIN_ONLINE_PERIOD_NS)
		reader_error(
			reader, reader_period_node(reader)->at,
			"this timer would starve Linux; give 10us or more, or use 'rate' on a held core");
	check_interrupt_offlet(reader);
}

static void check_phase(struct reader *reader)
{
	const struct node *phase = reader_find(reader, "phase");
	uint64_t period_ns = reader_period_ns(reader);

	if (!phase)
		return;
	if (reader->config->trigger != HYPLET_ON_PERIOD)
		reader_error(reader, phase->at,
			     "only a task with a fixed rate or period has a phase; remove it");
	else if (period_ns && reader->config->phase_ns >= period_ns)
		reader_error(
			reader, phase->at,
			"phase %s is not less than the period %s; give the offset within one period",
			phase->text, text_duration((double)period_ns).s);
}

static void check_trigger(struct reader *reader)
{
	static const char *const triggers[] = { "rate", "period", "interrupt", NULL };

	if (!check_one_of(reader, reader->root, triggers,
			  "the task has no rate; add one, such as 'rate: 1kHz' or 'period: 1ms'"))
		return;
	check_interrupt(reader);
	check_phase(reader);
}

static void check_budget(struct reader *reader)
{
	struct hyplet_config *config = reader->config;
	const struct node *budget = reader_find(reader, "budget");
	uint64_t most_ns = HYPLET_MOST_BUDGET_NS(config->trigger);
	uint64_t period_ns = reader_period_ns(reader);

	if (config->budget_ns == DURATION_UNSET) {
		config->budget_ns = task_default_budget_ns(config->trigger, period_ns);
	} else if (period_ns && config->budget_ns > period_ns) {
		reader_error(
			reader, budget->at,
			"budget %s exceeds period %s; lower the budget, or raise the period on line %u",
			budget->text, text_duration((double)period_ns).s,
			reader_period_node(reader)->at.line);
	} else if (!config->budget_ns || config->budget_ns > most_ns) {
		reader_error(reader, budget->at,
			     "budget %s is out of range; give one above zero and up to %s",
			     budget->text, text_duration((double)most_ns).s);
	}
}

static void check_grace(struct reader *reader)
{
	struct hyplet_config *config = reader->config;
	const struct node *grace = reader_find(reader, "grace");
	uint64_t most_ns = HYPLET_MOST_BUDGET_NS(config->trigger);

	if (config->grace_ns == DURATION_UNSET)
		config->grace_ns = HYPLET_DEFAULT_GRACE_NS(config->budget_ns);
	else if (config->grace_ns > most_ns)
		reader_error(reader, grace->at, "grace %s is out of range; give one up to %s",
			     grace->text, text_duration((double)most_ns).s);
}

static void check_offlet(struct reader *reader)
{
	if (reader->offlet)
		apply_offlet_rules(reader);
	if (reader_find(reader, "offlet"))
		return;
	/* A hyplet may need no lines, and a timer without an output touches none. */
	if (reader_find(reader, "hyplet") || reader_find(reader, "interrupt"))
		choose_timer(reader);
	else
		reader_error(
			reader, reader->root->at,
			"the task has no offlet and no hyplet; add one, such as 'offlet: {type: timer}'");
}

static void check_safe_if(struct reader *reader)
{
	const struct node *safe_if = reader_find(reader, "safe_if");

	if (!safe_if || !reader->members)
		return;
	if (reader->offlet && !reader->config->output_count && !reader->offlet->protocol)
		reader_error(
			reader, safe_if->at,
			"'%s' has no outputs to make safe; move 'safe_if' to the member that drives them",
			taskfile_short_name(reader->task));
	else if (HYPLET_IS_ONLINE(reader->config->trigger))
		reader_error(
			reader, safe_if->at,
			"'%s' runs only at Linux's interrupts, so nothing would make its outputs safe between them; give it a 'rate' in place of 'interrupt', or move the outputs to a member that has one",
			taskfile_short_name(reader->task));
}

/* A debounce has to look at its line again after a change, and only a clock makes sure of that. */
static void check_debounces(struct reader *reader)
{
	const struct hyplet_config *config = reader->config;

	if (reader->interrupt_line.pin.debounce_ns)
		reader_error(
			reader, reader->interrupt_line.debounce_at,
			"an interrupt's line can't be debounced; poll it at a rate, or give the interrupt a 'limit'");
	if (HYPLET_IS_PERIODIC(config->trigger) || config->trigger == HYPLET_ON_FREE_RUN)
		return;
	for (size_t i = 0; i < config->input_count; i++)
		if (config->inputs[i].debounce_ns)
			reader_error(
				reader, reader->inputs.lines[i].debounce_at,
				"this line is read only at interrupts, too seldom to debounce; use a rate or a timer, or remove 'debounce'");
}

static void check_feed(struct reader *reader)
{
	const struct node *feed = reader_find(reader, "feed");
	struct taskfile *task = reader->task;

	if (!feed)
		return;
	task->feed_at = feed->at;
	task->feed_file_at = feed->at;
	if (feed->kind == NODE_MAP)
		task->feed_file_at = reader_position(reader, "feed.file");
	if (!reader_find(reader, "hyplet"))
		reader_error(reader, feed->at,
			     "only a hyplet can take a feed; add one, such as 'hyplet: player'");
	if (!reader->config->feed.repeats)
		return;
	if (!reader_find(reader, "feed.file"))
		reader_error(reader, reader_position(reader, "feed.repeat"),
			     "there is nothing to repeat; give 'feed' a 'file'");
	if (reader_find(reader, "feed.queue"))
		reader_error(reader, reader_position(reader, "feed.queue"),
			     "a feed that repeats has all of its rows at hand; remove 'queue'");
}

void apply_rules(struct reader *reader)
{
	keep_positions(reader);
	note_present_keys(reader);
	check_trigger(reader);
	check_budget(reader);
	check_grace(reader);
	place_lines(reader);
	check_offlet(reader);
	/* This follows the offlet's rules, since an offlet may take a debounce on itself. */
	check_debounces(reader);
	check_safe_if(reader);
	check_feed(reader);
	if (reader->task->trust_gpio_driver)
		reader->config->flags |= HYPLET_TASK_ANY_DRIVER;
	if (!reader->task->trace)
		reader->config->flags |= HYPLET_TASK_UNTRACED;
}

void taskfile_apply_hyplet(struct taskfile *part, uint64_t budget_ns, uint32_t flags)
{
	struct hyplet_config *config = &part->config;
	uint64_t period_ns = config->period_ns / config->period_divisor;
	uint64_t most_ns = HYPLET_MOST_BUDGET_NS(config->trigger);

	if (!(config->flags & HYPLET_TASK_HAS_HYPLET))
		return;
	config->flags |= flags & HYPLET_TASK_HYPLET_FLAGS;
	if (!budget_ns || part->has_own_budget)
		return;
	if (period_ns && period_ns < most_ns)
		most_ns = period_ns;
	config->budget_ns = budget_ns < most_ns ? budget_ns : most_ns;
	if (!part->has_own_grace)
		config->grace_ns = HYPLET_DEFAULT_GRACE_NS(config->budget_ns);
}
