// SPDX-License-Identifier: MIT
/*
 * A rotary encoder, counted on every edge. The position goes up when A leads B.
 *
 * The speed is the distance between two edges over the time between them. Counts over a fixed time
 * would be off by up to one count, which is the whole reading when the encoder is slow.
 */
#include <limits.h>
#include <offlet/hyplet.h>
#include <stdbool.h>
#include <stdlib.h>

/* At which rises of z the position is made 0 */
enum index_mode { INDEX_NEVER, INDEX_ONCE, INDEX_ALWAYS };

HYP_BUDGET(2000);
HYP_INPUT(a);
HYP_INPUT(b);
HYP_OPTIONAL_INPUT(z); /* the index, which is active at one place in each turn */
HYP_PARAM(long, window_ns, 10000000); /* how often the speed is measured */
HYP_PARAM(long, index_mode, INDEX_ONCE);
HYP_RANGE(index_mode, INDEX_NEVER, INDEX_ALWAYS);
HYP_VALUE(long, position);
HYP_VALUE(long, illegal); /* polls in which both inputs had changed, so that a step was lost */
HYP_VALUE(long, speed); /* counts a second */

#define SECOND_NS 1000000000L

/* An encoder's four kinds of edge are unevenly spaced, which a whole cycle of them evens out. */
#define CYCLE_EDGES 4

/* The position as if there were no index. The speed comes from this, so an index leaves it alone.
 */
static long travel;

/* Edge n lies between the travels n - 1 and n, from whichever side it is crossed. */
struct edge {
	long number;
	long at_ns;
};

/* The latest edges, newest first, for as far back as the direction and the pace were steady */
static struct edge run[CYCLE_EDGES + 1];
static int run_length;

/* When the newest was last crossed. Contacts bounce, and shafts turn back. */
static long crossed_ns;

static struct edge window_edge; /* the one that this window's speed is measured from */
static bool window_has_edge;
static long window_end_ns;
static long pace_ns; /* the time for one count at the last measured speed */

static void shorten_run_unless_steady(struct edge next)
{
	long interval_ns = next.at_ns - run[0].at_ns, before_ns = run[0].at_ns - run[1].at_ns;

	if (run_length > 1 && next.number == run[1].number) {
		run[0].at_ns = crossed_ns; /* it has turned back */
		run_length = 1;
	} else if (interval_ns >= 2 * before_ns || before_ns >= 2 * interval_ns) {
		run_length = 1;
	}
}

static void add_edge(struct edge next)
{
	/* After a rest, the time since the last edge says nothing about those that follow. */
	if (!run_length || next.at_ns - run[0].at_ns > window_ns)
		window_edge = next;
	window_has_edge = true;

	if (run_length)
		shorten_run_unless_steady(next);
	if (run_length <= CYCLE_EDGES)
		run_length++;
	for (int i = CYCLE_EDGES; i > 0; i--)
		run[i] = run[i - 1];
	run[0] = next;
}

static void count(long now_ns, bool is_up)
{
	long number = travel + is_up;

	travel += is_up ? 1 : -1;
	position += is_up ? 1 : -1;
	if (!run_length || number != run[0].number)
		add_edge((struct edge){ number, now_ns });
	crossed_ns = now_ns;
}

static bool next_edge_is_overdue(long now_ns)
{
	return now_ns - run[0].at_ns > 2 * pace_ns;
}

/* Over the window's edges, or over the latest cycle of edges if that is longer. */
static long measure_speed(long now_ns)
{
	struct edge from = window_edge;
	long counts, span_ns, size;

	if (run[run_length - 1].at_ns < from.at_ns)
		from = run[run_length - 1];
	counts = run[0].number - from.number;
	span_ns = run[0].at_ns - from.at_ns;
	if (!counts || !span_ns)
		return 0;
	pace_ns = span_ns / labs(counts);
	if (next_edge_is_overdue(now_ns))
		span_ns = now_ns - from.at_ns; /* it stopped within the window */
	size = (labs(counts) * SECOND_NS + span_ns / 2) / span_ns;
	return counts > 0 ? size : -size;
}

static void plan_window(long now_ns)
{
	static long seen_window_ns = 1;

	if (window_ns < 1 && window_ns != seen_window_ns)
		hyp_print_integers("window_ns is under 1, so each poll is a window; raise it");
	seen_window_ns = window_ns;
	if (__builtin_add_overflow(now_ns, window_ns, &window_end_ns))
		window_end_ns = LONG_MAX;
	window_edge = run[0];
	window_has_edge = false;
}

/* A row for each window in which something happened. One for each edge would flood the ring. */
static void end_window(long now_ns)
{
	static long shown_position, shown_travel, shown_illegal;
	long shown_speed = speed;
	bool has_turned = (travel - shown_travel) * speed < 0;

	if (window_has_edge)
		speed = measure_speed(now_ns);
	else if (has_turned || next_edge_is_overdue(now_ns))
		speed = 0;

	if (position != shown_position || illegal != shown_illegal || speed != shown_speed)
		hyp_emit();
	shown_position = position;
	shown_travel = travel;
	shown_illegal = illegal;
	plan_window(now_ns);
}

static void watch_index(bool has_risen)
{
	static bool has_homed;

	if (index_mode != INDEX_ONCE)
		has_homed = false;
	if (!has_risen || index_mode == INDEX_NEVER || has_homed)
		return;
	position = 0;
	if (index_mode == INDEX_ONCE) {
		has_homed = true;
		hyp_print_integers("found the index");
	}
}

/* Out of line, so that an idle poll saves no registers for it. */
static __attribute__((noinline)) void count_and_measure(long now_ns, long inputs, long changed)
{
	long moved = changed & (a | b);
	bool differ = !(inputs & a) != !(inputs & b);

	/* Going up, an edge of A makes the two differ, and one of B makes them agree. */
	if (moved == (a | b))
		illegal++;
	else if (moved)
		count(now_ns, differ == (moved == a));
	if (z)
		watch_index(inputs & changed & z);
	if (now_ns >= window_end_ns)
		end_window(now_ns);
}

long step(long now_ns, long inputs, long changed, long unused)
{
	if (!changed && now_ns < window_end_ns)
		return 0;
	count_and_measure(now_ns, inputs, changed);
	return 0;
}
