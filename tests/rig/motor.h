/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A DC motor with inertia, in integers. It has the constants of examples/rover-plant.yaml.
 *
 * Its speed decays towards the drive's: full ahead, full astern or 0. Distances here are in
 * nanoseconds at full speed. The wheel is then always behind the sum of its drive by just what it
 * would still coast, so both follow in closed form from the last change of the drive.
 */
#ifndef RIG_MOTOR_H
#define RIG_MOTOR_H

#include <linux/compiler.h>
#include <linux/math.h>
#include <linux/time64.h>
#include <asm/barrier.h>

#define MOTOR_LAG_NS 100000000LL /* the time constant */
#define MOTOR_COUNT_NS 500000LL /* 2,000 counts a second at full speed */
#define MOTOR_MM_NS 1000000LL /* and 1 m/s */

#define FRACTION_BITS 31
#define FRACTION_ONE (1LL << FRACTION_BITS)

struct motion {
	u64 at_ns;
	s64 drive; /* -1, 0 or 1 */
	s64 driven_ns; /* the drive's sum over time */
	s64 coast_ns; /* how much farther it would roll with no drive */
};

/* A held core may not wait for Linux, so a change goes to the copy that nobody is reading. */
struct motor {
	struct motion copies[2];
	unsigned int changes;
};

/* exp(-ns / MOTOR_LAG_NS), as a fraction: a series for a small part of it, squared back up */
static s64 motor_decay(s64 ns)
{
	int halvings = 0;
	s64 x, left;

	if (ns > 20 * MOTOR_LAG_NS)
		return 0;
	for (x = ns * FRACTION_ONE / MOTOR_LAG_NS; x > FRACTION_ONE / 256; x /= 2)
		halvings++;
	left = FRACTION_ONE - x + x * x / FRACTION_ONE / 2;
	while (halvings--)
		left = left * left / FRACTION_ONE;
	return left;
}

static struct motion motor_at(const struct motor *motor, u64 now_ns)
{
	struct motion motion;
	unsigned int changes;
	s64 passed_ns, final_ns;

	do {
		/* Pairs with the release in motor_drive(). */
		changes = smp_load_acquire(&motor->changes);
		motion = motor->copies[changes % 2];
		smp_rmb();
	} while (changes != READ_ONCE(motor->changes));

	passed_ns = now_ns - motion.at_ns;
	if (passed_ns <= 0)
		return motion;
	final_ns = motion.drive * MOTOR_LAG_NS;
	motion.at_ns = now_ns;
	motion.driven_ns += motion.drive * passed_ns;
	motion.coast_ns =
		final_ns + (motion.coast_ns - final_ns) * motor_decay(passed_ns) / FRACTION_ONE;
	return motion;
}

static void motor_drive(struct motor *motor, int drive, u64 now_ns)
{
	struct motion motion = motor_at(motor, now_ns);
	unsigned int next = motor->changes + 1;

	motion.drive = drive;
	motor->copies[next % 2] = motion;
	/* Pairs with the acquire in motor_at(). */
	smp_store_release(&motor->changes, next);
}

static s64 motor_travel_ns(const struct motor *motor, u64 now_ns)
{
	struct motion motion = motor_at(motor, now_ns);

	return motion.driven_ns - motion.coast_ns;
}

/* To the nearest, so that a wheel at rest at its start is not on an edge */
static s64 motor_count(const struct motor *motor, u64 now_ns)
{
	return DIV_ROUND_CLOSEST(motor_travel_ns(motor, now_ns), MOTOR_COUNT_NS);
}

/* In counts a second */
static s64 motor_speed(const struct motor *motor, u64 now_ns)
{
	return motor_at(motor, now_ns).coast_ns * (NSEC_PER_SEC / MOTOR_COUNT_NS) / MOTOR_LAG_NS;
}

#endif
