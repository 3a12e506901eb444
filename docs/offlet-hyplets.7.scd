offlet-hyplets(7)

# NAME

offlet-hyplets - the hyplets that come with offlet

# DESCRIPTION

A task file names a stock hyplet by a bare word, as in "hyplet: quadrature".
_/usr/share/offlet/tasks/_ has a task file for each but blink. Each works as a lone task,
and as a member of a circuit, where any parameter may be wired to a value.

Below, a number in brackets is a parameter's default; with none, it is 0. Counts
and times in nanoseconds are longs, of 64 bits. Each but blink declares a budget:
5us for axes and lowpass, and 2us for the others.

# DEVICES

These are for a poller. One that can't obey a parameter prints why, once for each
change. All but duty and motor work without floating point.

## quadrature

Inputs a, b. Values: position (every edge; up when A leads B), illegal (polls
in which both inputs changed), and speed in counts a second. There is a row
for each window_ns (10ms) in which one of them changed. A new window_ns
applies from the next window.

The speed is timed from edge to edge, over the window or the last four edges,
whichever is longer. It needs two edges, and falls to 0 once the next edge
is twice as long in coming as the speed implies.

The optional input z is the index. Its rise makes position 0, and leaves the speed
alone. An index that is wider than one count rises at another place in each
direction. index_mode says which rises count:

[[ 0
:[ None
|  1
:  The first, which is printed. This is the default. To home again, give 0 for one window or more, and then 1
|  2
:  All, so that position is the angle within a turn

## nec

Input ir, active during a burst. Poll at 5kHz or more. There is a row for
each repeat, and 3ms after each frame, when it is known to have just 32 bits.
Values: address, command, repeat, raw_address, and rejected, which counts
frames that were damaged or of another length. raw_address has both address
bytes, low byte first. So has address, unless the second is the first
inverted: 04 FB and 04 00 are both address 4.

After a lost frame or a lost repeat, repeats give no row until the next frame.

_/usr/share/offlet/examples/_ has the other end: nec-sender.c makes frames and their
38kHz carrier from timed edges, at its start and after each *offletctl set*. Its
parameters are address, command, repeats and carrier_hz. nec needs a receiver
module between them, to strip the carrier; ir-receiver.c is one for the simulator.

```
offletctl simulate nec-link.yaml --plant ir-receiver.yaml --for 300ms
offletctl simulate nec-sender.yaml --for 100ms --pins pins.vcd
sigrok-cli -i pins.vcd -P ir_nec:ir=led:polarity=active-high:cd_freq=38000
```

## pulse

Input signal. A row of width_ns, period_ns, count and stopped as each pulse
ends. stopped is 1 before the first pulse, and from when there has been no
edge for timeout_ns until a pulse ends; a stop then has a row too. With
timeout_ns 0, the default, a stop has no row, and takes three periods, or 1s
while no period is known.

## pwm

Output out. One pulse of width_ns in each period; a period or more is fully
on. With timeout_ns, it is off unless *offletctl set* has run within that
time, so it also starts off. It is off while either is negative. width_ns is a long,
so a pid can't feed it: use duty for that.

## duty

Output out, for a load that has no direction, such as a heater, a fan or a lamp.
It is motor with no dir, and with a duty from 0 to 1. A wire that is negative
turns it off, where motor would drive the load as hard as for a positive one.

A pid's limit is the same both ways, so its sum can wind down to -limit while such
a load is off. To prevent that, give the pid a limit of 0.5, and pass its out
through a mix with an offset of 0.5.

## motor

Outputs out and dir, for a DC motor's driver. The task's rate is the PWM's, and
duty, a double from -1 to 1, is the share of each period for which out is active.
dir is active for a negative duty. At 0, out is off and dir stays as it is. At 1
or -1, out has no gaps. A new duty applies from the next period. Gaps of under
1us are saved up and made as one, so the mean duty is still right.

A turn takes one period with out off, in which dir changes, and one more before
that if out had no gap. So the hyplet never changes dir during a pulse, nor
together with out. Give dir "safe: hold", so that a stop doesn't either.

## stepper

Outputs pulse and dir, and the optional input limit. Parameters: target, speed
(1000 steps a second; 0 pauses), acceleration, pulse_ns (5us), limit_end,
clearance and halt. Changes apply at the next call, or during a ramp after the next step.
A late edge never makes a pulse, a gap, or the time around a change of dir,
shorter than pulse_ns.

Values: position, which counts a step once its pulse has ended, and after a failure may
lack the last; blocked; clipped;
and late_steps, which counts those that came half a step late or more, and so
slowed the move. clipped is 1 while the speed is held to one step in twice
pulse_ns, while pulse_ns is 0, or while a parameter makes no sense, which
pauses the motor. There is a row at the target, and when blocked or clipped
changes.

acceleration is in steps a second, each second, up to 1e12. With 0 the motor starts
and stops at full speed. Otherwise it ramps up, and down to end on the exact
count; its first and last steps are at a speed of at most √acceleration. A lower
speed, a pause and a new target are all reached by braking. So a target inside
the braking distance is passed, and then returned to. The limit, halt, a *safe_if*
and the end of the task stop the pulses at once, so a fast motor may slip.

While halt is not 0, no step begins; two periods later the move goes on from rest. A
*safe_if* alone doesn't tell the hyplet, so position counts steps that are not
made, and the pulses may come back at full speed. Wire halt to the same flag:

```
hyplet: {file: stepper, params: {acceleration: 5000, halt: estop.tripped}}
safe_if: estop.tripped
```

A pulse that the *safe_if* cuts short is still counted, and a driver may miss it.
Set target once the circuit runs, not in the file: until the flag's first cycle the
*safe_if* holds, but halt is still 0.

While the limit is active it bars the direction of the step that ran into it,
so one input can serve a switch at each end. If it closes again within 10ms,
or within clearance (16) steps of where it opened, that is the same switch
chattering. If it is active before the first step, it bars both directions.
With limit_end 1 or -1 it always bars just the way up or the way down. Use
that for a single switch, or to back off one; with two, then set it to 0 again.

## axes

Up to four steppers, x, y, z and a, on a path that is fed to the task. An axis has
the outputs x_pulse and x_dir, and so on; wire both or neither. dir is active
towards higher positions. Give it "safe: hold", so that a stop doesn't move it
right after a pulse.

The feed has the column duration_ns, and one for each axis that is wired. A row
says where the axes are to be, in steps from where the task started, that long
after the row before. They go there on a straight line:

```
duration_ns,x,y
500000000,1000,0
250000000,1000,-200
100000000,1000,-200
```

That is 2000 steps a second along x, 800 along y, and a rest. There are no ramps,
so cut an acceleration into short rows. A row may be far shorter or longer than the
task's period, which only sets how soon a new feed or halt is noticed.

An axis with n steps to go cuts the row into n equal slots, and begins a pulse in
the middle of each. So it stays within half a step of the line, a steady speed is
even across rows, and time doesn't drift. If half a slot is too short for a turn,
the slots of that row begin later, by less than the hold and the set-up.

[[ pulse_ns (5us)
:[ A pulse's width, and the least gap after it. The default allows 100,000 steps a second
|  dir_setup_ns (5us)
:  The least time from a change of dir to the next pulse. An axis's first move counts as a turn
|  dir_hold_ns (5us)
:  The least time from the end of a pulse to a change of dir
|  halt
:  While it is not 0, no step begins

The three times may be up to 10ms, and a change applies from the next row that is
taken. A late edge shortens none of them.

Values: x_position and so on, which count a step as its pulse begins; moving, which
is 1 until the rows taken are over, and so outlasts *offletctl feed*; and late_ns. There is a row of them when the
axes come to rest, at a halt, and at a stop in mid-move. The values are those of the
latest call. A clean stop brings them up to date, and so does a bad row or an
underrun; after any other failure they may lack the steps of one period.

A row fails the task if a slot would be under twice pulse_ns, if its duration_ns is
negative, or if the path would pass 146 years. No axis moves in that row, and the
rows before it are finished first. The message counts rows from the task's first.

A row is taken up to 2ms and one pulse before it begins, if it is there. It is an
underrun only if it is still missing when the row before is over. After that, with
"underrun: count", or in a later feed, the next row begins when it comes.

An edge that falls due during one of the task's calls waits for it. Lateness is made
up only where two edges, of any axes, are further apart than the longest of the three
times. So near the top speed the path runs slow, all axes alike. After a stall
the edges that were queued catch up, as fast as the three times allow. Those are 2ms
of the path at most; the rest of it is put off, and late_ns adds up by how much.

halt and a *safe_if* each stop the axes with no ramp, so a fast motor may slip. halt
lets a pulse end. A *safe_if* cuts it short; it is counted, and a driver may miss it.
No step is counted that didn't begin. Once both have gone, the path goes on from the
same step, at the row's full speed. If that is unsafe, restart the task.

# ARITHMETIC

These have no lines. Their parameters and values are doubles, and each has a row
at its first call and whenever a value changes.

A call stands for one period of the task, however late it is. So jitter doesn't
disturb them, and a missed cycle delays them without making an output jump. A
task with no period goes by the time since the last call.

A NaN or an infinity leaves no trace once it has gone. A parameter that has a
range never sees one, since a wire is clamped and gives the default for a NaN.

## pid

Parameters: command, feedback, p, i, d, feed_forward, limit and enable (1).
Values: out and error.

```
error = command - feedback
out   = p × error + the sum of i × error × period
        + d × (error - last error) / period + feed_forward × command
```

The period is in seconds. out is cut to ±limit; a limit of 0 is none, and it may
not be negative. While out is at the limit, the sum doesn't grow that way. While
enable is 0, out and the sum are 0. So they are while a parameter or the result
is not finite.

The derivative is not filtered, and the error before the first call counts as 0.
So a step of the command kicks the output for one cycle; a ramp prevents that.

With steady gains that aren't negative, this is LinuxCNC's pid with
error-previous-target off, feed_forward as FF0 and limit as maxoutput. It differs
in three ways:

- A new i changes how the sum grows, and doesn't make out jump. An i of 0 clears
  the sum.
- Negative gains don't wind up.
- One cycle adds at most twice the limit to the sum, so that one wild reading
  can't hold the output at the limit.

## ramp

Parameters: target, speed (1) and acceleration. Value: out, which starts at 0 and
goes to the target as fast as it may, and comes to rest exactly there.

speed is in units a second, and 0 pauses. acceleration is in units a second, each
second, and 0 is no limit. Both are from 0 to 1e18. To ramp a motor's speed, give
its acceleration as speed; acceleration then limits the jerk.

The acceleration always holds. So a lower speed is reached by braking, and a
target that is moved inside the braking distance is passed, by as little as can
be, and then returned to. Nothing else makes it overshoot. A target that is not
finite counts as 0.

## lowpass

Parameters: in, and hz (10), the corner frequency, from 0 to 1e9. Value: out,
which starts at 0. It is a filter of the first order: after a step, out has gone
63% of the way in 1 / (2π × hz) seconds. An hz of 0 holds it. While in is not
finite, out is NaN; then it goes on from where it was.

## mix

Parameters: a, b, gain_a (1), gain_b (1) and offset. Value: out, which is
gain_a × a + gain_b × b + offset, or NaN if that is not finite. With gain_a -1 and
offset 1 it inverts a flag, as from a latch's tripped to a pid's enable.

## player

Feed column: value, a double. Value: out, which starts at 0. Each cycle takes one
row of the feed, copies it to out, and has a row of its own. With no row to take,
out stays as it is and there is no row. So end a feed on the value that should last.
A missed cycle delays the rest of the feed, and skips none of it.

```
offletctl feed player sine.csv
```

In a circuit, wire out to a parameter, such as a motor's duty, or to a DAC's field.

# GUARDS

These have no lines either. Name their values in a member's *safe_if*. Each has a
row at its first call and at each change.

## latch

Parameters: trip and reset, which are doubles, and start_tripped (1). Value:
tripped. It is 1 from when trip is anything but 0, until reset rises from 0 while
trip is 0. A reset that is held up clears nothing, and nor does one that rose
before trip had gone; it must fall and rise again.

It starts tripped, so that restarting a task never clears an emergency stop. With
start_tripped 0 it starts clear, and is so until a wire to trip has its first value.

reset is -1 until it is given a value. A first value above 0 is no rise if it
comes from the file or a wire, so a button that is stuck down clears nothing. From
*offletctl set* it is one, and takes a cycle longer.

```
offletctl set rover estop.reset=1
offletctl set rover estop.reset=0
```

## watchdog

Parameter: timeout_ns (500ms), at least 1. Value: expired, which is 1 unless
*offletctl set* or a client's set has run within that time. Any set counts, of the
task or of any member of its circuit, even with the same numbers or none. It starts expired, and the next
set revives it. To stay stopped, wire expired to a latch's trip.

# EXAMPLES

## blink

Output out. Parameter: every (1), the cycles from one change of out to the next, from
1 to 1000000. Value: toggles, with a row at each change. It prints one line at its
start, and declares no budget. Its source and its task are in
_/usr/share/offlet/examples/partition/_; see *offlet-partition*(5).

# SEE ALSO

*offletctl*(1), *offlet-task*(5), *offlet-circuit*(5)
