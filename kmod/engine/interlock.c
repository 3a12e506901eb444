// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * safe_if. A gate poses as the driver of each output, so this works for any offlet, and neither the
 * offlet nor its hyplet knows of it. A hold reaches the pins as soon as its core learns of it. A
 * release waits for the end of the member's next cycle, so that no stale level comes back.
 */
#include "circuit.h"

#include "numbers.h"

/* The safe level always gets through, since Linux may ask for it when this core is lost. */
void interlock_gate_set(void *chip, unsigned int offset, int level)
{
	struct gate *gate = chip;

	gate->wanted_level = level;
	if (likely(!gate->part->is_held) || level == gate->safe_level)
		gate->driver_set(gate->driver_chip, offset, level);
}

static void hold(struct part *part)
{
	if (part->is_held || part->has_ended)
		return;
	part->is_held = true;
	for (const struct gate *gate = part->gates; gate < part->gates + part->gate_count; gate++)
		if (gate->safe_level != GATE_HOLDS_ITS_LEVEL)
			gate->driver_set(gate->driver_chip, gate->offset, gate->safe_level);
}

static bool condition_holds(const struct condition *condition)
{
	const struct sample *sample = condition->sample;
	s64 key = (s64)sample->bits;
	bool is_in_range;

	if (sample->state == SAMPLE_MISSING)
		return true;
	if (sample->state == SAMPLE_FAR)
		key = KEY_GREATEST;
	else if (condition->is_double && !double_is_finite(sample->bits))
		return true;
	else if (condition->is_double)
		key = double_key(sample->bits);
	is_in_range = key >= condition->least_key && key <= condition->most_key;
	return is_in_range != condition->is_negated;
}

void interlock_judge(struct part *source)
{
	for (struct condition *at = source->first_fed; at; at = at->next) {
		bool holds = condition_holds(at);

		if (holds == at->holds)
			continue;
		WRITE_ONCE(at->holds, holds);
		if (holds && at->is_on_same_core)
			hold(at->reader);
	}
}

u64 interlock_holding(const struct part *part)
{
	u64 mask = 0;

	for (unsigned int i = 0; i < part->condition_count; i++)
		if (READ_ONCE(part->conditions[i].holds))
			mask |= 1ULL << i;
	return mask;
}

void interlock_hold_if_told(struct part *part)
{
	if (interlock_holding(part))
		hold(part);
}

void interlock_release_if_clear(struct part *part)
{
	/* A job that is on its way out has no business with its outputs. */
	if (interlock_holding(part) || part->job->stopping ||
	    READ_ONCE(part->job->mail.stop_at_once))
		return;
	part->is_held = false;
	for (const struct gate *gate = part->gates; gate < part->gates + part->gate_count; gate++)
		if (gate->wanted_level != GATE_HOLDS_ITS_LEVEL &&
		    gate->wanted_level != gate->safe_level)
			gate->driver_set(gate->driver_chip, gate->offset, gate->wanted_level);
}
