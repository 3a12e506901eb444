// SPDX-License-Identifier: GPL-2.0-only
/* User space has checked all this, with better messages. Check it again before trusting it. */
#include "config_check.h"

#include <linux/ctype.h>

#include "engine/bus/transfer.h"
#include "engine/offlets/builtin.h"
#include "support/support.h"

#define MAX_PIN_COST_NS 1000000

#define terminate(text) ((text)[sizeof(text) - 1] = '\0')

/* Names appear in /proc and as the consumers of lines. They may be UTF-8. */
static bool is_plain(const char *name)
{
	for (const char *at = name; *at; at++)
		if ((u8)*at <= ' ' || *at == '\x7f')
			return false;
	return *name;
}

/* This also terminates each pin's strings. */
static bool pins_are_valid(struct hyplet_pin *pins, u32 count)
{
	for (struct hyplet_pin *pin = pins; pin < pins + count; pin++) {
		terminate(pin->name);
		terminate(pin->chip);
		if (pin->offset >= U16_MAX || pin->cost_ns > MAX_PIN_COST_NS ||
		    pin->active_low > 1 || pin->bias > HYPLET_BIAS_NONE ||
		    pin->safe > HYPLET_SAFE_HOLD || pin->drive > HYPLET_OPEN_DRAIN ||
		    pin->debounce_ns > HYPLET_MAX_DEBOUNCE_NS)
			return false;
	}
	return true;
}

static bool period_is_valid(const struct hyplet_config *config)
{
	u64 ns;

	if (!HYPLET_IS_PERIODIC(config->trigger))
		return true;
	if (!config->period_divisor)
		return false;
	ns = config->period_ns / config->period_divisor;
	return ns >= HYPLET_LEAST_PERIOD_NS(config->trigger) && ns <= HYPLET_MAX_PERIOD_NS &&
	       config->phase_ns <= ns;
}

static bool line_count_suits(const struct offlet_descriptor *offlet,
			     enum offlet_direction direction, u32 count)
{
	u32 least = 0, most = 0;

	for (u32 i = 0; i < offlet_line_keys(offlet); i++) {
		const struct offlet_line *line = &offlet->lines[i];

		if (line->direction != direction)
			continue;
		if (line->is_map) {
			most += HYPLET_MAX_PINS;
			continue;
		}
		most++;
		if (line->required)
			least++;
	}
	return count >= least && count <= most;
}

/* Only a built-in offlet has a descriptor. Any other checks for itself, in its setup(). */
static bool offlet_accepts(const struct hyplet_config *config)
{
	const struct offlet_descriptor *offlet = offlet_descriptor_find(config->offlet);

	if (!bus_config_is_valid(config, offlet ? offlet->protocol : HYPLET_NO_BUS))
		return false;
	if (!offlet)
		return true;
	for (u32 i = 0; i < HYPLET_MAX_SETTINGS; i++) {
		const struct offlet_setting *setting = &offlet->settings[i];

		if (!setting->name || setting->role == OFFLET_SETTING_CHECK_ONLY)
			continue;
		if (!offlet_setting_allows(setting, config->settings[i]))
			return false;
	}
	return line_count_suits(offlet, OFFLET_INPUT, config->input_count) &&
	       line_count_suits(offlet, OFFLET_OUTPUT, config->output_count);
}

static bool kind_is_valid(const struct hyplet_config *config)
{
	if (config->flags & ~HYPLET_TASK_FLAGS || config->trigger >= HYPLET_TRIGGERS)
		return false;
	/* With no clock of its own, a task exists only to call its hyplet. */
	return !HYPLET_IS_ON_DEMAND(config->trigger) || config->flags & HYPLET_TASK_HAS_HYPLET;
}

static bool cpu_is_valid(const struct hyplet_config *config)
{
	/* An online task runs wherever its event happens, so it names no CPU. */
	if (HYPLET_IS_ONLINE(config->trigger))
		return config->cpu == -1;
	return config->cpu >= 0 && config->cpu < HYPLET_MAX_CPUS;
}

static bool budget_is_valid(const struct hyplet_config *config)
{
	u64 most_ns = HYPLET_MOST_BUDGET_NS(config->trigger);

	if (config->flags & HYPLET_TASK_HAS_HYPLET && !config->budget_ns)
		return false;
	return config->budget_ns <= most_ns && config->grace_ns <= most_ns;
}

static bool lines_are_valid(struct hyplet_config *config)
{
	if (config->input_count > HYPLET_MAX_PINS || config->output_count > HYPLET_MAX_PINS)
		return false;
	return pins_are_valid(config->inputs, config->input_count) &&
	       pins_are_valid(config->outputs, config->output_count);
}

static bool interrupt_is_valid(struct hyplet_interrupt *interrupt)
{
	return pins_are_valid(&interrupt->line, 1) && interrupt->edge <= HYPLET_EDGE_BOTH &&
	       interrupt->min_gap_ns <= HYPLET_MAX_PERIOD_NS;
}

static bool feed_is_valid(const struct hyplet_feed_config *feed)
{
	return feed->counts_underruns <= 1 && feed->repeats <= 1 &&
	       feed->capacity <= HYPLET_MAX_FEED_ROWS;
}

static int config_check(struct hyplet_config *config, char *why)
{
	terminate(config->name);
	terminate(config->description);
	terminate(config->origin);
	terminate(config->offlet);
	terminate(config->interrupt.device);
	if (!is_plain(config->name) || !kind_is_valid(config))
		return refuse(why, -EINVAL, "the task's name, flags or trigger is not valid");
	if (!cpu_is_valid(config))
		return refuse(why, -EINVAL, "the task's CPU is not valid");
	if (!period_is_valid(config) || !budget_is_valid(config) ||
	    config->memory_limit > HYPLET_MAX_MEMORY)
		return refuse(why, -EINVAL, "the task's period, budget or memory is out of range");
	if (!lines_are_valid(config) || !interrupt_is_valid(&config->interrupt))
		return refuse(why, -EINVAL, "the task's lines or interrupt are not valid");
	if (!feed_is_valid(&config->feed))
		return refuse(why, -EINVAL, "the task's feed is not valid");
	if (!offlet_accepts(config))
		return refuse(why, -EINVAL, "the %s offlet refuses these lines or settings",
			      config->offlet);
	return 0;
}

static bool is_alone(const struct hyplet_config *config)
{
	return !memchr_inv(&config->circuit, 0, sizeof(config->circuit)) &&
	       strcmp(config->offlet, HYPLET_HEAD_OFFLET) != 0;
}

static bool is_head(const struct hyplet_config *config)
{
	return config->trigger == HYPLET_ON_PERIOD && !strcmp(config->offlet, HYPLET_HEAD_OFFLET) &&
	       !(config->flags & HYPLET_TASK_HAS_HYPLET) && !config->input_count &&
	       !config->output_count;
}

static bool is_member(const struct hyplet_config *config)
{
	return !HYPLET_IS_RPC(config->trigger) && strcmp(config->offlet, HYPLET_HEAD_OFFLET) != 0;
}

static bool part_is_valid(const struct hyplet_config *configs, unsigned int part,
			  unsigned int parts)
{
	const struct hyplet_config *config = &configs[part];
	const struct hyplet_membership *circuit = &config->circuit;

	if (circuit->parts != parts || circuit->part != part || circuit->reads > HYPLET_MAX_LINKS ||
	    circuit->feeds > HYPLET_MAX_LINKS)
		return false;
	if (config->flags & HYPLET_TASK_EMBEDDED || config->program)
		return false;
	for (unsigned int other = 0; other < part; other++)
		if (!strcmp(configs[other].name, config->name))
			return false;
	return part ? is_member(config) : is_head(config);
}

int configs_check(struct hyplet_config *configs, unsigned int parts, char *why)
{
	for (unsigned int part = 0; part < parts; part++) {
		int err = config_check(&configs[part], why);

		if (err)
			return err;
		if (parts == 1 ? !is_alone(configs) : !part_is_valid(configs, part, parts))
			return refuse(why, -EINVAL, "the task's place in its circuit is not valid");
	}
	return 0;
}

int variables_check(struct hyplet_variables *variables)
{
	if (variables->count > HYPLET_MAX_VARIABLES)
		return -EINVAL;
	for (u64 i = 0; i < variables->count; i++) {
		terminate(variables->at[i].name);
		variables->at[i].is_null = false;
		variables->at[i].is_added = false;
		memset(variables->at[i].wired_to, 0, sizeof(variables->at[i].wired_to));
		if (variables->at[i].type > HYPLET_DOUBLE)
			return -EINVAL;
	}
	return 0;
}

/* Rows are keyed by their columns' names, and another module's offlet chooses its own. */
int columns_check(const struct hyplet_variables *columns, const char *offlet, char *why)
{
	for (u64 i = 0; i < columns->count; i++) {
		const char *name = columns->at[i].name;
		bool repeated = !strcmp(name, "time_ns") || !strcmp(name, "seq");

		for (u64 earlier = 0; earlier < i; earlier++)
			repeated |= !strcmp(name, columns->at[earlier].name);
		if (repeated)
			return refuse(
				why, -EINVAL,
				"the %s offlet's rows would have two columns named %s; rename one",
				offlet, name);
	}
	return 0;
}
