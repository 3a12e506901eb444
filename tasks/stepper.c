// SPDX-License-Identifier: MIT
/*
 * Step a motor's driver to a target, at a steady speed or with ramps. The task's rate only sets how
 * soon a new target or speed is noticed. Each step has a call of its own, from hyp_next(), so that
 * it looks at the limit just before its pulse. A timed edge ends the pulse.
 */
#include <offlet/hyplet.h>
#include <stdbool.h>
#include <stdlib.h>

#include "stepper_ramp.h"

HYP_BUDGET(2000);
HYP_OPTIONAL_INPUT(limit); /* while active, no step is made towards the end that it guards */
HYP_OUTPUT(pulse);
HYP_OUTPUT(dir); /* active towards higher positions */
HYP_PARAM(long, target, 0);
HYP_PARAM(long, speed, 1000); /* steps a second; 0 pauses */
HYP_PARAM(long, pulse_ns, 5000); /* also the least gap after a pulse, and how long `dir` settles */
HYP_PARAM(long, limit_end, 0); /* 1 or -1 if the switch is known to be at the top or the bottom */
HYP_PARAM(long, clearance, 16); /* the steps from a switch's edge within which it may chatter */
HYP_PARAM(long, acceleration, 0); /* steps a second, each second; 0 starts and stops at once */
HYP_RANGE(acceleration, 0, MOST_ACCELERATION);
HYP_PARAM(long, halt, 0); /* if not 0: stop with no ramp. It is for a wire from an e-stop. */
HYP_VALUE(long, position); /* of the pulses that have ended */
HYP_VALUE(long, blocked);
HYP_VALUE(long, clipped); /* 1 while the parameters can't be obeyed as they are */
HYP_VALUE(long, late_steps); /* so late that the time was not made up */

#define LONGEST_PULSE_NS (3600 * SECOND_NS)
#define RELEASE_CYCLES 2
#define BOUNCE_NS 10000000L /* no machine goes from one end to the other this quickly */

enum { DOWN = -1, NEITHER = 0, UP = 1, EITHER = 2 };

/* The parameters, as far as they can be obeyed. An interval of 0 pauses. */
static long width_ns, interval_ns, top_speed;

static long outputs; /* between pulses */
static bool is_in_pulse; /* as far as the latest call could see */
static long heading; /* what `dir` says */
static long last_move; /* the direction of the latest pulse */
static long pulse_ends_ns;
static long slot_ns; /* the latest pulse's place on the grid of steps */
static bool is_on_grid; /* the next step follows it with no pause, turn or new speed */

/* The motion at the latest pulse, and at the next if that has been planned */
static struct pace pace, planned;

/* Where the switch was last seen closed, and which end it was taken for */
static long closed_end, closed_ns, closed_position;

/* The next step, if there is one, begins a new move. */
static void stand_still(void)
{
	is_on_grid = false;
	pace = (struct pace){};
	planned = (struct pace){};
}

/* Parameters */

static const char *find_bad_parameter(void)
{
	if (speed < 0)
		return "speed is negative; give 0 or more, and choose the direction with target";
	if (pulse_ns < 0 || pulse_ns > LONGEST_PULSE_NS)
		return "pulse_ns is negative or over an hour; give what the driver needs";
	if (limit_end < DOWN || limit_end > UP)
		return "limit_end is not a direction; give 1, -1 or 0";
	if (clearance < 0)
		return "clearance is negative; give a number of steps";
	return NULL;
}

/* Returns whether they can all be obeyed, and otherwise prints why not. */
static bool adopt_parameters(void)
{
	const char *complaint = find_bad_parameter();
	bool obeyed = true;

	interval_ns = 0;
	if (complaint) {
		hyp_print_integers("paused: %s", complaint);
		return false;
	}
	width_ns = pulse_ns;
	if (!width_ns) {
		hyp_print_integers("pulse_ns is 0, so the driver may miss steps; raise it");
		width_ns = 1;
		obeyed = false;
	}
	if (!speed)
		return obeyed;
	interval_ns = SECOND_NS / speed;
	if (interval_ns >= 2 * width_ns)
		return obeyed;
	interval_ns = 2 * width_ns;
	hyp_print_integers("speed %ld is clipped to %ld by pulse_ns %ld; lower one of them", speed,
			   SECOND_NS / interval_ns, pulse_ns);
	return false;
}

static void notice_parameters(void)
{
	static long seen_speed, seen_pulse_ns, seen_limit_end, seen_clearance, seen_acceleration;
	static bool has_looked;
	long was_clipped = clipped;

	if (has_looked && speed == seen_speed && pulse_ns == seen_pulse_ns &&
	    limit_end == seen_limit_end && clearance == seen_clearance &&
	    acceleration == seen_acceleration)
		return;
	has_looked = true;
	seen_speed = speed;
	seen_pulse_ns = pulse_ns;
	seen_limit_end = limit_end;
	seen_clearance = clearance;
	seen_acceleration = acceleration;

	clipped = !adopt_parameters();
	top_speed = 0;
	if (interval_ns)
		top_speed = least_of(speed, most_of(SECOND_NS / interval_ns, 1));
	/* In a ramp the next step keeps its time, and the new numbers apply from there on. */
	if (!is_rolling(pace, acceleration) && !is_rolling(planned, acceleration))
		stand_still();
	if (clipped != was_clipped)
		hyp_emit();
}

/* The limit */

/*
 * One input may serve a switch at each end, so a closing is blamed on the latest step. But a switch
 * also chatters as the motor backs off it, and blaming that step would bar the way out and open the
 * way in. So a closing near the last one, in time or in place, is the same switch.
 */
static long guess_closed_end(long now_ns)
{
	if (closed_end && now_ns - closed_ns < BOUNCE_NS)
		return closed_end;
	if (closed_end && labs(position - closed_position) <= clearance)
		return closed_end;
	if (last_move)
		return last_move;
	return EITHER;
}

static void watch_limit(long now_ns, bool is_closed)
{
	static bool was_closed;

	if (is_closed) {
		if (limit_end == UP || limit_end == DOWN)
			closed_end = limit_end;
		else if (!was_closed)
			closed_end = guess_closed_end(now_ns);
		closed_ns = now_ns;
		closed_position = position;
	} else if (closed_end != EITHER && (position - closed_position) * closed_end > clearance) {
		/* The motor has gone on through that place, so it was noise and no end. */
		closed_end = NEITHER;
	}
	was_closed = is_closed;
}

static void show_blocked(bool is_blocked)
{
	if (blocked == is_blocked)
		return;
	blocked = is_blocked;
	hyp_emit();
	if (blocked && closed_end == EITHER)
		hyp_print_integers(
			"the limit bars both ways; set limit_end to 1 or -1 to back off");
}

/* Steps */

static long wait_until(long at_ns)
{
	hyp_next(at_ns);
	return outputs;
}

/* `dir` changes by an edge, so that hyp_last_edge_ns() tells when it did. */
static long turn(long now_ns, long way)
{
	long before = outputs;

	heading = way;
	stand_still();
	outputs = heading == UP ? dir : 0;
	hyp_least_width(width_ns);
	hyp_output_at(now_ns, outputs);
	hyp_next(now_ns + width_ns);
	return before;
}

static void end_pulse(void)
{
	is_in_pulse = false;
	position += last_move;
	if (position == target && !is_rolling(pace, acceleration))
		hyp_emit();
}

/* Where the motor is once any pulse in progress has ended */
static long coming_position(void)
{
	return is_in_pulse ? position + last_move : position;
}

static long way_to_target(void)
{
	return (target > coming_position()) - (target < coming_position());
}

/* How many steps are wanted after the next. Unsigned, since the two may be over LONG_MAX apart. */
static unsigned long steps_after_next(void)
{
	if (way_to_target() != heading)
		return 0;
	return ((unsigned long)target - (unsigned long)coming_position()) * heading - 1;
}

static struct pace plan_step(void)
{
	/* Even a steady move has a pace, for an acceleration that is given in the middle of it. */
	if (!acceleration)
		return (struct pace){ top_speed * top_speed, top_speed << SPEED_BITS, interval_ns };
	if (!pace.square)
		return first_pace(top_speed, acceleration, heading != last_move);
	return next_pace(pace, top_speed, steps_after_next(), acceleration);
}

/* In the middle of a move there is nothing to do until the next step, so that is the next call. */
static long time_of_next_call(void)
{
	if (way_to_target() != heading && !is_rolling(pace, acceleration))
		return pulse_ends_ns;
	planned = plan_step();
	return most_of(slot_ns + planned.interval_ns, pulse_ends_ns + width_ns);
}

static long begin_pulse_when_due(long now_ns)
{
	long due_ns;

	/* A new speed drops a steady or slow plan, so that it doesn't wait out the old interval. */
	if (!planned.square)
		planned = plan_step();
	due_ns = last_move ? slot_ns + planned.interval_ns : now_ns;

	if (now_ns < due_ns)
		return wait_until(due_ns);
	if (is_on_grid && now_ns - due_ns < planned.interval_ns / 2) {
		slot_ns = due_ns;
	} else {
		late_steps += is_on_grid;
		slot_ns = now_ns;
	}
	is_on_grid = true;
	last_move = heading;
	pace = planned;
	planned = (struct pace){};

	/* The result begins the pulse, so that no stop can come between this call and the pin. */
	is_in_pulse = true;
	pulse_ends_ns = now_ns + width_ns;
	hyp_least_width(width_ns);
	hyp_output_at(pulse_ends_ns, outputs);
	hyp_want_last_call();
	hyp_next(time_of_next_call());
	return outputs | pulse;
}

/* A safe_if on the same flag gives back `dir` after one cycle, and `pulse` after the next. */
static bool is_halted(bool is_extra)
{
	static long cycles_to_wait;

	if (halt)
		cycles_to_wait = RELEASE_CYCLES + 1;
	else if (cycles_to_wait && !is_extra)
		cycles_to_wait--;
	return cycles_to_wait;
}

long step(long now_ns, long inputs, long changed, long is_extra)
{
	bool is_closed = inputs & limit;
	bool halted = is_halted(is_extra);
	bool must_go_on;
	long wanted, ready_ns;

	if (is_in_pulse && (is_extra == HYP_LAST_CALL || !hyp_edges_waiting()))
		end_pulse();
	if (is_extra == HYP_LAST_CALL)
		return outputs;
	notice_parameters();
	watch_limit(now_ns, is_closed);
	if (hyp_edges_waiting())
		return wait_until(now_ns < pulse_ends_ns ? pulse_ends_ns : now_ns + width_ns);
	/* The gap after a pulse, and the settling of `dir`, count from when the pin really moved.
	 */
	ready_ns = hyp_last_edge_ns() + width_ns;
	if (heading && now_ns < ready_ns)
		return wait_until(ready_ns);

	/* Only the limit and `halt` stop a motor that is too fast to stop. */
	must_go_on = is_rolling(pace, acceleration);
	wanted = must_go_on ? heading : way_to_target();
	show_blocked(wanted && is_closed && (closed_end == wanted || closed_end == EITHER));
	if (!wanted || blocked || halted || (!interval_ns && !must_go_on)) {
		stand_still();
		return outputs;
	}
	if (heading != wanted)
		return turn(now_ns, wanted);
	return begin_pulse_when_due(now_ns);
}
