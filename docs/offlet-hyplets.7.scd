offlet-hyplets(7)

# NAME

offlet-hyplets - the hyplets that come with offlet

# DESCRIPTION

All are for a poller. _/usr/share/offlet/tasks/_ has a task file for each. One
that can't obey a parameter prints why, once for each change.

## quadrature

Inputs a, b. Values: position (every edge; up when A leads B), illegal (polls
in which both inputs changed), and speed in counts a second. There is a row
for each window_ns (10ms) in which one of them changed. A new window_ns
applies from the next window.

The speed is timed from edge to edge, over the window or the last four edges,
whichever is longer. It needs two edges, and falls to 0 once the next edge
is twice as long in coming as the speed implies.

## nec

Input ir, active during a burst. Poll at 5kHz or more. There is a row for
each repeat, and 3ms after each frame, when it is known to have just 32 bits.
Values: address, command, repeat, raw_address, and rejected, which counts
frames that were damaged or of another length. raw_address has both address
bytes, low byte first. So has address, unless the second is the first
inverted: 04 FB and 04 00 are both address 4.

After a lost frame or a lost repeat, repeats give no row until the next frame.

## pulse

Input signal. A row of width_ns, period_ns, count and stopped as each pulse
ends. stopped is 1 before the first pulse, and from when there has been no
edge for timeout_ns until a pulse ends; a stop then has a row too. With
timeout_ns 0, the default, a stop has no row, and takes three periods, or 1s
while no period is known.

## pwm

Output out. One pulse of width_ns in each period; a period or more is fully
on. With timeout_ns, it is off unless *offletctl set* has run within that
time, so it also starts off. It is off while either is negative.

## stepper

Input limit; outputs pulse, dir. Parameters: target, speed (steps a second;
0 pauses), pulse_ns, limit_end and clearance. Changes apply at the next call.
A late edge shortens a pulse, so keep pulse_ns well above the least that the
driver needs.

Values: position, which counts a step as its pulse ends; blocked; clipped;
and late_steps, which counts those that came half a step late or more, and so
slowed the move. clipped is 1 while the speed is held to one step in twice
pulse_ns, while pulse_ns is 0, or while a parameter makes no sense, which
pauses the motor. There is a row at the target, and when blocked or clipped
changes.

While the limit is active it bars the direction of the step that ran into it,
so one input can serve a switch at each end. If it closes again within 10ms,
or within clearance (16) steps of where it opened, that is the same switch
chattering. If it is active before the first step, it bars both directions.
With limit_end 1 or -1 it always bars just the way up or the way down. Use
that for a single switch, or to back off one; with two, then set it to 0 again.

# SEE ALSO

*offletctl*(1), *offlet-task*(5)
