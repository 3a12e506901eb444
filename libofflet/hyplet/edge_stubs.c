// SPDX-License-Identifier: MIT
/*
 * Admission must leave room for timed edges. Their stubs have a file of their own, so that the
 * linker takes them, and the stamp beside them, only into a hyplet that may queue some.
 */
#include <offlet/hyplet.h>

#include "services.h"
#include "uapi/abi.h"

_Static_assert(HYP_MAX_EDGES == HYPLET_MAX_TIMED_EDGES, "the header must tell the queue's size");

#ifndef HYP_IN_LIBRARY
static struct hyp_declaration edges_stamp HYP_KEEP = {
	.abi = HYP_ABI_OF_EDGES,
	.kind = HYP_KIND_STAMP,
	.name = SERVICES_EDGES_STAMP,
};
#endif

int hyp_output_at(long at_ns, long active)
{
	return SERVICES->output_at(at_ns, active);
}

void hyp_least_width(long ns)
{
	SERVICES->least_width(ns);
}

long hyp_edges_waiting(void)
{
	return SERVICES->edges_waiting();
}

long hyp_last_edge_ns(void)
{
	return SERVICES->last_edge_ns();
}

long hyp_edges_held(void)
{
	return SERVICES->edges_held();
}

void hyp_drop_edges(void)
{
	SERVICES->drop_edges();
}

void hyp_want_last_call(void)
{
	SERVICES->want_last_call();
}
