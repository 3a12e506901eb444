// SPDX-License-Identifier: MIT
/*
 * The world of rover.yaml, for `offletctl simulate --plant`: two DC motors with encoders, a wall,
 * three HC-SR04s and an e-stop. The rover goes straight, as far as the mean of its wheels.
 *
 * Each cycle samples the rover's outputs. Between cycles, hyp_next() puts each edge of an encoder
 * or an echo at its own time.
 */
#include <math.h>
#include <offlet/hyplet.h>
#include <stdbool.h>

HYP_INPUT(left_pwm);
HYP_INPUT(left_dir);
HYP_INPUT(right_pwm);
HYP_INPUT(right_dir);
HYP_INPUT(front_trigger);
HYP_INPUT(left_trigger);
HYP_INPUT(right_trigger);

HYP_OUTPUT(left_a);
HYP_OUTPUT(left_b);
HYP_OUTPUT(right_a);
HYP_OUTPUT(right_b);
HYP_OUTPUT(front_echo);
HYP_OUTPUT(left_echo);
HYP_OUTPUT(right_echo);
HYP_OUTPUT(button);

HYP_PARAM(double, top_speed, 2000); /* counts a second, at full duty */
HYP_RANGE(top_speed, 0, 100000);
HYP_PARAM(long, lag_ns, 100000000); /* a motor's time constant, with its load */
HYP_RANGE(lag_ns, 1000000, 100000000000);
HYP_PARAM(double, count_mm, 0.5); /* how far a wheel rolls in one count */
HYP_PARAM(double, wall_mm, 3000); /* from where the rover starts */
HYP_PARAM(long, pressed, 0); /* the e-stop */

HYP_VALUE(double, left_speed);
HYP_VALUE(double, right_speed);
HYP_VALUE(double, distance_mm);

#define SECOND_NS 1e9
#define SONARS 3
#define BURST_NS 450000 /* from the trigger's end to the echo's start */
#define ECHO_NS_PER_MM 5823.8 /* there and back, at 20C */
#define NEAREST_MM 20
#define FARTHEST_MM 4000
#define NOTHING_THERE_NS 38000000

struct wheel {
	double drive; /* -1, 0 or 1. With 0 the motor is shorted, and so brakes. */
	double speed;
	double position; /* in counts */
};

struct sonar {
	bool is_triggered;
	long echo_start_ns, echo_end_ns;
};

static struct wheel left = { .position = 0.5 }, right = { .position = 0.5 };
static struct sonar sonars[SONARS];
static long next_edge_ns;

static void expect_edge(long at_ns)
{
	if (at_ns < next_edge_ns)
		next_edge_ns = at_ns;
}

static double drive_of(long inputs, long pwm, long dir)
{
	if (!(inputs & pwm))
		return 0;
	return inputs & dir ? -1 : 1;
}

static void roll(struct wheel *wheel, long passed_ns)
{
	double share = (double)passed_ns / (double)(lag_ns + passed_ns);

	wheel->position += wheel->speed * (double)passed_ns / SECOND_NS;
	wheel->speed += (wheel->drive * top_speed - wheel->speed) * share;
}

/* Returns those of @a and @b that are active. A leads B as the position rises. */
static long encode(const struct wheel *wheel, long now_ns, long a, long b)
{
	double whole = floor(wheel->position), past = wheel->position - whole;
	double to_edge = wheel->speed > 0 ? 1 - past : past;
	long count = (long)whole;

	if (fabs(wheel->speed) > 1)
		expect_edge(now_ns + 1 + (long)(to_edge * SECOND_NS / fabs(wheel->speed)));
	return ((count + 1) & 2 ? a : 0) | (count & 2 ? b : 0);
}

static long round_trip_ns(void)
{
	if (distance_mm > FARTHEST_MM)
		return NOTHING_THERE_NS;
	return (long)(fmax(distance_mm, NEAREST_MM) * ECHO_NS_PER_MM);
}

/* Returns whether the echo's line is active. A ping starts as its trigger ends. */
static bool ping(struct sonar *sonar, long now_ns, bool is_triggered)
{
	if (sonar->is_triggered && !is_triggered) {
		sonar->echo_start_ns = now_ns + BURST_NS;
		sonar->echo_end_ns = sonar->echo_start_ns + round_trip_ns();
	}
	sonar->is_triggered = is_triggered;

	if (now_ns >= sonar->echo_end_ns)
		return false;
	if (now_ns < sonar->echo_start_ns) {
		expect_edge(sonar->echo_start_ns);
		return false;
	}
	expect_edge(sonar->echo_end_ns);
	return true;
}

static void move(long now_ns)
{
	static long moved_ns;

	roll(&left, now_ns - moved_ns);
	roll(&right, now_ns - moved_ns);
	moved_ns = now_ns;
	left_speed = left.speed;
	right_speed = right.speed;
	distance_mm = wall_mm - count_mm * (left.position + right.position) / 2;
}

long step(long now_ns, long inputs, long changed, long is_extra)
{
	const long triggers[SONARS] = { front_trigger, left_trigger, right_trigger };
	const long echoes[SONARS] = { front_echo, left_echo, right_echo };
	long outputs = pressed ? button : 0;

	move(now_ns);
	/* Only the cycles are spread evenly over the PWM's period. */
	if (!is_extra) {
		left.drive = drive_of(inputs, left_pwm, left_dir);
		right.drive = drive_of(inputs, right_pwm, right_dir);
	}

	next_edge_ns = now_ns + (long)SECOND_NS;
	outputs |= encode(&left, now_ns, left_a, left_b);
	outputs |= encode(&right, now_ns, right_a, right_b);
	for (int i = 0; i < SONARS; i++)
		if (ping(&sonars[i], now_ns, inputs & triggers[i]))
			outputs |= echoes[i];
	hyp_next(next_edge_ns);
	return outputs;
}
