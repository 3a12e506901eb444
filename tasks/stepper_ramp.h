/* SPDX-License-Identifier: MIT */
/*
 * How a stepper gains and loses speed, in integers.
 *
 * Think of a smooth motion that makes a step as it passes the middle between two positions. At an
 * acceleration of a, the square of its speed changes by 2a from one step to the next, and is a at
 * the first step of a move and at the last. So the plan is kept in squares, where it is exact.
 */
#ifndef TASKS_STEPPER_RAMP_H
#define TASKS_STEPPER_RAMP_H

#include <limits.h>
#include <stdbool.h>

#define SECOND_NS 1000000000L
#define MOST_ACCELERATION 1000000000000L

/* Speeds have this many bits of fraction. */
#define SPEED_BITS 24

/* The motion at one step. All is 0 for a motor at rest. */
struct pace {
	long square; /* of the speed in steps a second */
	long speed;
	long interval_ns; /* from the step before */
};

static inline long least_of(long a, long b)
{
	return a < b ? a : b;
}

static inline long most_of(long a, long b)
{
	return a > b ? a : b;
}

/* The root of @square, which is at least 1, as a speed. It is rounded down, to 30 bits or more. */
static inline long speed_of(long square)
{
	int shift = (__builtin_clzl(square) - 2) / 2;
	long scaled = square << 2 * shift;
	long root = 3L << 29;

	/* The root is from 2^30 to 2^31, so Newton's method is within 1 of it after four rounds. */
	for (int round = 0; round < 4; round++)
		root = (root + scaled / root) / 2;
	if (root * root > scaled)
		root--;
	return (root << SPEED_BITS) >> shift;
}

/* The time for one step from one speed to another. It is rounded up, so it is never too fast. */
static inline long time_between_ns(long from, long to)
{
	return ((2 * SECOND_NS << SPEED_BITS) + from + to - 1) / (from + to);
}

/* Whether a motor that made its last step at @pace can't help making another */
static inline bool is_rolling(struct pace pace, long acceleration)
{
	return acceleration && pace.square > acceleration;
}

/* The highest square at a step from which the motor can stop in @steps more */
static inline long square_to_stop_in(unsigned long steps, long acceleration)
{
	long square;

	if (__builtin_mul_overflow(steps, 2 * acceleration, &square) ||
	    __builtin_add_overflow(square, acceleration, &square))
		return LONG_MAX;
	return square;
}

/* The step after one at @last. It goes as near to @top_speed as lets it stop in @steps more. */
static inline struct pace next_pace(struct pace last, long top_speed, unsigned long steps,
				    long acceleration)
{
	struct pace next = { .square = square_to_stop_in(steps, acceleration) };

	if (top_speed)
		next.square = least_of(next.square, top_speed * top_speed);
	else
		next.square = acceleration;
	next.square = least_of(next.square, last.square + 2 * acceleration);
	next.square = most_of(next.square, last.square - 2 * acceleration);
	next.speed = next.square == last.square ? last.speed : speed_of(next.square);
	next.interval_ns = time_between_ns(last.speed, next.speed);
	return next;
}

/* The first step of a move. If it @turns, it waits for the last move to run out and come back. */
static inline struct pace first_pace(long top_speed, long acceleration, bool turns)
{
	long start_speed = speed_of(acceleration);
	struct pace first = { .square = least_of(top_speed * top_speed, acceleration) };

	first.speed = least_of(top_speed << SPEED_BITS, start_speed);
	first.interval_ns = time_between_ns(first.speed, first.speed);
	if (turns)
		first.interval_ns = most_of(first.interval_ns, time_between_ns(0, start_speed));
	return first;
}

#endif
