offletctl(1)

# NAME

offletctl - check, run and inspect real-time tasks

# SYNOPSIS

*offletctl* _verb_ [_options_] [_arguments_]

Every verb has *--help*, with examples. Every report has *--json*. Anyone may use
check, simulate, status, metrics, stats, doctor, key new, encrypt, locate and
partition. key load is for root, and the rest are for root and the group offlet. Where a file is expected, an installed task's name will also do. Where a
task is expected, so will its file's name less the ending.

A circuit, such as rover, is a task to every verb, and each of its members is a
task too, such as rover:wheel. See CIRCUITS for what differs.

# VERBS

*check* _file_...
	Validate task files and analyse their hyplets, without root, daemon or
	hardware. An arm64 or riscv64 hyplet can be checked on any machine, though
	*run*, *simulate* and *reload* take only this machine's. A refusal names the
	function, and its line if it was built with -g. *--lines* also looks for the
	lines on this machine.

	The files are also admitted as a set, as if all ran at once. Tasks that name the
	same *cpu* share that core, and a file that leaves it at auto gets its own. A
	refusal shows the sum, and is an error in the culprit's file. A line that
	two files use gets a warning. For a circuit, check lists the members in the
	order that they run; see *offlet-circuit*(5).

	Warnings go to stderr, or under "warnings" with --json, and leave the exit
	status 0. One is for names such as d0 to d11: bits follow the names'
	alphabetical order, so d10 comes before d2. With --lines, another is for a
	bias that the line's driver ignores.

*run* _file_
	Run a task until a signal or for *--for* _duration_, and end with its report.
	*--fail-over* _duration_ fails it at the first cycle, extra call or timed edge
	that is later than that. Prints go to stderr, as does a warning about a bias
	that the driver ignores. A signal before the start cancels it. After a signal,
	an output that takes nothing for 2s is given up, and the exit status is 1.
	*--require* judges the report; see REQUIREMENTS.

	*--feed* _file_ sends the hyplet its rows, in place of any file that the task's
	*feed* key names; - is standard input. In a circuit it goes to the one member
	that takes a feed, or of several to the one that names no file. Otherwise write
	_member_=_file_, once for each. See FEED FILES for when the run ends.

*simulate* _file_
	Run a task or a circuit on a simulated clock, from time 0, with inputs from the
	VCD file *--input*, from a *--plant*, or from both. Calls take no time, so
	nothing is late and there is no admission. "rate: max" polls at 1MHz. An
	interrupt can't be simulated. *--pins* _file_ records the outputs as VCD, each
	under its key, or _member_._key_ in a circuit. No row or print is lost, but a
	call that makes over a million is a runaway. A long run shows its progress on a
	terminal.

	A hyplet has a held core's 256KiB of stack. It may be built for coverage, or
	with the sanitizers address and undefined; run and check refuse such a build.
	A sanitizer's finding fails the task. While a debugger is attached,
	no call is cut off for its CPU time. debugging.md, in _/usr/share/doc/offlet_, has
	recipes.

	A circuit's rows are those of its *record*, and each print follows its member's
	name. All members share one core. Of those that fall due together, the fastest
	runs first.

	With *--for* it lasts that long, and the capture's last levels hold. Otherwise it
	ends with the capture, once a cycle has seen the last edge and any debounce has
	passed. If the file ends on an edge, a hyplet gets 3ms more and a sensor's offlet
	200us, to see the quiet after it. A reading that is not done by then has no row.
	A pulse in progress finishes, as at any clean stop. A circuit runs until all of
	that is true of each member that reads the capture, and doesn't wait for slower
	members further down the wires.

	The values at the capture's first time hold from time 0. A signal that has none
	there is low, or high with a pull-up, until its first. If that leaves an input's
	starting level in doubt, a warning says so.

	*--set* _time_:_key_=_value_, as in 500ms:target=200, changes a parameter at
	that time, before a call that is due then. In a circuit the key is
	_member_._parameter_, as in 500ms:loop.command=200. Give it as often as needed,
	in any order; changes with the same time are made at once. A wired parameter, a
	value out of range and a time that is too late for the run are errors.
	hyp_last_set_ns() gives its time, or 1 for time 0, in every member.

	*--trace* _file_ writes the last cycles, up to the failure if there is one, in the
	format that the file's ending names, or else as CSV; see TRACES.

	*--feed* is as for run. The clock stands still while a pipe is slow, so only a
	bad row makes an underrun. A plant may have a *feed* key too.

	*--plant* _file_ runs a second task file, a task or a circuit, as the world. Its
	outputs drive the lines of the same name, and its inputs read the task's
	outputs. Lines carry electrical levels, so each end applies its own *active* and
	*debounce*. At each instant the plant runs first. So the task sees what the plant
	has just set, and the plant sees the task's outputs at its next call. Give it a
	period shorter than the shortest pulse that it must see, such as a sonar's 10us
	trigger. It runs for as long as the task does. Its prints follow "plant:", and
	its rows are dropped. If it fails, the run ends there with an error that names it.
	*--set* 2s:plant:_key_=_value_ changes one of its parameters, say to press a
	button, and doesn't count as a set of the task.

	It is an error if the plant drives one of the task's outputs, or an input that
	the capture has too. So is an input that neither drives, unless it has a pull-up
	or a pull-down: then it rests at that level, with a warning. A plant's input that
	is no output's line reads the capture if that has the signal, and is otherwise
	low, or high with a pull-up. A plant's output that nothing reads is ignored.

	A _two-way_ line is one with an open-drain output, such as those of i2c and
	dht22. It is low if the task, the plant or the capture pulls it low, and high
	otherwise. So it may be in all three, and needs neither of the last two: with
	nothing on it, an I2C device reads no_ack. A capture holds only the device's
	side, timed to follow the task's edges; its x and z let go. In the two-pin form
	the input's line, such as that of *sda_in*, is the two-way one. A controller,
	named by *bus*, can't be simulated.

	*--pins* shows the level on a two-way line, whoever pulls it. It also has a bus's
	inputs, and the input of the two-pin form. A line that members share is there
	once, under the first one's name. The file's tick is 100ns, or 10ns or 1ns if a
	bus's edges need that to be exact. To decode a bus:

```
offletctl simulate imu.yaml --for 10ms --pins pins.vcd
sigrok-cli -i pins.vcd -P i2c:scl=scl:sda=sda
```

*start*, *restart* _task_
	Drive offlet@_task_.service, and wait until it is ready; see *offletd*(8).

*stop* _task_
	Stop a task, however it was started. Its outputs go safe first, with no help
	from the daemon, the bus or systemd. Then its unit is stopped, and Restart=
	doesn't start it again. If the daemon or systemd takes over 5s for its part,
	stop says so and exits with 0.

*reload* _file_
	If the task's hyplet has been rebuilt, swap it in between two cycles; see
	REBUILT HYPLETS. Otherwise apply the file's parameters, and the hyplet's own
	values for those that it leaves out. If anything else in the file but the
	description has changed, nothing is applied. Nor is it for a task that an earlier
	release started. This is what *systemctl reload* runs.

*reset* _task_...
	Forget ended tasks: clear each one's failure and counts, and its unit's failure,
	and release its outputs. A name that is refused doesn't stop the others, but makes
	the exit status 1.

*set* _task_ _key_=_value_...
	Change parameters, all at once between two cycles. With *--save* they also
	outlast restarts and reboots; see SAVED VALUES.

*unsave* _task_ [_key_]...
	Drop those saved values, or all of the task's, whether or not it runs. A running
	task keeps its parameters until its next start or reload. If any key is not
	saved, nothing is dropped.

*feed* _task_ [_file_]
	Send rows to a running task, from standard input if _file_ is - or left out; see
	FEED FILES. A circuit's name stands for its one member that takes a sender. It
	waits while the queue is full, and then until the hyplet has taken the last row.
	Only then is the exit status 0, and the task runs on, ready for another feed. If
	the task ends first, it says how many rows were taken.

	A feed begins when the queue is full or all its rows are queued. After a signal
	that comes sooner, the hyplet gets none of them, and has an underrun if any was
	queued. A later signal doesn't stop the task, or take back the rows that are
	queued. Unless all were queued by then, an underrun follows the last of them. The
	end of a pipe is the end of the feed, even if the program that filled it has
	crashed.

*status* [_task_]
	Show tasks and cores. *--all* adds tasks that stopped cleanly, of which the
	last 32 are kept. WORST is the greatest lateness. EXTRA and WORST-EXTRA, the
	same for hyp_next() and hyp_output_at(), appear if any task uses those.
	QUEUED, LEAST and UNDERRUNS appear if any has a feed.

	Each held core, and each with a thread task, has a LOAD and what is ADMITTED; see
	LOAD.

	A line explains each case where systemd disagrees. A task stays failed after
	*systemctl reset-failed*, until reset or its next start. A unit whose start was
	refused has failed with no failed task, which also makes the exit status 1. These
	lines are left out if systemd takes over 2s to answer.

*metrics*
	Write the series of METRICS, to stdout or in place of *--output* _file_, as stats
	does. This is what offlet-metrics.timer runs; see *offletd*(8).

*stats* [_task_ | _report.json_ | _rows.csv_]...
	Show the jitter of tasks, or of reports saved with --json. *--follow* shows it
	every second. *--reset* then starts lateness, call times and the worst cycles afresh.
	*--format* is text, json, cyclictest (its JSON), histogram (its -h text),
	prometheus or svg; see PLOTS. *--require* sets the exit status; see REQUIREMENTS.

	cyclictest's formats count in microseconds, or with *--nsecs* (-N) in nanoseconds.
	*--buckets* is the histogram's length in that unit. It is 1000 by default, or
	with --nsecs enough for the worst cycle, up to 1ms. Above 255ns a sample is counted at
	the top of the report's own bucket, at most 0.8% too high. The text has a line for
	each bucket, even an empty one, as OSADL's mklatencyplot.bash needs. The JSON leaves
	those out, as cyclictest's does.

	*--output* _file_ is replaced whole, each second with --follow, so a reader
	never sees half of it. A link stays a link, and the file keeps its mode. A FIFO,
	a device or /dev/stdout is written as a stream, and there only text and json can
	be followed. In prometheus, reports that share a task's name get the label
	report="1", "2" and so on.

*logs* _task_
	The last 256 prints; *--follow* waits for more. Up to 1000 lines a second get
	here. All of them reach the task's stderr, and so the journal. A follower
	that falls behind says how many it has missed.

*watch* _task_
	Show rows as they come, until the task ends or for *--for*.

*trace* _task_
	Show the cycles before the task's latest failure, or with none, those around its
	worst cycle. *--worst* shows those even after a failure. Every task records them
	unless its file has "trace: false". See TRACES.

*core* hold|release _cpu_
	Hold a core with no task on it. A released core goes back to Linux when its
	last task ends.

*doctor*
	One line for each check of this machine, or of a copy of another's files under
	*--root*. It changes nothing. The check "secrets" says against whom an encrypted
	hyplet is hidden there, and warns if a key is loaded that root could get at. On
	RISC-V, "counter" gives the length of a tick. "clock" and "timer" say whether
	reading the one or setting the other goes through firmware, and once the module
	is loaded, what that takes. "partition" appears if the device tree has one, and
	says what *status* does of it; for that, offletd must be running.

*key* new _file_
	Make a key for encrypted hyplets, in a new file that only its owner can read.

*key* load _file_
	Give the key to the module, which is loaded first if need be. No daemon is needed.
	The key stays until the next boot, and can't be read back or replaced. To load the
	same one again succeeds. A _file_ of - is standard input, as it is for --key.

*encrypt* _hyplet_ *--key* _file_
	Analyse an arm64 or riscv64 hyplet, on any machine, and make a file that a task
	names in its place. Only a held core of that architecture runs that, and no process
	can read it. *--output* names the file; by default step.so gives step.hyp.
	*--function* is the one function that tasks may call, by default step. The manual's
	page encryption.md has the limits.

*locate* _hyplet_ _report_|_place_ *--key* _file_
	Show the file, line and function at which an encrypted hyplet has faulted. _hyplet_
	is the very file that encrypt was given. The next word is a report of the task or
	circuit that was saved with --json, or the digits of the fault's encrypted place.

*partition* _file_
	Check the file of a RISC-V partition against its board's device tree, on any
	machine; see *offlet-partition*(5). *--board* _dtb_ overrides the file's board.

	*--output* _directory_ also writes firmware.dtb, linux.dtb, payload.bin and,
	with a store, linux-store.bin. They replace an earlier set only if all is well.
	It prints what the boot stage must load where. With --json, "load" has the
	file, address and size of each that has a fixed address, "pmp_entries" has the
	counts, and "files" has the errors and warnings, as for check.

	It needs riscv64's stock hyplets, partition-engine.bin and linux-entry.bin.
	*--stock* _directory_ says where they are, by default
	_/usr/lib/riscv64-linux-gnu/offlet_. On a PC, unpack them from the riscv64
	package with dpkg-deb -x. A hyplet that uses libm also needs libc6-riscv64-cross.

*bench*
	Measure 1, 2, 10 and 20kHz, idle and under load, on a held core and on a
	thread, each for *--for*. *--cpu* picks the core, and *--load* _command_
	replaces the built-in load.

*bench --loopback* _out_ _in_
	With a jumper from the line _out_ to the line _in_, and nothing else on either,
	send 1000 pulses a second from a held core, idle and then under load. Show the
	time from each deadline to the end of the read that saw its edge, and the median
	cost of a read and of a write. It takes the options of bench, with a --for of
	10ms or more, and also needs access to _/dev/gpiochip\*_. If other tasks have
	every core, *--cpu* shares one. *--trust-gpio-driver* is trust_gpio_driver of
	*offlet-task*(5).

	An edge that isn't back within 250us is an error, and ends the run. However it
	ends, _out_ is left low and both lines are released. After a signal it shows
	what it has measured so far.

	A measurement that no signal cut short is kept in _/var/lib/offlet/loopback/_,
	in place of the last for the same drivers. If a cost is above what admission
	counts, bench warns of that, and so does doctor from then on. The exit status
	stays 0, and admission's figure doesn't change.

# REBUILT HYPLETS

```
cc -O2 -g -shared -fPIC -o spindle.so spindle.c \\
	$(pkg-config --cflags --libs offlet-hyplet)
offletctl reload spindle.yaml
```

The task's own process reads its files again, and checks them as at a start, with the
same user and the same keys for signatures. The old hyplet runs on meanwhile, and also
if anything is refused. The new one takes over between two cycles. No output moves for
that, the swap is made in a gap between deadlines, and counts, statistics and logs go on. This works on a
held core, on a thread and in Linux's interrupts. Name the file that the task was
started from.

*Only values and parameters are handed on.* Static variables start afresh, and
constructors run, as at a start. So declare with HYP_VALUE whatever must outlast a
reload, such as an integral, a position or the state of a pulse. A new hyplet that
passes its checks and then faults fails the task, like any other.

A parameter keeps its number, unless one of these gives it the number that a start
would, which is a saved one if there is any:

- Its line in the task file has been edited since the start or the last reload.
- Nothing has set it since then, and that number has changed, as with a new default.
- It is new, or has a new type, or its number is outside its new HYP_RANGE. The last
  two get a warning.

A removed parameter can't be set any more. To go back to the file for all of them,
reload again. A swap doesn't count as a set for hyp_last_set_ns().

A value keeps its number, in any order of declarations. A run's rows and traces keep
the columns that it began with. So a new value is only in reports and for clients that
open the task afterwards, until a restart. A removed one is null in reports and rows,
and stays at its last number in traces. Both get a warning.

The old hyplet gets any call that it has asked for with hyp_next() before its next
cycle, and reload waits for that. Edges that it has queued are still made. A feed goes
on, and the row that was taken last stays in the HYP_FEED variables. A hyplet with a
larger HYP_BUDGET, or a first use of hyp_next() or hyp_output_at(), is admitted to its
core again.

In a circuit, every rebuilt member is swapped or none is. Each runs its new hyplet in
all cycles that are due from one time on; one in Linux's interrupts follows as soon as
Linux gets to it. Wires, conditions and the record hold. The
other members' parameters follow the same rules, in a set that comes just afterwards.

These are refused, and need a restart:

- A value with a new type, or a wired parameter with one.
- Other HYP_FEED columns, or other rows for a loop.
- More than 32 values or 32 parameters, counting those that reloads have removed.
- A hyplet that has both a feed and timed edges, while rows are queued or flowing. It
  can be reloaded once the feed has run out.
- A stock hyplet that an upgrade has replaced.
- Any change to or from an encrypted hyplet.
- In a circuit on threads, a member that would have to be admitted again.

C++ with static variables in inline functions or templates needs -fno-gnu-unique.

On a core with no gap of a few microseconds, the swap waits 100ms for one, and then
delays a cycle by its own length. With a period that is shorter than that, a deadline is
missed. Members that are swapped together don't wait past their cycles. A
hyplet's first call after a swap is colder than the rest, and so is one call of each
neighbour, since sealing any hyplet empties the instruction caches. On an emulated
Cortex-A53, which has no caches, the edges of a 20kHz neighbour kept their spacing to
within 32ns across a swap. No board has been measured.

# SAVED VALUES

```
offletctl set --save rover loop.p=0.002 loop.i=0.01
offletctl status rover
offletctl unsave rover loop.i
```

*set --save* changes a running task as set does, and adds those values to the ones
that are saved for it. They are in _/var/lib/offlet/saved/task.json_; see *offletd*(8).
A program's own task has no file, and can't save.

All of a command's values are saved or none, also for several members and across a
power cut. They are on the disk when it exits with 0. Commands that come at once take
turns. If the disk is full or read-only, the task doesn't change either. Only a disk
that fails in the last step leaves the task changed, and the message then says so.

run, a unit's start and reload use a saved value in place of the file's, even if the
file was edited later, and name each such value on stderr. The hyplet has it from its
first call, and a start doesn't count as a set for hyp_last_set_ns(). So save gains
and limits, but not a command that moves something. check and simulate go by the file
alone.

These get a warning, and the task starts with what its file says:

- A value whose parameter is gone, has another type, is now wired, or has a range that
  leaves the value out. The others are used. It stays saved until unsave.
- A store that is damaged, or from a later release. None of it is used.
- Values that were saved for a namesake: a task with another _origin_, which is its
  file's path with links resolved. So a moved file loses its values.

In the last two cases --save is refused, until *unsave* _task_ has cleared the store.

*status* _task_ has a line of saved values. It marks one that differs from the
parameter with "now", and one that has no parameter to set with "unused". Bare
*status* lists the saved values of every task, running or not.

# CIRCUITS

*status*
	The list of all tasks has a line for the circuit, with the members' sums, and
	one for each member. A member's state there is held-safe while its safe_if holds,
	which is no trouble for the exit status. *status rover* shows each member's
	counts, values and parameters, and the source of each wire. Members are read one
	after another, so the two ends of a wire may differ.

*set*
	*set rover loop.command=500 ramp.speed=20* changes parameters of several members
	at once, and *set rover:loop command=500* those of one. If any key is unknown or
	wired, or any value is outside its HYP_RANGE, nothing changes. Either form is a
	set of the whole circuit for hyp_last_set_ns(), and so feeds a watchdog.

*unsave*
	Takes the keys of set. *unsave rover:loop* drops all of that member's.

*reload*
	Applies all members' parameters as one set. The members may be in a new order,
	but new wires, conditions or a new record need a restart. Rebuilt members change
	together; see REBUILT HYPLETS.

*start*, *restart*, *reload*, *reset*
	These take only the whole circuit, and refuse a member's name.

*stop*
	Members stop only together, so *stop rover:wheel* stops all of rover. For a
	circuit in threads, a member's name can add up to 1s if the daemon hangs.

*logs*
	A circuit's log has the last 256 prints of all members, each after its member's
	name. Each member also keeps its own 256.

*watch*
	A circuit's rows are those of its *record*, in columns such as wheel.speed. With
	no record it is an error. A member has the rows that it would have alone.

*trace*
	A circuit's trace is that of the member that failed, or with no failure, of the
	member with the worst cycle. The line on stderr says which. After a failure each
	of the other members has its own last cycles too, on the same clock.

*stats*
	In text, a circuit has a table of its members and one histogram of all their
	cycles. *--reset* covers all members, or the one that is named. The cyclictest,
	histogram, svg and prometheus formats show each member as a task, and leave out
	the sums. prometheus adds offlet_task_held_safe for each member, and
	offlet_circuit_running and offlet_record_gaps_total for the circuit.

The file _a:b.yaml_ makes the task a_b. The word a:b means that task, unless a
circuit a has a member b.

# TASKS IN A PARTITION

They have the runtime partition, and their hart in place of a CPU. status, stats, watch,
logs, trace and metrics work as for any task, and their counts, prints and traces go on
through Linux's restarts. A fault has a source line only if it is a failed assert().

*set* works if the partition's file has "allow_set: true". It takes 32 changes at most,
and no --save. stop, start, restart, reset, reload and feed are refused, and so is a
new task of the same name. One that has failed stays so until the board is reset.

Their times count from the board's reset. A report's clock_ahead_ns is how far that
clock is ahead of CLOCK_MONOTONIC_RAW, and its hart is the partition's, while cpu is
null. Rows are on that clock too, unless *--clock* is monotonic or realtime.

Bare *status* has a line for the partition. With --json that is partition, which is null
on a machine with none. Any key of it that can't be known is null.

state, cause
	starting, running, failed or unknown, and "cause; remedy" if it has failed or
	can't be read. It has failed if it has started no task, has crashed, or has stood
	still for 1s more than its longest call may take. Its tasks have then failed too,
	with the reason core, and the exit status is 1.

hart, own_payload, allows_set
	Of a payload of your own, only the hart is known.

asks_to_restart_linux, can_restart_linux
	Whether its file has restart_after, and whether the firmware has the extension too.

linux_restarts, restart_cause, restarted
	How often it has restarted Linux, and why and when it last did. The cause is
	reboot, panic or silence.

load, admitted_load
	As for a core; see LOAD.

# ROWS

run, simulate, watch and trace write rows to stdout or *--output* _file_, in the
*--format* table, csv, jsonl, vcd or svg; by default the file's ending decides.
With *--quiet* or --json, they go only to an --output file. When rows in another
format than table go to stdout, the report goes to stderr.

Times are CLOCK_MONOTONIC_RAW in nanoseconds, unless *--clock* is monotonic or
realtime. Dropped rows leave a gap in seq. No two columns may share a name, so none
may be called time_ns or seq. In CSV, a name that a spreadsheet would take for a
formula gets a leading apostrophe.

VCD counts from the first row, in ticks of 1us, or 100ns for periods under 2us. A
poller's inputs are wires, and dropped rows raise the wire "lost". Other columns are
reals, and a status is its number in enum hyp_reading. An integer also has a wire
for each bit, _name_[63] to _name_[0], and a status has 8. Those are exact, and they
are all that libsigrok 0.5 shows: it skips reals.

# PLOTS

*stats --format svg* plots jitter: cycles against lateness, with a curve for each task.
The legend has its figures, its worst cycle's cause, its call times, and the file of a
saved report.

Rows are plotted against time, with a panel for each column. As a format of rows, svg is
written when the run or the watch ends. To compare runs, save their rows with the
ending .csv or .jsonl, and give stats up to 35 of those files. Columns of one name share a panel,
and each file's time counts from its own first row.

```
offletctl watch rover --for 10s --output record.svg
offletctl stats gentle.csv brisk.csv --output both.svg
```

A column of statuses, or of only 0 and 1, is drawn in steps. Lost rows and missing values
leave a gap. Any number of rows fits, in fixed memory: of those that share a pixel's width,
the first, the last, the least and the greatest are drawn, so a spike of one row shows.

# TRACES

A trace is 256 to 384 cycles in a row, or all of them if the task has run fewer. After a
failure they are its last. Otherwise at least 128 come before the worst cycle and 128 after
it, as far as the task has run them. A task with no deadlines, such as one with "rate: max" or a
line's interrupt, has no worst cycle, and gives its latest. One line on stderr says what the trace is around.

```
offletctl trace spindle --output night.vcd && pulseview night.vcd
```

Each cycle is a row, with all as it was at the cycle's end:

time_ns, seq
	The cycle's start, and its number from 0. A missed deadline has no row and no
	number, so it shows only in the times.

fault, worst or last
	1 in the last cycle before the failure, in the worst cycle, or where there is
	neither, in the latest. A trace has one of these three.

lateness_ns, call_ns, result
	How late the cycle began, how long the hyplet's call took, and what it returned.
	The last two are null for a cycle with no call, and absent with no hyplet.

held_safe
	1 while a condition holds. Only a member with a *safe_if* has it.

The task's own names
	The readings of a sensor's or a bus's offlet; a poller's inputs and outputs, or a
	timer's output, as 1 while active; and the hyplet's values, whether or not it has
	called hyp_emit(). A name that two of these share, or that is among those above or
	is "cycle", gets "reading.", "in.", "out." or "value." before it.

Extra calls and timed edges are not cycles, so a pulse that begins and ends within one period
doesn't show. The row of a call that failed has the values that the hyplet left. While a clean stop
waits for a pulse, the outputs are shown as the hyplet wanted them, though no new pulse begins.

In VCD, lines and marks are wires. One more, "cycle", is high from each cycle's start for as
long as its call took. Numbers are written as in ROWS, but with wires for only as many bits as
they need; one that is ever negative has all 64. The tick is the finest power of ten that keeps the
file to about 500,000 samples, and at most 1s. "cycle" stays high and then low for at least a
tick, so cycles that come closer than two ticks are drawn that far apart.

A failure's trace stays until *reset*, or until a later failure has cycles of its own. It
outlasts new runs of the same task, such as those of Restart=, whatever the failure's reason. But it
doesn't pass from a thread to a held core, or outlast a reboot or the module's replacement. The
trace of the worst cycle is of the latest run, and is kept for as long as that run's status is.
*stats --reset* starts the search for that cycle afresh.

A hyplet that a program embeds has a trace too. A hypRPC server has none, and nor has a thread
task that no daemon knows of.

# FEED FILES

A feed is CSV with a header, or JSON Lines with an object on each line, in UTF-8. Its
first line shows which. It has each of the hyplet's HYP_FEED columns once, in any order
and letter case. Other columns are ignored, such as the time_ns and seq of a recording.
One that the hyplet would take if its line were wired, such as z for axes, gets a warning.

```
duration_ns,x,y
2000000,10,-4
```

```
{"duration_ns": 2000000, "x": 10, "y": -4}
```

Cells are separated by commas, semicolons or tabs, as the header's are. These make no
difference: a byte order mark, CRLF, quotes, spaces around a cell, a missing last
newline, up to 20 lines of title above the header, a # before it, and rows that are
empty or all separators. So in a file of one column, an empty cell is skipped.

A double is any finite number, such as -1.5e-3. A long is whole, and may be written 5.0
or 1E+06. In CSV a comma may be the decimal mark: between semicolons or tabs, between
quotes, or in a file of one column. A separator of thousands is refused. A number
such as 1,000 or 12.500 could have either, so the file's other numbers decide: those
before it, and those in about the next 64KiB, as far as a pipe has brought them.

[[ Other numbers
:[ 1,000
:[ 1.000
|  Like 0,5
:  1
:  Refused
|  Like 0.5
:  Refused
:  1
|  Both kinds
:  Refused
:  Refused
|  Neither
:  Refused
:  1, but refused for a long between semicolons

A refusal starts with _file_:_line_:_column_, which counts cells in CSV and characters
in JSON. These are refused too: text, NaN or nothing in place of a number, a number
that is too large, a row with more or fewer cells than the header, a line of over 64KiB,
and a file with no rows.

A file is streamed in constant memory, and a pipe's rows are queued as they come. A bad
row breaks the feed off: the hyplet gets every row before it, and then an underrun, and
the exit status is 1. If it is a file's first row, or any row of a loop, the task doesn't
start. To find a bad row beforehand, name the file in the task's *feed* and use check,
or simulate it.

With *--for*, run and simulate last that long, and simulate with *--input* ends with its
capture. They warn if rows were left. Otherwise they stop the task cleanly once each
hyplet that they stream a file to has asked for a row after its last, and has made the
edges that it queued. A loop ends nothing. A unit runs on after its file, and takes
another sender once all of that is queued.

# REPORTS

Bare *status --json* gives tasks, cores, thread_cores, partition, module_outdated,
failed_units and saved. For the cores, see LOAD. failed_units has the task, unit and state
of each that has failed with no failed or running task. Each entry of saved has task,
origin, params, and error, which is null unless the store can't be read. A task's report has:

name, description, runtime, cpu, state
	The runtime is offline, thread, simulate, partition, or online for a hyplet in one
	of Linux's interrupts. The state is starting, running, stopped or failed.

started, started_ns, elapsed_ns
	The first deadline, in UTC and on the raw clock.

cycles, missed, overruns
	Deadlines served; deadlines skipped; cycles that ended after the next one, and
	extra calls or ends of pulses that lateness pushed past it.

over_budget
	Calls that passed their budget. One that passes its grace too is a runaway.

extra_calls, timed_edges, max_extra_lateness_ns
	Calls that hyp_next() asked for, edges made for hyp_output_at(), and the most
	that any of those was late. They are not cycles, and are not in lateness_ns.

lost_safe_sends
	1 if the task has ended and its device didn't take its safe_send, so that it may
	still be live; see *offlet-bus*(5).

feed, underruns
	feed is null, or has columns, with each one's type; state; and four numbers of
	rows. capacity is the queue's size, queued is how full it is, and taken counts
	all that the hyplet has had. least is the fewest that were queued between the
	latest feed's beginning and its finish, so a low one is a near miss. It is null
	for a feed that was finished before it filled the queue.

	The state is waiting (for a first sender), filling, flowing, finished, broken (the
	sender left without finishing) or looping. underruns counts each time that the
	feed ran dry before its sender had finished, however long it stayed dry. A
	circuit's feed is that of its one member that takes a sender, or else null.

	In Prometheus these are offlet_feed_info, offlet_feed_capacity_rows,
	offlet_feed_queued_rows, offlet_feed_least_rows, offlet_feed_taken_rows_total and
	offlet_underruns_total.

runaways, faults, fault
	Kept across restarts. fault is null, or has reason, detail, time, time_ns, pc,
	address, symbol, file, line and assertion, which is the condition of a failed
	assert(). The reason is runaway, memory, instruction, syscall, offlet, unmapped,
	unsupported, gave_up, assert or sanitizer; or, without counting as a fault, late,
	killed, device, core, linux, underrun, bus for an SError on its core, or circuit for a
	member that ended because another failed. An encrypted hyplet's fault has no address
	or source, but an encrypted_place for *locate*, which is otherwise null.

lost, throttled, max_gap_ns
	Rows and prints that a full ring dropped; interrupts that came too soon; the
	longest time between two cycles.

values, params, value_types, param_types
	The hyplet's values, or else the offlet's last row. A value that is missing or
	not finite is null.

added_values
	The names of the values that a reload has added, and that rows therefore lack.

param_ranges, wires, held_safe, held_by
	least and most, for each parameter with a HYP_RANGE; the _member_._value_ of each
	that is wired; whether a condition of safe_if holds; and the places in that list,
	from 1, of those that do.

saved_params
	The values that are saved for this task, with the keys of params.

offlet, hyplet, trigger, period_ns, budget_ns, grace_ns, injected, trace, fingerprint
	What the task is. trace is whether it has a recorder, or for a circuit, any member.

origin, hyplet_digest
	Where its file is, with links resolved, and a hash of its hyplet. Only a task
	of the same origin takes over a failed one's outputs. A path that is too long
	ends in a hash, and so does a pipe's, which stands for the text that it gave.

board, kernel, machine, realtime, counter_hz, emulated
	Where it was measured.

lateness_ns
	samples, min, mean, stddev, p50, p99, p999, max, max_at_ns, sum, and a
	histogram of from_ns, to_ns and count. Lateness runs from the oldest unserved
	deadline to the cycle's start. That one late cycle runs, other deadlines that
	have passed count as missed, and the grid never drifts. Percentiles are exact
	below 256ns, and above that at most 0.8% too high.

call_ns
	samples, min, mean, p99, max, max_at_ns and sum of the hyplet's calls, extra
	ones too; or null with no hyplet, or before its first call. Time that a call
	spends interrupted is left out. p99 is at most 0.8% too high. The text sets them
	against the budget: "calls: p99 400ns, max 1.1us, of 5us". In a simulation calls
	take no time, so only the JSON has them, as zeros.

	In Prometheus these are the summary offlet_call_seconds, offlet_call_min_seconds
	and offlet_call_max_seconds, beside offlet_call_budget_seconds.

worst
	The ten cycles with the most lateness, the worst first. Each has time_ns, when it
	began; lateness_ns; behind, the task that had the core, or null; and cause, which
	is what took most of that time. See WHY A CYCLE WAS LATE.

	The text has a line for each cause among them, with its greatest lateness: "worst
	15us, behind hog's call". So has Prometheus, in offlet_worst_lateness_seconds,
	with the labels cause and behind.

A circuit's report has the same keys, so a client may take it for one task's. Its
counts and lateness_ns are over all members, and held_safe is true if any member's
is; held_by is empty. Its params and wires have the keys _member_._parameter_. Its values and
period_ns are those of its record. Its call_ns is over all members' calls, but the p99
is the greatest of theirs, which is an upper bound. Its worst are the worst of all
members' cycles, and each has the member's name as task. It also has:

tasks
	The members' reports, named rover:wheel and so on, in the order of the file. In
	bare *status --json* they appear only here.

record
	cycles, missed and lost, for the record's own rows; or null with no record.

fault.task
	The member that failed first, or the circuit if no member is to blame.

# LOAD

In *status --json*, cores lists those that Linux has given up, and thread_cores those of
Linux's that have a thread task. Each has its cpu, its state and its tasks' names, and two
shares of its time, from 0 to 1. They are null while a task of an earlier release runs there.

load
	What its live tasks have used, as a mean since each began or had *stats --reset*.
	Their hyplets' calls are measured. The rest is reckoned: each cycle, extra call,
	timed edge and transfer counts for what admission allows it, which is a worst case.
	Spinning for a deadline, polling for a sensor's answer and the engine's chores are
	left out, and so is Linux's own work on a thread's core.

admitted_load
	What they would use if every call took its whole budget, with one extra call or
	timed edge in each period of a task that may have any. It is all reckoned. A task
	with no period, and further extra calls, get the time that is left, so load can be
	the higher. Admission may refuse a newcomer well below 1, since it also allows for
	switching between tasks; *check* tells beforehand.

A task with "rate: max" makes both 1. Online hyplets are in neither.

# REQUIREMENTS

*--require* _condition_, on run, simulate and stats, makes the exit status 1 unless the
report meets it. Give it as often as needed. A condition is a figure, one of <, <=, >, >=,
== and !=, and a limit. Quote it, since the shell has its own use for < and >.

```
offletctl run spindle.yaml --for 1min --require 'p999<10us' --require missed==0
offletctl stats rover.json --require 'loop.calls.max <= 5us'
```

[[ Figure
:[ Limit
|  Lateness: min, mean, stddev, p50, p99, p999, max, sum
:  A duration
|  calls.min, calls.mean, calls.p99, calls.max, calls.sum
:  A duration
|  max_gap_ns, max_extra_lateness_ns
:  A duration
|  samples, calls.samples, and counters such as cycles and missed
:  A whole number

A figure's place in the JSON also names it, as in lateness_ns.p99 and call_ns.max. A
condition holds for each task or saved report that is shown, and for a circuit as a whole.
With a name and a dot before it, it is only for that task or member.

The report is written as ever, and then each miss gets a line on stderr, with the figure's
value. A time with no samples is a miss, and so is a figure that an older report lacks. A
counter of a task that ran no cycle is 0, so require cycles>0 too if that can happen.
An unknown figure or member, or a duration with no unit, is refused before the task
starts. So is any time in a simulation, which measures none.

stats judges its last showing, and before *--reset* clears it. It only warns of a task
that has failed, where run exits with 1 for that alone.

# WHY A CYCLE WAS LATE

These are the causes in a report's *worst*.

call
	A neighbour's hyplet had the core. Give the two tasks different phases, rates or
	cores, or shorten that call.

step
	A neighbour's offlet had it, to read, drive or poll its lines.

overrun
	The task's own earlier work was not done. Compare call_ns with the period.

chores
	The engine was at its own work, which comes about once a millisecond.

oversleep
	The core napped until just before the deadline, and woke too late. On a thread,
	Linux woke it late.

stall
	The core was awake and free, and stood still: firmware, a hypervisor or an
	emulator had it, or it waited for a bus. On a thread, Linux took the core.

linux
	Linux was late with the timer's interrupt of an online hyplet.

null
	Nothing else had the core, and the cycle was hardly late.

# METRICS

*metrics* writes what *stats --format prometheus* does, for each task that runs, has
failed, or is enabled and has stopped. It adds these gauges:

offlet_daemon_up
	0 if offletd is down, or takes over 10s to answer. That is no error, and metrics
	doesn't start it. Only this series and the next three then remain, with the states of
	the tasks' units.

offlet_task_enabled{task}
	Whether its unit is enabled. There is one for each task or circuit that is enabled,
	runs or has failed, even if it has never started or has no file.

offlet_task_state{task,state}
	For the same tasks: 1 for one of starting, running, stopped, failed and unknown, and
	0 for the others. It is unknown if neither offletd nor systemd answers.

offlet_task_running{task}
	As in stats, and also for each of those that has no report.

offlet_value{task,name}, offlet_param{task,name}
	The values and parameters of each running task or member. One that is missing or not
	finite has no sample.

offlet_value_info{task,name,status}
	1, for a value that is a reading's status, such as no_echo.

offlet_cores{state}
	How many cores are changing, held and stranded.

offlet_core_state{cpu,state}, offlet_core_tasks{cpu}
	For each of those cores.

offlet_core_load_ratio{cpu}, offlet_core_admitted_load_ratio{cpu}
	The load and admitted_load of *status --json*, also for the cores of thread tasks.

offlet_partition_state{state}, offlet_partition_linux_restarts_total
	On a machine with a partition: its state, and a counter of its restarts of Linux.

This finds each task that should run and doesn't:

```
offlet_task_enabled == 1 unless on (instance, task)
  offlet_task_state{state="running"} == 1
```

# BENCH REPORTS

*doctor --json* has fit, board, kernel and emulated; checks, each with check,
verdict, reason and remedy; and loopbacks, this board's kept measurements.

*bench --json* has load; tasks, the runs' reports, each with rate_hz and loaded;
doctor, which is all of *doctor --json*; and loopback, which is null without
*--loopback*. stats opens the file. A loopback measurement has:

board, kernel, counter_hz, emulated, cpu, started, rate_hz
	Where, when and how it was made.

out, in
	line and driver; cost_ns, of a write or a read, from the run where it was
	higher; and admission_ns, which is what admission counted then.

runs
	For each: loaded, missed, read_ns, write_ns, and edge_ns, which has the keys of
	lateness_ns.

# SIGNALS

SIGINT, SIGTERM and SIGHUP end every verb. run and simulate first stop their task
cleanly and write its report. If simulate, stats or watch is still blocked 2 seconds
later, or bench 4, it dies of the signal.

# EXIT STATUS

0 on success; 1 on an error, a failed task or unit, an unmet --require, a stranded core or an unfit machine;
2 for a wrong command line. Colour appears only on terminals, and NO_COLOR turns it
off.

# SEE ALSO

*offlet-task*(5), *offlet-circuit*(5), *offlet-bus*(5), *offlet-partition*(5),
*offlet-hyplets*(7), *offletd*(8)
