// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The module gets a replacement from a task's process, so nothing in one is taken on trust. */
#include "swap_setup.h"

#include "circuit_setup.h"
#include "costs.h"
#include "feed_keeper.h"

#define LONGEST_WAIT_NS 100000000

/* A wire is copied whole. */
#define WORDS_OF_WIRE (sizeof(struct wire) / sizeof(u64))

bool swap_widen_config(struct hyplet_config *config, const struct hyplet_replacement *replacement)
{
	u32 flags = config->flags;
	bool needs_more_time = replacement->budget_ns > config->budget_ns;

	if (needs_more_time)
		config->budget_ns = replacement->budget_ns;
	if (!(replacement->flags & HYPLET_TASK_NEVER_ASKS))
		config->flags &= ~HYPLET_TASK_NEVER_ASKS;
	config->flags |= replacement->flags & HYPLET_TASK_QUEUES_EDGES;
	return needs_more_time || config->flags != flags;
}

static bool goes_on_from(const struct hyplet_variables *after,
			 const struct hyplet_variables *before)
{
	if (after->count < before->count)
		return false;
	for (u64 i = 0; i < before->count; i++)
		if (strcmp(after->at[i].name, before->at[i].name) != 0 ||
		    after->at[i].type != before->at[i].type)
			return false;
	return true;
}

static bool find_words(u64 **words, const struct hyplet_variables *variables,
		       const struct swap_parts *parts)
{
	for (u64 i = 0; i < variables->count; i++) {
		words[i] = parts->find_word(parts->new_memory, variables->at[i].bits);
		if (!words[i])
			return false;
	}
	return true;
}

static void add_carry(struct job_swap *swap, const u64 *from, u64 *to)
{
	swap->carries[swap->carry_count++] = (struct carry){ from, to };
}

static void prepare_values(struct job_swap *swap, const struct swap_parts *parts)
{
	const struct hyplet_variables *before = &parts->snapshot->values;
	u32 gone = parts->replacement->gone_values;

	swap->values_after = parts->replacement->seal.values;
	swap->value_count = swap->values_after.count;
	swap->gone_values = gone;
	for (u32 i = 0; i < swap->value_count; i++) {
		struct hyplet_variable *value = &swap->values_after.at[i];

		swap->value_addresses[i] = value->bits;
		value->is_null = gone >> i & 1;
		value->is_added = i >= before->count || before->at[i].is_added;
		if (i < before->count && !before->at[i].is_null)
			add_carry(swap, parts->job->values[i], swap->values[i]);
	}
}

static void prepare_params(struct job_swap *swap, const struct swap_parts *parts)
{
	const struct hyplet_replacement *replacement = parts->replacement;

	swap->params_before = parts->snapshot->params;
	swap->params_after = replacement->seal.params;
	swap->param_count = swap->params_after.count;
	for (u32 i = 0; i < swap->param_count; i++)
		swap->params_after.at[i].is_null = replacement->gone_params >> i & 1;
	for (u32 i = 0; i < swap->params_before.count; i++) {
		const struct hyplet_variable *before = &swap->params_before.at[i];
		struct hyplet_variable *after = &swap->params_after.at[i];

		memcpy(after->wired_to, before->wired_to, sizeof(after->wired_to));
		after->wired_at = before->wired_at;
		if (replacement->kept_params >> i & 1)
			add_carry(swap, parts->job->params[i], swap->params[i]);
	}
}

/* The row that was taken last stays in the columns' variables. */
static bool prepare_columns(struct job_swap *swap, const struct swap_parts *parts)
{
	const struct job *job = parts->job;

	swap->column_count = job->feed ? job->feed->columns.count : 0;
	for (u32 i = 0; i < swap->column_count; i++) {
		u64 old_address = READ_ONCE(job->shared->taker.addresses[i]);
		u64 address = parts->replacement->column_addresses[i];
		const u64 *from = parts->find_word(parts->old_memory, old_address);
		u64 *to = parts->find_word(parts->new_memory, address);

		if (!from || !to)
			return false;
		swap->column_addresses[i] = address;
		add_carry(swap, from, to);
	}
	return true;
}

/* Returns @count if it is none of them. */
static u32 index_of(const u64 *word, u64 *const *words, u32 count)
{
	u32 index = 0;

	while (index < count && words[index] != word)
		index++;
	return index;
}

/* Returns how many words the core will copy for them, or -EINVAL. */
static int prepare_links(struct job_swap *swap, const struct swap_parts *parts)
{
	const struct job *job = parts->job;
	const struct part *part = job->part;
	u32 values = parts->snapshot->values.count, params = parts->snapshot->params.count;
	u32 taps = part->values_end - part->taps, wires = part->wires_end - part->wires;

	for (u32 i = 0; i < taps; i++) {
		u32 value = index_of(part->taps[i].from, job->values, values);

		if (value == values)
			return -EINVAL;
		swap->tapped[i] = swap->values[value];
	}
	for (u32 i = 0; i < wires; i++) {
		u32 param = index_of(part->wires[i].to, job->params, params);

		swap->wires[i] = part->wires[i];
		/* Any other feeds a field of its bus. */
		if (param != params)
			circuit_aim_wire(&swap->wires[i], &swap->params_after.at[param],
					 swap->params[param]);
	}
	return (int)(taps + wires * WORDS_OF_WIRE);
}

int swap_prepare(struct job_swap *swap, const struct swap_parts *parts)
{
	const struct hyplet_replacement *replacement = parts->replacement;
	const struct hyplet_seal *seal = &replacement->seal;
	const struct job *job = parts->job;
	int words = 0;

	if (!goes_on_from(&seal->values, &parts->snapshot->values) ||
	    !goes_on_from(&seal->params, &parts->snapshot->params) ||
	    !find_words(swap->values, &seal->values, parts) ||
	    !find_words(swap->params, &seal->params, parts) || !prepare_columns(swap, parts))
		return -EINVAL;
	prepare_values(swap, parts);
	prepare_params(swap, parts);
	if (job->part)
		words = prepare_links(swap, parts);
	if (words < 0)
		return words;

	words += (int)(swap->carry_count + swap->value_count + swap->param_count);
	swap->cost = timebase_ticks(parts->base, SWAP_COST_NS(words));
	swap->at = JOB_NEVER;
	swap->longest_wait = timebase_ticks(parts->base, LONGEST_WAIT_NS);
	swap->budget = timebase_ticks(parts->base, replacement->budget_ns);
	swap->budget_ns = replacement->budget_ns;
	swap->grace_ns = replacement->grace_ns;
	swap->may_ask = job_may_ask(parts->config, job->ops);
	swap->may_queue_edges = job_may_queue_edges(parts->config, job->ops);
	return 0;
}

bool swap_may_set(const struct job_swap *swap, const struct hyplet_set *set)
{
	return params_allow(&swap->params_before, set) && params_allow(&swap->params_after, set);
}

bool swap_params_fit(const struct job_swap *swap, const struct job *job, u32 kept_params)
{
	struct hyplet_set kept = {};

	for (u32 i = 0; i < swap->params_before.count; i++) {
		/* The swap itself clamps one that is wired. */
		if (!(kept_params >> i & 1) || *swap->params_before.at[i].wired_to)
			continue;
		kept.mask |= 1U << i;
		kept.bits[i] = READ_ONCE(*job->params[i]);
	}
	return params_allow(&swap->params_after, &kept);
}

static void publish_list(struct hyplet_variables *to, const struct hyplet_variables *from,
			 u64 *const *words)
{
	*to = *from;
	for (u64 i = 0; i < to->count; i++)
		to->at[i].bits = READ_ONCE(*words[i]);
}

void swap_publish(const struct job_swap *swap, struct job_snapshot *snapshot)
{
	publish_list(&snapshot->values, &swap->values_after, swap->values);
	publish_list(&snapshot->params, &swap->params_after, swap->params);
}
