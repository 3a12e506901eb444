/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* hyp_output_at() and its companions, for own_services.h alone to include. */
#ifndef SERVICES_EDGE_SERVICES_H
#define SERVICES_EDGE_SERVICES_H

#include "include/freestanding.h"
#include "uapi/abi.h"

static __always_inline int add_edge(struct hyplet_edge_queue *queue, long at_ns, long active)
{
	queue->slots[queue->queued++ % HYPLET_MAX_TIMED_EDGES] =
		(struct hyplet_timed_edge){ at_ns, active };
	return 0;
}

static noinline int output_at_in_any_case(long at_ns, long active)
{
	struct hyplet_shared *shared = any_calling_task();

	if (!shared || shared->edges.queued - shared->edges.made >= HYPLET_MAX_TIMED_EDGES)
		return -1;
	shared->asks |= HYPLET_ASKS_FOR_EDGES;
	/* As a real time, 0 would be a long gap before the next edge, and gaps are kept. */
	return add_edge(&shared->edges, at_ns > 0 ? at_ns : (long)shared->now_ns, active);
}

/* Behind other edges there is no need to ask, since the engine is to look at the queue anyway. */
static int service_output_at(long at_ns, long active)
{
	struct hyplet_shared *shared = arch_calling_task();
	struct hyplet_edge_queue *queue;
	u64 waiting;

	if (unlikely(!shared || at_ns <= 0))
		return output_at_in_any_case(at_ns, active);
	queue = &shared->edges;
	keep_in_register(queue);
	waiting = queue->queued - queue->made;
	if (unlikely(!waiting || waiting >= HYPLET_MAX_TIMED_EDGES))
		return output_at_in_any_case(at_ns, active);
	return add_edge(queue, at_ns, active);
}

static void service_least_width(long ns)
{
	struct hyplet_shared *shared = any_calling_task();

	if (shared)
		shared->edges.least_width_ns = ns > 0 ? ns : 0;
}

static long service_edges_waiting(void)
{
	const struct hyplet_shared *shared = any_calling_task();

	return shared ? (long)(shared->edges.queued - shared->edges.made) : 0;
}

static long service_last_edge_ns(void)
{
	const struct hyplet_shared *shared = any_calling_task();

	return shared ? (long)shared->edges.last_made_ns : 0;
}

static long service_edges_held(void)
{
	const struct hyplet_shared *shared = any_calling_task();

	if (!shared || !READ_ONCE(shared->edges.is_held))
		return -1;
	return (long)(shared->edges.made - READ_ONCE(shared->edges.made_before_hold));
}

static void service_drop_edges(void)
{
	struct hyplet_shared *shared = any_calling_task();

	if (!shared || shared->edges.queued == shared->edges.made)
		return;
	shared->edges.queued = shared->edges.made;
	shared->asks |= HYPLET_ASKS_TO_DROP_EDGES;
}

static void service_want_last_call(void)
{
	struct hyplet_shared *shared = any_calling_task();

	if (shared)
		shared->edges.wants_last_call = true;
}

#endif
