/* SPDX-License-Identifier: MIT */
/*
 * The arithmetic of axes.c: it turns each row into edges, in the order of their times. Those are on
 * the path's own clock, which is the sum of the rows' durations, so no rounding adds up.
 *
 * An axis with n steps to go cuts the row into n equal slots, and begins a pulse in the middle of
 * each. So it is never more than half a step from the straight line, and at a steady speed its
 * steps are as far apart across a row's end as anywhere. A slot is at least two pulses long, which
 * keeps every edge within its own row.
 */
#ifndef TASKS_AXES_PATH_H
#define TASKS_AXES_PATH_H

#include <limits.h>
#include <offlet/hyplet.h>
#include <stdbool.h>

#define AXES 4
#define AXIS_NAMES "xyza"

/* This is 146 years, and leaves room to add the real clock. */
#define LONGEST_PATH_NS (LONG_MAX / 2)

struct timing {
	long pulse_ns, dir_setup_ns, dir_hold_ns;
};

/* A setting of all outputs, and where the axes are once it has been made */
struct edge {
	long at_ns;
	long active;
	long positions[AXES];
};

enum axis_edge { NO_EDGE, TURN, RISE, FALL };

struct axis {
	int index; /* in AXIS_NAMES */
	long pulse, dir; /* the outputs' masks */
	long heading; /* 1 or -1; 0 at first, when `dir` may be as an earlier run left it */
	long fell_ns; /* the end of its latest pulse */

	enum axis_edge next;
	long next_ns;

	/* A slot and the next rise are each a whole number of nanoseconds and some parts of one. */
	long steps_left, parts_per_ns;
	long slot_ns, slot_parts;
	long rise_ns, rise_parts;
};

struct path {
	struct axis axes[AXES]; /* those that are wired */
	int axis_count;
	struct axis *soonest; /* the one with the next edge; NULL once the row is all planned */
	struct edge last; /* that has been planned */
	long rows, end_ns, pulse_ns; /* of the latest row */
};

static inline long least_of(long one, long other)
{
	return one < other ? one : other;
}

static inline long most_of(long one, long other)
{
	return one > other ? one : other;
}

static inline void path_add_axis(struct path *path, int index, long pulse, long dir)
{
	struct axis *axis = &path->axes[path->axis_count++];

	axis->index = index;
	axis->pulse = pulse;
	axis->dir = dir;
}

static inline bool path_is_planned(const struct path *path)
{
	return !path->soonest;
}

/* The time of the next edge, or else of the next row */
static inline long path_next_ns(const struct path *path)
{
	return path->soonest ? path->soonest->next_ns : path->end_ns;
}

static inline void find_soonest(struct path *path)
{
	struct axis *soonest = 0;

	for (struct axis *axis = path->axes; axis < path->axes + path->axis_count; axis++)
		if (axis->next != NO_EDGE && (!soonest || axis->next_ns < soonest->next_ns))
			soonest = axis;
	path->soonest = soonest;
}

static inline void spread_steps(struct axis *axis, long start_ns, long span_ns, long steps)
{
	axis->steps_left = steps;
	axis->parts_per_ns = 2 * steps;
	axis->slot_ns = span_ns / steps;
	axis->slot_parts = 2 * (span_ns % steps);
	axis->rise_ns = start_ns + axis->slot_ns / 2;
	axis->rise_parts = axis->slot_ns % 2 * steps + span_ns % steps;
}

/* Returns whether the axis can get to @target in the row, and otherwise prints why not. */
static inline bool plan_move(struct path *path, struct axis *axis, long target, long span_ns,
			     const struct timing *timing)
{
	long position = path->last.positions[axis->index], start_ns = path->end_ns;
	long heading = target > position ? 1 : -1, lost_ns = 0, room;
	/* Unsigned, since the two may be over LONG_MAX apart. */
	unsigned long steps = ((unsigned long)target - (unsigned long)position) * heading;

	if (heading != axis->heading) {
		long turn_ns = start_ns, settling_ns;

		if (axis->heading)
			turn_ns = most_of(start_ns, axis->fell_ns + timing->dir_hold_ns);
		axis->next = TURN;
		axis->next_ns = turn_ns;
		/* Half a slot is time enough, as a rule. If not, the slots begin later. */
		settling_ns = turn_ns - start_ns + timing->dir_setup_ns;
		if (span_ns / steps / 2 < (unsigned long)settling_ns)
			lost_ns = most_of(0, settling_ns - timing->pulse_ns);
	}

	room = most_of(0, span_ns - lost_ns) / (2 * timing->pulse_ns);
	if (steps > (unsigned long)room) {
		hyp_print_integers(
			"row %ld is too fast: %c has %lu steps to go, and %ld ns have room for %ld%s; raise its duration_ns, or lower pulse_ns%s",
			path->rows, AXIS_NAMES[axis->index], steps, span_ns, room,
			lost_ns ? " after the turn" : "",
			lost_ns ? ", dir_setup_ns or dir_hold_ns" : "");
		return false;
	}

	spread_steps(axis, start_ns + lost_ns, span_ns - lost_ns, (long)steps);
	if (heading == axis->heading) {
		axis->next = RISE;
		axis->next_ns = axis->rise_ns;
	}
	axis->heading = heading;
	return true;
}

/*
 * The row before must be all planned. Returns whether this one can be made. If not, it has printed
 * why, and the path ends where it did and takes no more rows.
 */
static inline bool path_begin_row(struct path *path, long span_ns, const long targets[AXES],
				  const struct timing *timing)
{
	path->rows++;
	if (span_ns < 0) {
		hyp_print_integers(
			"row %ld has a negative duration_ns, %ld; give the time since the row before",
			path->rows, span_ns);
		return false;
	}
	if (span_ns > LONGEST_PATH_NS - path->end_ns) {
		hyp_print_integers(
			"row %ld has a duration_ns of %ld, which overflows the clock; keep the path under 146 years",
			path->rows, span_ns);
		return false;
	}
	for (struct axis *axis = path->axes; axis < path->axes + path->axis_count; axis++) {
		long target = targets[axis->index];

		if (target != path->last.positions[axis->index] &&
		    !plan_move(path, axis, target, span_ns, timing))
			return false;
	}
	path->end_ns += span_ns;
	path->pulse_ns = timing->pulse_ns;
	find_soonest(path);
	return true;
}

static inline void move_to_next_slot(struct axis *axis)
{
	axis->rise_ns += axis->slot_ns;
	axis->rise_parts += axis->slot_parts;
	if (axis->rise_parts >= axis->parts_per_ns) {
		axis->rise_parts -= axis->parts_per_ns;
		axis->rise_ns++;
	}
	axis->steps_left--;
}

/* Moves the axis past its next edge, and changes @edge to match. */
static inline void pass_edge(struct axis *axis, struct edge *edge, long width_ns)
{
	if (axis->next == RISE) {
		edge->active |= axis->pulse;
		edge->positions[axis->index] += axis->heading;
		axis->next = FALL;
		axis->next_ns += width_ns;
		return;
	}
	if (axis->next == FALL) {
		edge->active &= ~axis->pulse;
		axis->fell_ns = axis->next_ns;
		move_to_next_slot(axis);
	} else if (axis->heading > 0) {
		edge->active |= axis->dir;
	} else {
		edge->active &= ~axis->dir;
	}
	axis->next = axis->steps_left ? RISE : NO_EDGE;
	axis->next_ns = axis->rise_ns;
}

/* Only if the row is not all planned. Axes that are due at one time share the edge. */
static inline void path_plan_edge(struct path *path, struct edge *edge)
{
	long at_ns = path->soonest->next_ns;

	for (struct axis *axis = path->soonest; axis < path->axes + path->axis_count; axis++)
		if (axis->next != NO_EDGE && axis->next_ns == at_ns)
			pass_edge(axis, &path->last, path->pulse_ns);
	path->last.at_ns = at_ns;
	*edge = path->last;
	find_soonest(path);
}

#endif
