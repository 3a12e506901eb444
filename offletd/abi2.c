// SPDX-License-Identifier: MIT
#include "abi2.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

/* If one of these fails, give abi2.h its own copy of the type as it was, and convert it below. */
static_assert(sizeof(struct hyplet_pin) == 120, "a pin has changed since ABI 2");
static_assert(sizeof(struct hyplet_interrupt) == 216, "an interrupt has changed since ABI 2");
static_assert(sizeof(struct hyplet_fault) == 32, "a fault has changed since ABI 2");
static_assert(HYPLET_BUCKET_BITS == 7, "the histogram has changed since ABI 2");
static_assert(sizeof(struct abi2_status) == 46856, "this is not the released layout");

/* The daemon passes these on unconverted. If one fails, take its request out of abi2_takes(). */
static_assert(HYPLET_SET == 0x4108b848, "HYPLET_SET has changed since ABI 2");
static_assert(HYPLET_CLEAR_STATS == 0x4004b84a, "HYPLET_CLEAR_STATS has changed since ABI 2");
static_assert(HYPLET_WATCH == 0x4004b84b &&
		      offsetof(struct hyplet_shared, received) == ABI2_SHARED_SIZE,
	      "the rings have changed since ABI 2");

bool abi2_takes(unsigned long command)
{
	return command == HYPLET_SET || command == HYPLET_CLEAR_STATS || command == HYPLET_WATCH;
}

/* By ABI 2's number. Later reasons may lie anywhere among these. */
static const enum hyplet_reason reasons[] = {
	[0] = HYPLET_OK,
	[1] = HYPLET_RUNAWAY,
	[2] = HYPLET_BAD_ACCESS,
	[3] = HYPLET_BAD_JUMP,
	[4] = HYPLET_STACK_OVERFLOW,
	[5] = HYPLET_BAD_INSTRUCTION,
	[6] = HYPLET_FLOATING_POINT,
	[7] = HYPLET_BREAKPOINT,
	[8] = HYPLET_SYSCALL,
	[9] = HYPLET_OFFLET_FAULT,
	[10] = HYPLET_UNMAPPED,
	[11] = HYPLET_NEXT_UNSUPPORTED,
	[12] = HYPLET_TOO_LATE,
	[13] = HYPLET_PROCESS_GONE,
	[14] = HYPLET_DEVICE_GONE,
	[15] = HYPLET_CORE_LOST,
	[16] = HYPLET_LINUX_GONE,
};

/* A thread task's status is in memory that the task can write, so the number may be anything. */
static __u64 convert_reason(__u64 old)
{
	if (old >= sizeof(reasons) / sizeof(reasons[0]))
		return HYPLET_REASONS;
	return reasons[old];
}

void abi2_config_convert(const struct abi2_config *old, struct hyplet_config *config)
{
	memset(config, 0, sizeof(*config));
	memcpy(config->name, old->name, sizeof(old->name));
	memcpy(config->description, old->description, sizeof(old->description));
	memcpy(config->offlet, old->offlet, sizeof(old->offlet));
	config->flags = old->flags;
	config->trigger = old->trigger;
	config->cpu = old->cpu;
	config->input_count = old->input_count;
	config->output_count = old->output_count;
	config->fingerprint = old->fingerprint;
	config->period_ns = old->period_ns;
	config->period_divisor = old->period_divisor;
	config->phase_ns = old->phase_ns;
	config->budget_ns = old->budget_ns;
	config->memory_limit = old->memory_limit;
	memcpy(config->settings, old->settings, sizeof(old->settings));
	config->interrupt = old->interrupt;
	memcpy(config->inputs, old->inputs, sizeof(old->inputs));
	memcpy(config->outputs, old->outputs, sizeof(old->outputs));
}

void abi2_config_restore(const struct hyplet_config *config, struct abi2_config *old)
{
	memcpy(old->name, config->name, sizeof(old->name));
	memcpy(old->description, config->description, sizeof(old->description));
	memcpy(old->offlet, config->offlet, sizeof(old->offlet));
	old->flags = config->flags;
	old->trigger = config->trigger;
	old->cpu = config->cpu;
	old->input_count = config->input_count;
	old->output_count = config->output_count;
	old->fingerprint = config->fingerprint;
	old->period_ns = config->period_ns;
	old->period_divisor = config->period_divisor;
	old->phase_ns = config->phase_ns;
	old->budget_ns = config->budget_ns;
	old->memory_limit = config->memory_limit;
	memcpy(old->settings, config->settings, sizeof(old->settings));
	old->interrupt = config->interrupt;
	memcpy(old->inputs, config->inputs, sizeof(old->inputs));
	memcpy(old->outputs, config->outputs, sizeof(old->outputs));
	/* There, those bits are the upper half of the bias. */
	for (size_t i = 0; i < HYPLET_MAX_PINS; i++)
		old->inputs[i].bank = old->outputs[i].bank = 0;
}

static void convert_stats(const struct abi2_stats *old, struct hyplet_stats *stats)
{
	stats->count = old->count;
	stats->sum_ns = old->sum_ns;
	stats->squares_low = old->squares_low;
	stats->squares_high = old->squares_high;
	stats->min_ns = old->min_ns;
	stats->max_ns = old->max_ns;
	stats->max_at_ns = old->max_at_ns;
	stats->max_gap_ns = old->max_gap_ns;
	memcpy(stats->buckets, old->buckets, sizeof(old->buckets));
}

static void convert_counters(const struct abi2_counters *old, struct hyplet_counters *counters)
{
	counters->cycles = old->cycles;
	counters->missed = old->missed;
	counters->overruns = old->overruns;
	counters->throttled = old->throttled;
	counters->runaways = old->runaways;
	counters->faults = old->faults;
}

static void convert_variables(const struct abi2_variables *old, struct hyplet_variables *variables)
{
	variables->count = old->count;
	for (size_t i = 0; i < sizeof(old->at) / sizeof(old->at[0]); i++) {
		memcpy(variables->at[i].name, old->at[i].name, sizeof(old->at[i].name));
		variables->at[i].type = old->at[i].type;
		variables->at[i].is_null = old->at[i].is_null;
		variables->at[i].bits = old->at[i].bits;
	}
}

void abi2_status_convert(const struct abi2_status *old, struct hyplet_status *status)
{
	memset(status, 0, sizeof(*status));
	status->id = old->id;
	status->state = old->state;
	status->pid = old->pid;
	status->injected = old->injected;
	status->started_ns = old->started_ns;
	status->ended_ns = old->ended_ns;
	status->lost = old->lost;
	status->fault = old->fault;
	status->fault.reason = convert_reason(old->fault.reason);
	memcpy(status->place.symbol, old->place.symbol, sizeof(old->place.symbol));
	memcpy(status->place.file, old->place.file, sizeof(old->place.file));
	status->place.line = old->place.line;
	convert_variables(&old->values, &status->values);
	convert_variables(&old->params, &status->params);
	convert_counters(&old->counters, &status->counters);
	abi2_config_convert(&old->config, &status->config);
	status->config.flags |= HYPLET_TASK_UNTRACED;
	convert_stats(&old->lateness, &status->lateness);
}
