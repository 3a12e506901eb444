// SPDX-License-Identifier: MIT
/*
 * Move up to four steppers along a path that Linux feeds, on a straight line for each row.
 * axes_path.h turns rows into edges. This file takes the rows, hands the edges to the engine a
 * little ahead of time, and counts those that it has made. The task's rate only sets how soon a new
 * feed or `halt` is noticed: the other calls are placed by hyp_next().
 */
#include <limits.h>
#include <offlet/hyplet.h>
#include <stdbool.h>

#include "axes_path.h"

#define LONGEST_WAIT_NS 10000000L

/* `dir` is active towards higher positions, and `position` counts the pulses that have begun. */
#define DECLARE_AXIS(name)                       \
	HYP_OPTIONAL_OUTPUT(name##_pulse);       \
	HYP_OPTIONAL_OUTPUT(name##_dir);         \
	HYP_GOES_WITH(name##_dir, name##_pulse); \
	HYP_FEED(long, name);                    \
	HYP_GOES_WITH(name, name##_pulse);       \
	HYP_VALUE(long, name##_position)

HYP_BUDGET(5000);
HYP_FEED(long, duration_ns);
DECLARE_AXIS(x);
DECLARE_AXIS(y);
DECLARE_AXIS(z);
DECLARE_AXIS(a);
HYP_PARAM(long, pulse_ns, 5000); /* also the least gap after a pulse */
HYP_RANGE(pulse_ns, 1, LONGEST_WAIT_NS);
HYP_PARAM(long, dir_setup_ns, 5000); /* from a change of `dir` to the next pulse */
HYP_RANGE(dir_setup_ns, 0, LONGEST_WAIT_NS);
HYP_PARAM(long, dir_hold_ns, 5000); /* from the end of a pulse to a change of `dir` */
HYP_RANGE(dir_hold_ns, 0, LONGEST_WAIT_NS);
HYP_PARAM(long, halt, 0); /* if not 0: stop at once. A safe_if does that too. */
HYP_VALUE(long, moving); /* 1 until the rows that have been taken are over */
HYP_VALUE(long, late_ns); /* the time that was lost to late calls, and not made up */

/* Edges are queued up to twice this far ahead, and a call is asked for when this much is left. */
#define MARGIN_NS 1000000L

/* No edge is made during a call, so each does only this much. An edge is one unit of work. */
#define WORK_PER_CALL 8
#define WORK_PER_ROW 4

static struct path path;

/* A time on the path plus this is a time on the clock. It grows whenever the path has to wait. */
static long offset_ns;

/*
 * The edges from the last that was made to the last that was planned. The counts start at 1, after
 * an entry of zeros that stands for the start.
 */
#define RING_SIZE HYP_MAX_EDGES
static struct edge ring[RING_SIZE];
static unsigned long made, queued, planned;

static bool has_bad_row;

static bool is_paused;
static long paused_at_ns; /* on the path */

static struct edge *edge_number(unsigned long number)
{
	return &ring[number % RING_SIZE];
}

static long longest_wait_ns(void)
{
	return most_of(pulse_ns, most_of(dir_setup_ns, dir_hold_ns));
}

static void find_axes(void)
{
	const long pulses[AXES] = { x_pulse, y_pulse, z_pulse, a_pulse };
	const long dirs[AXES] = { x_dir, y_dir, z_dir, a_dir };

	for (int i = 0; i < AXES; i++)
		if (pulses[i])
			path_add_axis(&path, i, pulses[i], dirs[i]);
}

static void count_steps(long held_edges)
{
	const long *positions;

	made = queued - hyp_edges_waiting() - most_of(held_edges, 0);
	positions = edge_number(made)->positions;
	x_position = positions[0];
	y_position = positions[1];
	z_position = positions[2];
	a_position = positions[3];
}

static void come_to_rest(void)
{
	if (!moving)
		return;
	moving = 0;
	hyp_emit();
}

/* Rows */

/* When the rows so far are over. The task may end then, which can move `dir`, so that is held. */
static long rest_ns(void)
{
	return path.end_ns + offset_ns + dir_hold_ns;
}

static bool is_path_over(long now_ns)
{
	return made == planned && path_is_planned(&path) && now_ns >= rest_ns();
}

static void begin_row(void)
{
	const struct timing timing = { pulse_ns, dir_setup_ns, dir_hold_ns };
	const long targets[AXES] = { x, y, z, a };

	hyp_least_width(longest_wait_ns());
	has_bad_row = !path_begin_row(&path, duration_ns, targets, &timing);
}

static bool take_row(long now_ns)
{
	if (has_bad_row)
		return false;
	/* To ask for a row that isn't there is an underrun, so that waits until it is needed. */
	if (!hyp_can_take() && !is_path_over(now_ns))
		return false;
	if (!hyp_take()) {
		if (is_path_over(now_ns))
			come_to_rest();
		return false;
	}
	if (!moving)
		offset_ns = now_ns - path.end_ns;
	moving = 1;
	begin_row();
	return true;
}

/* Edges */

static bool queue_edge(long now_ns)
{
	struct edge *edge = edge_number(queued + 1);
	long behind_ns = now_ns - (edge->at_ns + offset_ns);

	/* The whole path waits, since a motor couldn't follow a burst that made up the time. */
	if (behind_ns > 0) {
		offset_ns += behind_ns;
		late_ns += behind_ns;
	}
	if (hyp_output_at(edge->at_ns + offset_ns, edge->active))
		return false;
	queued++;
	return true;
}

/* The time on the clock up to which the engine has all the edges */
static long queued_until_ns(void)
{
	if (queued != planned)
		return edge_number(queued + 1)->at_ns + offset_ns;
	return path_next_ns(&path) + offset_ns;
}

/* How far the engine is behind with its edges. Without this a late one would be polled for. */
static long lag_ns(long now_ns)
{
	if (made == queued)
		return 0;
	return most_of(0, now_ns - (edge_number(made + 1)->at_ns + offset_ns));
}

/* The margin includes a pulse, so that no pulse begins before its end has been queued. */
static long margin_ns(void)
{
	return MARGIN_NS + pulse_ns;
}

static void ask_to_queue_more(long now_ns)
{
	long at_ns = queued_until_ns() - margin_ns();

	/* If the ring is nearly full, wait until a call's worth of edges has left it. */
	if (queued + WORK_PER_CALL >= made + RING_SIZE) {
		const struct edge *edge = edge_number(queued + WORK_PER_CALL + 1 - RING_SIZE);

		at_ns = most_of(at_ns, edge->at_ns + offset_ns + lag_ns(now_ns));
	}
	hyp_next(most_of(at_ns, now_ns));
}

static void follow_path(long now_ns)
{
	long horizon_ns = now_ns + margin_ns() + MARGIN_NS;
	int work = 0;

	while (work < WORK_PER_CALL && (!moving || queued_until_ns() <= horizon_ns)) {
		if (queued != planned) {
			if (!queue_edge(now_ns))
				break;
			work++;
		} else if (!path_is_planned(&path)) {
			if (planned + 1 == made + RING_SIZE)
				break;
			path_plan_edge(&path, edge_number(++planned));
		} else if (take_row(now_ns)) {
			work += WORK_PER_ROW;
		} else {
			if (moving)
				hyp_next(most_of(rest_ns() + lag_ns(now_ns), now_ns));
			return;
		}
	}
	ask_to_queue_more(now_ns);
}

/* Halts */

/* Takes pulses in progress out of the edges that were to come before their ends. */
static void forget_pulses(long pulsing)
{
	for (unsigned long number = made; pulsing && number <= planned; number++) {
		pulsing &= edge_number(number)->active;
		edge_number(number)->active &= ~pulsing;
	}
	path.last.active &= ~pulsing;
}

/* The edges that the engine hasn't made stay in the ring, to be queued again. */
static void pause_path(long now_ns)
{
	struct edge *last = edge_number(made);
	long pulsing = last->active & (x_pulse | y_pulse | z_pulse | a_pulse);

	is_paused = true;
	hyp_drop_edges();
	queued = made;
	paused_at_ns = least_of(now_ns, queued_until_ns()) - offset_ns;
	if (moving)
		hyp_emit();
	if (!pulsing)
		return;
	hyp_output_at(now_ns + pulse_ns, last->active & ~pulsing);
	forget_pulses(pulsing);
}

static void resume_path(long now_ns)
{
	is_paused = false;
	offset_ns = now_ns + longest_wait_ns() - paused_at_ns;
}

long step(long now_ns, long inputs, long changed, long why)
{
	long held_edges = hyp_edges_held();
	bool halted = halt || held_edges >= 0;
	long active;

	if (!path.axis_count) {
		find_axes();
		hyp_want_last_call();
	}
	if (!path.axis_count) {
		hyp_print_integers(
			"no axis is wired; give the poller the outputs x_pulse and x_dir");
		hyp_fail();
		return 0;
	}

	if (!is_paused)
		count_steps(held_edges);
	active = edge_number(made)->active;
	if (why == HYP_LAST_CALL) {
		come_to_rest();
		return active;
	}

	if (halted && !is_paused)
		pause_path(now_ns);
	else if (!halted && is_paused && !hyp_edges_waiting())
		resume_path(now_ns);
	/* The safe_if has ended any pulse, which its release would otherwise make again. */
	if (held_edges >= 0) {
		hyp_drop_edges();
		return edge_number(made)->active;
	}
	if (is_paused)
		return active;

	follow_path(now_ns);
	if (has_bad_row && is_path_over(now_ns)) {
		come_to_rest();
		hyp_fail();
	}
	return active;
}
