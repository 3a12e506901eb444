offlet-circuit(5)

# NAME

offlet-circuit - a task file whose tasks feed each other

# DESCRIPTION

A task file with *tasks* is a _circuit_. Each _member_ takes the keys of
*offlet-task*(5), and may read the values of the others.

```
description: One wheel that keeps its speed, and stops short of walls
tasks:
  front:
    period: 60ms
    offlet: {type: ultrasonic, trigger: GPIO23, echo: GPIO24}
  wheel:
    rate: 50kHz
    offlet: {type: poller, inputs: {a: GPIO5, b: GPIO6}}
    hyplet: quadrature
  loop:
    rate: 1kHz
    hyplet:
      file: pid
      params: {command: 0, feedback: wheel.speed, p: 0.0005, i: 0.01, limit: 1}
  drive:
    rate: 20kHz
    offlet: {type: poller, outputs: {out: GPIO18, dir: GPIO27}}
    hyplet: {file: motor, params: {duty: loop.out}}
    safe_if: [front.distance_mm < 300]
record: {rate: 100Hz, values: [wheel.speed, loop.out]}
```

The circuit is named after its file. If that is _rover.yaml_, commands know a
member as rover:wheel, and *offletctl set rover loop.command=500 loop.p=0.001*
changes several parameters at once.

All members are checked, admitted and sealed before any starts. They start
together, in one process and one unit. If one fails, every output goes to its
safe level, and the report names that member.

# THE CIRCUIT

*tasks*
	A map from names to 1 to 32 members. A name has letters, digits,
	underscores, and hyphens after its first character. CIRCUIT:MEMBER may have
	up to 63 bytes, and so may MEMBER.VALUE.

*record*
	The circuit's rows. *values* lists up to 32 different MEMBER.VALUE, which are
	also the columns' names. *rate* or *period* says how often there is a row. It
	comes after the members that fall due with it. Without *record*, a circuit
	has no rows of its own.

*cpu*
	The default for members, and the core that makes the rows. All members that
	are left at auto share one core. A member with "rate: max" needs a core of its
	own, apart from the one that makes the rows.

*runtime*
	The default for members, which must all have the same one.

*trace*
	The default for members.

*description*
	Up to 255 bytes, for status. Each member may have its own too.

Several members may read one line, each with its own *active* and *debounce*. A
*bias* that one gives holds for all, and two different ones are refused. An output
belongs to one member, and no other may read it. But members may share a bus; see
*offlet-bus*(5).

Alike members can share keys through YAML's anchors. A merge replaces a whole
key, so this one repeats *type*:

```
tasks:
  left: &wheel
    rate: 20kHz
    offlet: {type: poller, inputs: {a: GPIO5, b: GPIO6}}
    hyplet: quadrature
  right:
    <<: *wheel
    offlet: {type: poller, inputs: {a: GPIO16, b: GPIO19}}
```

# BUDGETS

The stock hyplets declare their budgets. A member with a period that has neither
a *budget* nor a HYP_BUDGET shares half of its core with the others like it: each
gets half its period, divided by their number. One that may call hyp_next() counts
as two. So two at 1kHz get 250us each, and adding a third lowers that to 167us.
*offletctl check* shows each budget. Give a hyplet its own once you know what it needs.

# VALUES

MEMBER.VALUE names one of the HYP_VALUEs of the member's hyplet, or else a column
of its offlet. Letter case matters only to tell two values apart.

[[ *Offlet*
:[ *Columns*
|  poller
:  Each input by its name: 1 while it is active, or else 0
|  ultrasonic
:  status, echo_ns, distance_mm
|  infrared
:  status, delay_ns
|  loopback
:  status, edge_ns, read_ns, write_ns
|  dht22
:  status, humidity_percent, temperature_c
|  spi, i2c
:  status, and each field that is received

distance_mm, a dht22's readings and a field with a scale or an offset are doubles.
The others are longs. A status is 0 for ok, 1 for no_echo, 2 for out_of_range, 3 for
stuck_high, 4 for timeout, 5 for no_ack, 6 for bus_stuck, 7 for no_answer, 8 for
checksum, 9 for held and 10 for missed_edge. Unless it is 0, the sensor's other columns
are _missing_. The columns of another module's offlet can't be read.

# WIRES

A parameter that has MEMBER.VALUE in place of a number is a _wire_. It gets that
value before each call. Any hyplet can be wired, without being built again.

- A long may feed a double. A double may not feed a long.
- All of a source's values come from one finished call, also across cores.
- Until the value exists, and while it is missing, the parameter stays as it was.
- A value outside the parameter's HYP_RANGE is clamped. A NaN gives such a
  parameter its initial value, and passes into one that has no range.
- *offletctl set* refuses a wired parameter. *offletctl reload* applies new
  numbers, but a change of wires needs a restart.
- A wire does no arithmetic. The stock hyplet mix scales and adds.
- Wires stay within one file.
- A field of what a member sends on its bus may be wired too, with *from*.

# SAFE_IF

A member that has outputs may have *safe_if*: one condition, or a list of up to 16.
While any holds, its outputs are at their *safe* levels. Its hyplet runs on. For a
member on a bus, see SAFE STATES in *offlet-bus*(5).

```
safe_if:
  - estop.tripped
  - front.distance_mm < 300
```

A condition is MEMBER.VALUE with <, <=, >, >=, == or != and a number that has no
unit. A value alone holds while it is not zero; for the opposite, write "== 0". A
long, and distance_mm, are compared with the number exactly as it is written, so
"> 299.5" holds for a long from 300 on. A hyplet's double is compared with the
nearest double.

A condition also holds while its value doesn't exist yet, is missing, or isn't
finite. But a sonar's out_of_range is farther than any distance.

On the source's own core, the outputs go safe in the step that finds the condition.
That doesn't wait for room, so it may make a faster member late by the time that
those lines take. Another held core hears of it before the member's next call, or
within about 2ms. If the source's core hangs, its conditions stay as they were for
the 4s until that fails the circuit. So keep a sensor on the core of what it stops.

The outputs come back at the end of the member's first cycle in which no condition
holds. A level that prepared for a pulse, such as a motor's *dir*, comes back one
cycle before that pulse does, and goes safe after it. The hyplet knows nothing of a
hold, so wire a stepper's *halt* too, or it counts the steps that were held back.

# MEMBERS ON INTERRUPTS

A member may have an *interrupt* in place of a rate. With a *device* it runs on a
held core, which takes only one device's interrupt. With a *line*, *timer* or *irq*
it runs on Linux's cores. Others can read its values as usual, but it has limits:

- It can't have *safe_if*, since nothing would set its outputs between interrupts.
- It has no floating point, so neither a long nor distance_mm may feed a double of
  its own.
- No other member may take the interrupt of the same line.
- At least one other member must run on a held core.

# ORDER

Shorter periods go first. Members with one period, phase and core fall due
together, and run sources first, by their wires and conditions. So a value passes
through all of them in one cycle. Any other reader gets what its source's last
finished cycle left. Members on a bus start last, and their values come when their
transfers end. The order of the file's keys never matters.

In a loop, one member has to go first, and reads values that are a cycle old. It
is the one that delays the fewest conditions; then one that has input lines; then
the one that delays the fewest wires; then the first by name.

# THREADS

With *runtime: thread* a circuit has one SCHED_FIFO thread for each of its
cores, and shares those with no other task. Members with no *cpu* get a free
core, or join a named one if Linux would have none left.

A slower member's hyplet is interrupted for a faster member if its budget is
over 20us. It then runs on a thread of its own, at priority 78 or 79, and the
engine asks Linux to wake it 100us before the faster member's deadline, or a
quarter of that member's period if that is less. A hyplet with a budget of 20us
or less is called only where its whole budget fits, and is never interrupted.

These limits don't apply to a held core:

- A wake-up that Linux delays by more than that margin makes the faster member
  late.
- Admission uses a held core's costs. It leaves out that margin, each switch of
  thread and each line's system call, so an admitted circuit can miss deadlines.
  Try it on the board with *offletctl run --fail-over*.
- A hyplet that is not interrupted holds up its core for as long as it overruns.
  A runaway is stopped 100ms of CPU time after its grace, and until then no
  *safe_if* on that core acts.
- Members share their process's memory, and may share a floating-point mode.
- While the process is suspended no member runs, so no *safe_if* acts.
- A circuit may have 253 outputs in all.

# CHECKING

*offletctl check* admits the members of each core as *offlet-task*(5) describes
under SHARING A CORE, except with "runtime: simulate". A refusal shows the sum,
and points at the budget or the rate of the member that takes the most.

For a valid circuit it lists the members in their order, each with its worst
response: the longest that can pass from its deadline to the end of its cycle.
That is a bound from the budgets, with one extra call or edge a period for a hyplet
that asks for them, and not a measurement. It then says where a value is a cycle old,
because of a loop or a transfer. With --json the file's entry has "circuit", which holds:

*members*
	In their order. Each has name, cpu (a number, "auto" or "online"), period_ns,
	budget_ns and response_ns. One that doesn't apply is null.

*delays*
	Each has cause ("loop" or "transfer"), reader, param (null for a condition),
	source, value, and the line and column of the wire or condition.

# SEE ALSO

*offlet-task*(5), *offlet-bus*(5), *offlet-hyplets*(7), *offletctl*(1)
