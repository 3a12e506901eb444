// SPDX-License-Identifier: MIT
/* Any bytes at all, read as a task file. Whatever is accepted must be fit for the engine. */
#include "common/taskfile/taskfile.h"

#include "fuzz.h"

static void require(bool holds)
{
	if (!holds)
		abort();
}

static bool fall_due_together(const struct hyplet_config *a, const struct hyplet_config *b)
{
	return a->trigger == b->trigger && a->period_ns == b->period_ns &&
	       a->period_divisor == b->period_divisor && a->phase_ns == b->phase_ns &&
	       a->cpu == b->cpu;
}

/* Of members that fall due together, a source runs first unless its link closes a loop. */
static void check_link(const struct taskfile *head, const struct taskfile *reader,
		       const struct task_link *link)
{
	const struct hyplet_config *source;

	require(link->source && link->source < head->part_count);
	source = &head->parts[link->source]->config;
	if (link->kind == HYPLET_LINK_WIRE)
		require(link->param < reader->param_count && reader->params[link->param].is_wire);
	if (link->kind == HYPLET_LINK_FIELD)
		require(link->param < reader->config.bus.field_count &&
			reader->config.bus.fields[link->param].flags & HYPLET_FIELD_SENT);
	if (!fall_due_together(source, &reader->config) || link->kind == HYPLET_LINK_RECORD)
		return;
	if (source->bus.protocol)
		require(link->delay == DELAYED_BY_TRANSFER);
	else
		require((link->delay == DELAYED_BY_LOOP) ==
			(source->circuit.run_order >= reader->config.circuit.run_order));
}

static void check_circuit(const struct taskfile *head)
{
	uint64_t orders = 0;
	size_t reads = 0, feeds = 0;

	for (size_t i = 0; i < head->part_count; i++) {
		const struct taskfile *part = head->parts[i];
		const struct hyplet_membership *place = &part->config.circuit;

		require(place->parts == head->part_count && place->part == i);
		require(part->runtime == head->runtime && place->run_order < place->parts);
		orders |= 1ULL << place->run_order;
		reads += place->reads;
		feeds += place->feeds;
		for (size_t n = 0; n < part->link_count; n++)
			check_link(head, part, &part->links[n]);
	}
	require(orders == (1ULL << head->part_count) - 1 && reads == feeds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct taskfile *task cleanup(taskfile_free_p) = NULL;

	if (taskfile_parse("fuzz.yaml", (const char *)data, size, &task) ||
	    source_verdict(task->source))
		return 0;
	for (size_t i = 0; i < task->part_count; i++) {
		const struct hyplet_config *config = &task->parts[i]->config;

		require(config->budget_ns);
		require(config->trigger != HYPLET_ON_PERIOD || config->period_ns);
	}
	if (task->part_count > 1)
		check_circuit(task);
	else
		require(!task->link_count);
	return 0;
}
