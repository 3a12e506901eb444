// SPDX-License-Identifier: MIT
/*
 * The order in which a circuit's members run when they fall due together: sources before their
 * readers. It follows from the links, the rates and the names, and never from the order of keys.
 *
 * A set of parts is a word with bit N for part N.
 */
#include "reader.h"

#define PART(index) (1ULL << (index))

struct graph {
	size_t count;
	uint64_t sources[HYPLET_MAX_PARTS]; /* of each part */
};

static int compare_numbers(__int128 a, __int128 b)
{
	if (a == b)
		return 0;
	return a < b ? -1 : 1;
}

/* Shorter periods come first. The result is 0 if the two fall due together on one core. */
static int compare_deadlines(const struct hyplet_config *a, const struct hyplet_config *b)
{
	int order = compare_numbers(a->trigger, b->trigger);

	if (!order)
		order = compare_numbers((__int128)a->period_ns * b->period_divisor,
					(__int128)b->period_ns * a->period_divisor);
	if (!order)
		order = compare_numbers(a->phase_ns, b->phase_ns);
	if (!order)
		order = compare_numbers(a->cpu, b->cpu);
	return order;
}

/* A transfer ends after every member that falls due with it, so the engine starts it last. */
static int compare_turns(const struct hyplet_config *a, const struct hyplet_config *b)
{
	int order = compare_deadlines(a, b);

	if (!order)
		order = compare_numbers(!!a->bus.protocol, !!b->bus.protocol);
	return order;
}

/* With @only_together, links that can't change the order are left out. */
static struct graph graph_of(const struct taskfile *head, bool only_together)
{
	struct graph graph = { .count = head->part_count };

	for (size_t i = 1; i < head->part_count; i++) {
		const struct taskfile *reader = head->parts[i];

		for (size_t n = 0; n < reader->link_count; n++) {
			const struct taskfile *source = head->parts[reader->links[n].source];

			if (!only_together || !compare_turns(&reader->config, &source->config))
				graph.sources[i] |= PART(reader->links[n].source);
		}
	}
	return graph;
}

/* Gives each part the sources of its sources too, and so on, by way of the parts in @among. */
static struct graph upstream_of(struct graph graph, uint64_t among)
{
	for (size_t i = 0; i < graph.count; i++)
		graph.sources[i] &= among;
	for (size_t via = 0; via < graph.count; via++)
		for (size_t i = 0; i < graph.count; i++)
			if (graph.sources[i] & PART(via))
				graph.sources[i] |= graph.sources[via];
	return graph;
}

/* Whether all that is upstream of @part is in a loop with it. That is so if nothing is. */
static bool may_go_next(const struct graph *upstream, size_t part)
{
	for (size_t i = 0; i < upstream->count; i++)
		if (upstream->sources[part] & PART(i) && !(upstream->sources[i] & PART(part)))
			return false;
	return true;
}

/* How many of @member's links of a @kind would be a cycle old if it ran before those in @waiting */
static int delayed_links(const struct taskfile *member, enum hyplet_link_kind kind,
			 uint64_t waiting)
{
	int count = 0;

	for (size_t i = 0; i < member->link_count; i++)
		if (member->links[i].kind == kind && waiting & PART(member->links[i].source))
			count++;
	return count;
}

struct candidate {
	const struct taskfile *member;
	int late_conditions, late_wires;
};

/*
 * A loop is best entered where no `safe_if` gets an old value, and then at a member that reads
 * lines, so that what it senses goes round in the same cycle.
 */
static bool goes_before(const struct candidate *a, const struct candidate *b)
{
	const struct hyplet_config *ours = &a->member->config, *theirs = &b->member->config;
	int order = compare_turns(ours, theirs);

	if (!order)
		order = compare_numbers(a->late_conditions, b->late_conditions);
	if (!order)
		order = compare_numbers(!ours->input_count, !theirs->input_count);
	if (!order)
		order = compare_numbers(a->late_wires, b->late_wires);
	if (!order)
		order = strcasecmp(ours->name, theirs->name);
	return order < 0;
}

static size_t choose_next(const struct taskfile *head, const struct graph *graph, uint64_t waiting)
{
	struct graph upstream = upstream_of(*graph, waiting);
	struct candidate best = {};

	for (size_t i = 1; i < head->part_count; i++) {
		uint64_t sources = graph->sources[i] & waiting & ~PART(i);
		struct candidate candidate = { .member = head->parts[i] };

		if (!(waiting & PART(i)) || !may_go_next(&upstream, i))
			continue;
		candidate.late_conditions =
			delayed_links(candidate.member, HYPLET_LINK_CONDITION, sources);
		candidate.late_wires = delayed_links(candidate.member, HYPLET_LINK_WIRE, sources) +
				       delayed_links(candidate.member, HYPLET_LINK_FIELD, sources);
		if (!best.member || goes_before(&candidate, &best))
			best = candidate;
	}
	/* Going upstream always ends at a part or a loop that nothing else feeds. */
	return best.member ? best.member->config.circuit.part : 0;
}

static void mark_delays(struct taskfile *head)
{
	struct graph upstream = upstream_of(graph_of(head, false), UINT64_MAX);

	for (size_t i = 1; i < head->part_count; i++) {
		struct taskfile *reader = head->parts[i];

		for (size_t n = 0; n < reader->link_count; n++) {
			struct task_link *link = &reader->links[n];
			const struct hyplet_config *source = &head->parts[link->source]->config;

			if (source->bus.protocol && !compare_deadlines(source, &reader->config))
				link->delay = DELAYED_BY_TRANSFER;
			else if (upstream.sources[link->source] & PART(i) &&
				 source->circuit.run_order >= reader->config.circuit.run_order)
				link->delay = DELAYED_BY_LOOP;
		}
	}
}

void order_parts(struct taskfile *head)
{
	struct graph graph = graph_of(head, true);
	size_t members = head->part_count - 1;
	uint64_t waiting = (PART(members) - 1) << 1;

	for (size_t order = 0; order < members; order++) {
		size_t next = choose_next(head, &graph, waiting);

		head->parts[next]->config.circuit.run_order = order;
		waiting &= ~PART(next);
	}
	/* A row then has what the members made of the same deadline. */
	head->config.circuit.run_order = members;
	mark_delays(head);
}
