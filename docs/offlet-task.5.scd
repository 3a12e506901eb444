offlet-task(5)

# NAME

offlet-task - the file that declares a real-time task

# DESCRIPTION

One YAML file is one task, named after the file. In the name, anything but
letters, digits, dots, hyphens and underscores becomes an underscore. Installed
tasks live in _/etc/offlet/tasks/_; a file alone starts nothing.

```
rate: 20kHz
offlet:
  type: poller
  inputs: {a: GPIO5, b: {line: GPIO6, bias: pull-up}}
hyplet: quadrature
```

The order of keys and the letter case of keys and fixed words never matter. The
file may be UTF-8 or UTF-16, and may use anchors and merges. It may have up to
64 KiB, 16 levels and 4096 entries. _/usr/share/offlet/task.schema.json_ is a
schema for editors.

A duration has a unit: ns, us, ms, s, min, h or d. A rate is in Hz, kHz or MHz;
a bare number is Hz. Decimals have a point. Integers may be hexadecimal (0x1c),
and may not start with a zero.

# THE TASK

*rate*, *period*, *interrupt*
	Exactly one of these. Rates go from once an hour to 1MHz. With "rate: max"
	each cycle starts as the last one ends, on a core of its own.

*phase*
	Deadlines fall at k × period + phase on CLOCK_MONOTONIC_RAW, the same for
	every task. Default 0.

*budget*
	The longest that one call of the hyplet may take. Default: half the period,
	or 100us with no period. At most 1s, or 100ms on an online core.

*grace*
	A call that passes its budget is counted in over_budget. It is cut off as a
	runaway, which fails the task, once it has run for this much longer; one stall
	of the core uses none of that. Default: the larger of the budget and 20us. 0us
	is strict. It has the same limit as *budget*.

*cpu*
	A core's number, or auto (the default) for a core of its own. Up to 16
	tasks that name one core share it. They are admitted if one worst-case
	cycle of each, plus 1us, fits in the shortest of their periods. A cycle
	counts as its budget, 500ns, and 100ns to 1.5us for each line, by driver.

*runtime*
	offline (the default) runs on a held core. thread runs on a pinned
	SCHED_FIFO thread of priority 80, and needs access to _/dev/gpiochip\*_.
	simulate runs on a simulated clock. Neither of those two can enforce a
	budget exactly: they stop a call after 100ms more of CPU time. When a thread
	task's process ends, Linux releases its lines, and if it is killed they keep
	their levels.

*memory*
	How much the hyplet may map, in KiB, MiB or GiB. Default 64MiB, at most 1GiB.
	About 1MiB of it is the stack of 256KiB and the runtime.

*description*
	Up to 255 bytes, for status.

*trust_gpio_driver*
	true allows a GPIO driver that is not known to be safe on a held core.

*offlet*, *hyplet*
	See below. A bare word stands for the offlet's type, or the hyplet's file.

# LINES

A line is a name as *gpioinfo*(1) shows it, or CHIP_LABEL:OFFSET, or a map:

*line*
	That name. In a simulation it is a signal of the capture: clk, top.cpu.clk
	or bus[3], quoted.

*active*
	high (the default) or low. Hyplets and rows see only "active" or not.

*bias*
	For an input: as-is (the default), pull-up, pull-down or disabled. In a
	simulation x and z read as low, or as high with pull-up.

*safe*
	For an output: inactive (the default), active or hold. It is the level before
	the first cycle and after the last, for whatever reason the task ends. hold
	starts inactive and is left as it is. After a failure the task keeps its
	outputs, until it is restarted or reset.

# OFFLETS

*type* picks one. Every row starts with time_ns and seq.

## timer

*toggle* is an optional output that changes at every deadline. The hyplet gets
the cycle's number, from 0.

## poller

*inputs* and *outputs* each map up to 32 names to lines. Their bits and columns
are in the order of the names. The hyplet gets the active inputs and those that
changed, and returns the outputs that are to be active. With no hyplet there is
a row at the start and at each change. max_gap_ns is the worst gap between polls.

## ultrasonic

An HC-SR04, on the lines *trigger* and *echo*. Sound travels at 331.3 + 0.606 ×
*temperature* m/s; the default is 20C. A period under 60ms needs
*allow_short_period*: true. The hyplet gets the status and the echo in ns. Rows
have status, echo_ns and distance_mm. A status is ok; no_echo, after 20ms;
out_of_range, for a pulse of 30ms or more; or stuck_high, if the echo is high
before the trigger or for over 50ms.

## infrared

The time from the line *emitter* going active to the line *receiver* doing so.
*timeout* is half the period by default. The hyplet gets the status and the delay
in ns. Rows have status and delay_ns. A status is ok, timeout, or stuck_high if
the receiver was active beforehand.

## Offlets of other modules

Any other type must be offered by a loaded module. It may take *inputs*,
*outputs*, and *settings*, a list of up to 8 integers.

# THE HYPLET

*file*
	A path, relative to the task file; or a stock hyplet's name, which has no
	dot or slash.

*function*
	Default: step.

*params*
	A map from its HYP_PARAM names to numbers.

## Stock hyplets

All are for a poller. _/usr/share/offlet/tasks/_ has a task file for each.

quadrature
	Inputs a, b. Values: position (every edge; up when A leads B), illegal, and
	speed in counts a second over window_ns (10ms). A row for each window in
	which something changed.

nec
	Input ir, active during a burst. A row of address, command and repeat for
	each frame or repeat. Poll at 5kHz or more.

pulse
	Input signal. A row of width_ns, period_ns and count as each pulse ends.

pwm
	Output out. One pulse of width_ns in each period. With timeout_ns, it is off
	unless *offletctl set* has run within that time.

stepper
	Input limit; outputs pulse, dir. Parameters: target, speed (steps a second)
	and pulse_ns. Values: position, blocked. The limit bars the direction that
	ran into it, or both if it is active before the first step. A late edge
	shortens a pulse, so keep pulse_ns well above the least that the driver needs.

# INTERRUPTS

*interrupt* has one of these sources. The first three run the hyplet on an online
core, where it can't use floating point; the task may have a timer or a poller.

*line*, with *edge*: rising (the default), falling or both
	A GPIO line becoming active, or inactive.

*timer*
	A period of 10us or more, on one of Linux's high-resolution timers.

*irq*
	A number in _/proc/interrupts_. The hyplet runs just before its driver.

*device*, with *index* (default 0) and *acknowledge*
	A platform or AMBA device that has no driver. Its interrupt is routed to a
	held core, which writes the 32-bit *value* at *offset* in the device's
	registers to quiet it.

*limit*
	Interrupts faster than this rate are throttled and counted. Default 100kHz.
	A *timer* takes none.

*unguarded*
	true allows an online hyplet although Linux has no second core to stop it.

# SEE ALSO

*offletctl*(1), *offletd*(8)
