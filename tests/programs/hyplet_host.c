// SPDX-License-Identifier: MIT
/*
 * The services, for a hyplet that tests/hosted.py calls directly. That lets a test do what no
 * simulation does: call it late, give it a NaN, or start its count at 2^32.
 */
#include <offlet/hyplet.h>
#include <string.h>

extern struct hyp_declaration __start_hyp_declarations[], __stop_hyp_declarations[];

const struct hyp_declaration *host_find(const char *name);

double host_period_ns;
long host_next_ns, host_last_set_ns, host_rows;

/* The edges of one call. They count as made as soon as it has returned, unless a test says that
 * some from earlier calls are still waiting. */
long host_edges[HYP_MAX_EDGES][2], host_edge_count, host_earlier_edges;
static long last_edge_ns;

/* A test puts a row straight into the hyplet's columns, and then says that there is one. */
long host_has_row, host_failed_takes;

const struct hyp_declaration *host_find(const char *name)
{
	for (struct hyp_declaration *at = __start_hyp_declarations; at != __stop_hyp_declarations;
	     at++)
		if (at->address && !strcmp(at->name, name))
			return at;
	return NULL;
}

double hyp_period_ns(void)
{
	return host_period_ns;
}

long hyp_last_set_ns(void)
{
	return host_last_set_ns;
}

void hyp_next(long at_ns)
{
	host_next_ns = at_ns;
}

int hyp_output_at(long at_ns, long active)
{
	host_edges[host_edge_count][0] = at_ns;
	host_edges[host_edge_count++][1] = active;
	last_edge_ns = at_ns;
	return 0;
}

long hyp_edges_waiting(void)
{
	return host_earlier_edges + host_edge_count;
}

long hyp_last_edge_ns(void)
{
	return last_edge_ns;
}

long hyp_edges_held(void)
{
	return -1;
}

void hyp_drop_edges(void)
{
	host_earlier_edges = host_edge_count = 0;
}

int hyp_can_take(void)
{
	return host_has_row != 0;
}

int hyp_take(void)
{
	int has_row = hyp_can_take();

	host_failed_takes += !has_row;
	host_has_row = 0;
	return has_row;
}

void hyp_fail(void)
{
	__builtin_trap();
}

void hyp_least_width(long ns)
{
}

void hyp_want_last_call(void)
{
}

void hyp_emit(void)
{
	host_rows++;
}

void hyp_print_integers(const char *format, ...)
{
}
