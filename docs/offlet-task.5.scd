offlet-task(5)

# NAME

offlet-task - the file that declares a real-time task

# DESCRIPTION

One YAML file is one task, named after the file. In the name, any ASCII character
but letters, digits, dots, hyphens and underscores becomes an underscore, and 63
bytes are kept. A name with other characters, such as Cyrillic, keeps those; if
it needs an underscore or is over 46 bytes, it ends in a hash of the file's name.
Installed tasks live in _/etc/offlet/tasks/_; a file alone starts nothing. A file
may instead hold several tasks that feed each other: see *offlet-circuit*(5).

A task's _offlet_ reads and drives its lines, and its _hyplet_ is a C function that
decides. A _held core_ is one that is taken from Linux, and an _online core_ one that
Linux still uses. _/usr/share/doc/offlet/architecture.md_ explains the other words.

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
schema for editors. UTF-16 needs the C library's iconv module for it, which
Debian's libc6 has.

A duration has a unit: ns, us, ms, s, min, h or d. A rate is in Hz, kHz or MHz;
a bare number is Hz. A length is in mm, cm or m. Decimals have a point. Integers
may be hexadecimal (0x1c), and may not start with a zero.

# THE TASK

*rate*, *period*, *interrupt*
	Exactly one of these. Rates go from once an hour to 1MHz. With "rate: max"
	each cycle starts as the last one ends, on a core of its own.

*phase*
	Deadlines fall at k × period + phase on CLOCK_MONOTONIC_RAW, the same for
	every task. Default 0.

*budget*
	The longest that one call of the hyplet may take. Time that it spends
	interrupted doesn't count. Default: the hyplet's HYP_BUDGET, cut to the period;
	or else half the period, or 100us with no period. At most 1s, or 100ms on an
	online core. A circuit's members divide that half; see *offlet-circuit*(5).

*grace*
	A call that passes its budget is counted in over_budget. It is cut off as a
	runaway, which fails the task, once it has run for this much longer; one stall
	of the core uses none of that. Default: the larger of the budget and 20us. 0us
	is strict. It has the same limit as *budget*.

*cpu*
	A core's number, or auto (the default) for a core of its own. Up to 48
	tasks that name one core share it; see SHARING A CORE.

*runtime*
	offline (the default) runs on a held core. thread runs on a pinned
	SCHED_FIFO thread of priority 80, and needs access to _/dev/gpiochip\*_.
	simulate runs on a simulated clock. Neither of those two can enforce a
	budget exactly: they stop a call 100ms of CPU time after its grace. For a
	task in a RISC-V partition, leave this key out; see *offlet-partition*(5).

	A thread task shares its *cpu* with no other file's tasks, and that core can't be
	held meanwhile. auto takes an isolated core if one is free, or else the last
	free one. Beside a thread task, auto refuses to take Linux's last other core.
	The task fails if its core is unplugged, or if a line can't be read or set.
	For circuits, see THREADS in *offlet-circuit*(5).

	A thread task runs without *offletd*(8), but then nothing makes its outputs
	safe if its process is killed or frozen. While its process is suspended, as
	by Ctrl-Z, its outputs keep their levels until *offletctl stop*.

*memory*
	How much the hyplet may map, in KiB, MiB or GiB. Default 64MiB, at most 1GiB.
	About 1MiB of it is the stack of 256KiB and the runtime. In a thread or a
	simulation a hyplet has its process's memory, and this is no limit; but a
	simulation does limit the stack.

*description*
	Up to 255 bytes, for status.

*trace*
	false turns off the recorder, which keeps the cycles that *offletctl trace*
	shows. That saves its memory, and its work after each call. Default true.

*trust_gpio_driver*
	true allows a GPIO driver that is not known to be safe on a held core. A read
	that such a driver fails then fails the task.

*offlet*, *hyplet*
	See below. A bare word stands for the offlet's type, or the hyplet's file. A
	task needs at least one of them. With no offlet it has a timer.

*feed*
	Rows for the hyplet; see THE FEED. A bare word stands for its file.

*tasks*, *record*, *safe_if*
	Only for circuits; see *offlet-circuit*(5).

# SHARING A CORE

A task with a shorter period goes first, and interrupts the hyplet of one with a
longer period early enough to meet its own deadline. Tasks with equal periods take
turns, and so do the hyplets of one embedding program. Tasks with no period come
last. One with "rate: max" shares with none, and only one may take a device's
interrupt.

A cycle costs its budget, 500ns, 100ns to 1.5us for each line, by driver, and 50ns
for each of a circuit's wires, conditions and recorded values that it reads or
feeds. Where a poller takes a bank at once, only the bank's first input and first
two outputs cost that much; a further input costs 10ns, and a further output 40ns.
A transfer on a bus costs its whole length. Grace is not counted, so a call over
its budget may make neighbours miss. The tasks of a core are admitted if they pass
either of two tests.

By priority
	Each task's worst response must fit in its period. That is the sum of its own
	cost, that of each task with the same period, that of each cycle of a faster
	task that can fall due meanwhile, and the engine's switching and chores.

	A hyplet that may call hyp_next() counts as two calls a period. Any hyplet that
	was built with release 0.1.0 may, as far as offlet can tell; building it again
	lifts that. Further extra calls, such as a stepper's, have their task's
	priority for as long as each slower task still ends within its period. Past
	that they wait for those tasks' cycles, and the motor stumbles. Run it at its
	top speed and read max_extra_lateness_ns; if that is long, lower a budget or
	use another core.

	The edges of hyp_output_at() have the same allowance: one a period, and more
	while there is room. Each costs only the offlet's step, unless the hyplet may
	call hyp_next() too. Like an extra call, an edge waits for a faster task.

In turns
	One cycle of each, plus 1us, must fit in the shortest period. With a circuit,
	or more than 16 tasks, the engine's switching counts in place of the 1us.
	Tasks that pass only this test are served in the order that they fall due,
	and none interrupts another.

Among tasks that take turns, an edge that pwm or stepper places may wait for one
call of each neighbour; max_extra_lateness_ns shows the worst wait. Keep
neighbours' calls short, or move them away with *phase*.

Where firmware reads the clock or sets the timer, as on some RISC-V boards, a held core
adds what it has measured for that to each of these costs. *offletctl doctor* gives the
figures, and *offletctl check* leaves them out.

*offletctl check a.yaml b.yaml* admits together the tasks that name one *cpu*, with
no board. It counts 100ns for each line and takes a poller's lines to be one bank,
or with *--lines* it counts what this machine's drivers cost. It can't count the
cost of another module's offlet. Of two files with one name, it counts the first.
It warns of a line that two files use, unless both are lone tasks with
"cpu: auto".

# LINES

A line is a name as *gpioinfo*(1) shows it, or CHIP_LABEL:OFFSET, or a map:

*line*
	That name. In a simulation it is a signal of the capture: clk, top.cpu.clk
	or bus[3], quoted.

*active*
	high (the default) or low. Hyplets and rows see only "active" or not.

*bias*
	For an input or an open-drain output: as-is (the default), pull-up, pull-down
	or disabled. In a simulation x and z read as low, or as high with pull-up.

*drive*
	For an output: push-pull (the default), or open-drain, which pulls the line
	low or lets go of it, and never drives it high. The wire needs a pull-up. An
	offlet's two-way wire, such as I2C's *sda*, is open-drain by default.

	To let go counts as high. So an inactive output pulls low, and that is its
	default safe level, unless it has *active: low*. Give it *safe: active* to
	rest with the wire let go.

	The same line may also be one of the task's inputs, which reads the wire. It
	shares the output's *bias*. The members of a bus share its lines; no other
	output can be used twice.

	In a thread any GPIO driver will do. Elsewhere the driver must be able to
	change a line's direction outside Linux, which *offletctl check --lines*
	tells. If it can't, use two pins: a push-pull output that pulls the wire low
	through a diode, and an input that reads the wire.

*debounce*
	For an input: a new level counts once every poll has seen it for this long,
	and at least two have. Up to 1s; default 0. So both edges come that much
	late, and shorter pulses are never seen. The first poll gives the starting
	level. It adds 100ns to a cycle's cost. It needs a *rate*, a *period* or a
	*timer*, and is refused on an interrupt's line and a sonar's echo.

*safe*
	For an output: inactive (the default), active or hold. It is the level before
	the first cycle and after the last, for whatever reason the task ends. hold
	starts inactive and is left as it is. After a failure the task keeps its
	outputs, until it is restarted or reset. After a clean stop it releases them.

	A clean stop, or the end of *--for*, first lets a pulse finish if that takes
	under 30ms, and lets no other begin. A pulse is a timer's half wave; one
	whose end is queued with hyp_output_at(), as the stock hyplets' are; or one
	whose hyplet has asked for another call with hyp_next(). In that last case,
	of several outputs, the stop waits for those that left their safe levels
	last, and for any whose previous pulse was under 30ms. A failure waits for
	nothing, and nor does a task with an *interrupt*.

# OFFLETS

*type* picks one. Every row starts with time_ns and seq.

## timer

*toggle* is an optional output that changes at every deadline. The hyplet gets
the cycle's number, from 0.

## poller

*inputs* and *outputs* each map up to 32 names to lines. The hyplet gets the
active inputs and those that changed, and returns the outputs that are to be
active. With no hyplet there is a row at the start and at each change.
max_gap_ns is the worst gap between polls.

Bits, from bit 0, and columns follow the alphabetical order of the names, not
their order in the file. Names are compared byte by byte, ignoring letter case,
so d10 comes before d2. Write d02, or use the masks of HYP_INPUT and HYP_OUTPUT.

On a Raspberry Pi, an i.MX8M, a SiFive chip, a PL061 and the others that _boards.md_
lists, the lines of one *bank* are taken together: its inputs are one read, and so are
of one instant, and its outputs are one write or two. A Pi's whole header is one
bank. Other chips, open-drain outputs and "runtime: thread" go line by line.

## ultrasonic

An HC-SR04 or its like, on the lines *trigger* and *echo*. The hyplet gets the
status and the echo in ns. Rows have status, echo_ns and distance_mm.

*temperature*
	Sound travels at 331.3 + 0.606 × this m/s. Default 20C.

*trigger_width*
	From 1us to 10ms. Default 10us.

*range*
	The farthest reading that is ok, from 2cm to 20m. Default: an echo under
	30ms, about 5.1m. Keep it under 6.5m for an HC-SR04, which answers with 38ms
	when nothing is there.

*allow_short_period*
	true allows a period under 60ms, or under the round trip to the *range*.

A status is ok; no_echo, after 20ms; out_of_range; or stuck_high, if the echo is
high before the trigger, or for over 50ms and twice the round trip to the *range*.

A pulse shorter than 2cm's 115us is noise, and the offlet listens on. A gap of
under 115us doesn't end an echo if the line is high for longer on both sides. So
a reading comes 115us after its echo ends. A stall or a neighbour's call that hides
an edge is not noticed, and costs 0.17mm for each microsecond.

For a JSN-SR04T:

```
period: 100ms
offlet:
  type: ultrasonic
  trigger: GPIO23
  echo: GPIO24
  trigger_width: 20us
  range: 6m
```

## infrared

The time from the line *emitter* going active to the line *receiver* doing so.
*timeout* is half the period by default. The hyplet gets the status and the delay
in ns. Rows have status and delay_ns. A status is ok, timeout, or stuck_high if
the receiver was active beforehand. With a *debounce* on the receiver, the light
must last that long, and the delay is still to its start. The timeout and the
debounce together must be under the period.

## loopback

What *offletctl bench --loopback* runs. The line *out* goes active at each
deadline, and must be wired to the line *in*. The offlet waits to see that, times
the two lines' accesses, ends the pulse, and waits to see that too. Each wait
lasts a quarter of the period at most. The hyplet gets the status and edge_ns.

Rows have status; edge_ns, from the deadline to the end of the read that saw the
edge; and read_ns and write_ns, the mean cost of an access in a burst of about
1us. A status is ok; timeout, if *in* never went active; or stuck_high, if it
stayed so in this cycle or the one before. The task needs a period, and *out* can't
have "safe: active".

## dht22

A DHT22 (AM2302) or a DHT11, on the two-way line *data*, which needs a pull-up.
Where a line can't be open-drain, let *data* pull the wire low through a diode,
and read the wire on a second line, *data_in*.

Rows have status, humidity_percent and temperature_c. The hyplet gets the same
three, with the last two in thousandths. A DHT22 may send a temperature below
zero as sign and magnitude or in two's complement, and both are read. The sensor
answers with what it measured at the reading before.

*model*
	dht22, the default, or dht11.

*allow_short_period*
	true allows a period under the sensor's 2s, or a DHT11's 1s, down to 50ms.

[[ *Status*
:[ *Meaning*
|  ok
:  The row has both values
|  no_answer
:  Nothing pulled the wire low within 250us of the start's end
|  checksum
:  The sum is wrong, a spike under 10us was seen, or the humidity is over 100%, as with the wrong *model*
|  timeout
:  The frame broke off
|  bus_stuck
:  The wire was low before the start, or stayed so for 250us afterwards
|  missed_edge
:  The core was away for too long to tell a 0 from a 1

A reading starts with the wire low for 1.1ms, or 20ms for a DHT11, and any stop
lets go of it at once. The frame then takes about 5ms, and can't be paused. It
delays no other task, so it is lost if one keeps the core for too long. What
counts is how long calls take, and not their budgets. With gaps of up to 12us
between polls, every frame is read. A longer gap may give missed_edge, but never
a wrong value. The start waits up to 8ms for a long call that is under way. Give
the sensor another core than a task that makes long calls every few milliseconds.

## spi, i2c

One transfer with a device in each cycle; see *offlet-bus*(5).

## Offlets of other modules

Any other type must be offered by a loaded module. It may take *inputs* and
*outputs*, ordered as a poller's, and *settings*, a list of up to 8 integers.

# THE HYPLET

*file*
	A path, relative to the task file; or a stock hyplet's name, which has no
	dot or slash. A file from *offletctl encrypt* needs the runtime offline and a
	held core, and has only the function that it was encrypted for.

*function*
	Default: step.

*params*
	A map from its HYP_PARAM names to numbers, each within its HYP_RANGE if it
	has one. In a circuit, MEMBER.VALUE may stand for a number.

## Stock hyplets

*offlet-hyplets*(7) describes the hyplets that come with offlet.

# THE FEED

A hyplet with HYP_FEED columns takes rows from Linux. It needs no *feed* key for
*offletctl feed* or --feed to send them. On any other hyplet the key is an error.

*file*
	CSV or JSON Lines, as FEED FILES in *offletctl*(1) describes. A path is relative
	to the task file, and a unit's user, offlet, must be able to read it. The task's
	process streams it once, from the start of each run. *offletctl check* reads all
	of it, unless it is a FIFO. --feed replaces it.

*repeat*
	true reads all of *file* before the task starts, and loops it with no help from
	Linux. A loop takes 8 bytes for each column of each row, and may have 16MiB. It
	takes no other sender, and can't be a FIFO. Default false.

*underrun*
	What running dry does before the sender has finished. fail (the default) fails
	the task. count only adds to its underruns, and the hyplet carries on.

*queue*
	How many rows the queue holds, from 1 to 65536. Default 32768. A feed begins
	when the queue is full or its sender has finished. So a shorter one begins
	sooner, and a longer one rides out stalls of Linux. It must last 30 ms or more,
	since a waiting sender is woken only every 10 ms. *offletctl check* warns if it
	lasts less at a row a cycle.

```
rate: 1kHz
hyplet: player
feed: {file: sine.csv, repeat: true}
```

*offletctl reload* never plays a file again. It applies nothing if one of these keys
has changed, or the rows of a loop have; restart the task for those.

# INTERRUPTS

*interrupt* has one of these sources. The first three run the hyplet on an online
core, where it can't use floating point; the task may have a timer or a poller.
On RISC-V all four are refused.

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

*offletctl*(1), *offlet-circuit*(5), *offlet-bus*(5), *offlet-partition*(5),
*offlet-hyplets*(7), *offletd*(8)
