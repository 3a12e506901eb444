// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * safe_if. A gate poses as the driver of each output, so this works for any offlet, and neither the
 * offlet nor its hyplet knows of it. A hold reaches the pins as soon as its core learns of it. A
 * release waits for the end of the member's next cycle, so that no stale level comes back.
 */
#include "circuit.h"

#include "numbers.h"

void interlock_gate_set(void *chip, unsigned int offset, int level)
{
	struct gate *gate = chip;

	if (gate_lets_through(gate, level))
		gate->driver_set(gate->driver_chip, offset, level);
}

int interlock_gate_get(void *chip, unsigned int offset)
{
	const struct gate *gate = chip;

	return gate->driver_get(gate->driver_chip, offset);
}

static void close_gates(const struct part *part, u32 gates)
{
	for (unsigned int i = 0; i < part->gate_count; i++) {
		const struct gate *gate = &part->gates[i];

		if (gates >> i & 1 && gate->safe_level != GATE_HOLDS_ITS_LEVEL)
			gate->driver_set(gate->driver_chip, gate->offset, gate->safe_level);
	}
}

/* In the same order as job_make_safe() */
static void hold(struct part *part)
{
	if ((part->is_held && !part->is_half_released) || part->has_ended)
		return;
	if (!part->is_held)
		timed_edges_note_hold(part->job, true);
	part->is_held = true;
	part->is_half_released = false;
	close_gates(part, part->job->left_safe_last);
	close_gates(part, ~part->job->left_safe_last);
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

/* One condition may end as another begins. No core may see the end without the beginning. */
void interlock_judge(struct part *source)
{
	bool any_has_ended = false;

	for (struct condition *at = source->first_fed; at; at = at->next) {
		if (condition_holds(at) == at->holds)
			continue;
		if (at->holds) {
			any_has_ended = true;
			continue;
		}
		WRITE_ONCE(at->holds, true);
		if (at->is_on_same_core)
			hold(at->reader);
	}
	if (!any_has_ended)
		return;
	/* Pairs with the barrier in is_clear(). */
	smp_wmb();
	for (struct condition *at = source->first_fed; at; at = at->next)
		if (at->holds && !condition_holds(at))
			WRITE_ONCE(at->holds, false);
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

/* One look may pass a condition just before it begins, and the next just after that one ends. */
static bool is_clear(const struct part *part)
{
	if (interlock_holding(part))
		return false;
	/* Pairs with the barrier in interlock_judge(). */
	smp_rmb();
	return !interlock_holding(part);
}

/* Returns whether it has set any output. */
static bool catch_up(const struct part *part, u32 gates)
{
	bool has_set = false;

	for (unsigned int i = 0; i < part->gate_count; i++) {
		const struct gate *gate = &part->gates[i];

		if (!(gates >> i & 1) || gate->wanted_level == GATE_HOLDS_ITS_LEVEL ||
		    gate->wanted_level == gate->safe_level)
			continue;
		gate->driver_set(gate->driver_chip, gate->offset, gate->wanted_level);
		has_set = true;
	}
	if (has_set && part->job->may_queue_edges)
		timed_edges_note_release(part->job);
	return has_set;
}

void interlock_release_if_clear(struct part *part)
{
	const struct job *job = part->job;

	if (!is_clear(part))
		return;
	/* A job that is on its way out has no business with its outputs. */
	if (job->stopping || READ_ONCE(job->mail.stop_at_once) ||
	    READ_ONCE(part->circuit->has_failed))
		return;
	/* Levels that prepare for a pulse, such as a motor's direction, get a cycle's start on it.
	 */
	if (!part->is_half_released && job->left_safe_last &&
	    catch_up(part, ~job->left_safe_last)) {
		part->is_half_released = true;
		return;
	}
	timed_edges_note_hold(part->job, false);
	part->is_held = false;
	part->is_half_released = false;
	catch_up(part, ~0U);
}
