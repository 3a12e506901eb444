offletd(8)

# NAME

offletd - take cores from Linux for real-time tasks

# SYNOPSIS

*offletd* [*--release-all*]

# DESCRIPTION

offletd loads hyplet.ko, unplugs and returns cores, places tasks and serves D-Bus.
It never loads users' code. The module holds all the state that tasks need, so
they run on while the daemon is stopped, killed or upgraded. A core whose last task
ends meanwhile stays held until the daemon is back.

A thread task gives offletd copies of its outputs' line requests. If its process
dies, or doesn't answer a stop within 250ms, offletd makes those outputs safe, even
while it is busy with another request. After a failure it holds them until the same
task runs again or is reset. systemd keeps them while offletd restarts; they are
released if it is stopped, or if it exits with no systemd.

offletd replaces a loaded module that is not the installed one once nothing uses it:
at its own start, or before the next task's. A program that has a task open uses the
module too, even after that task has ended. Until then it can list and stop the
tasks of a module of any version, and return its cores. *--release-all* stops every
task but a partition's, gives every core back, unloads the module and exits.

# CORES

For "cpu: auto", offletd takes the highest core of the first of these kinds that has one:

. A held core with no task.
. A core that was reserved at boot.
. An online core that leaves another online in its cpufreq policy.
. A core that something else has unplugged.
. The last online core of a policy. Linux then can't slow that cluster when it is hot.

On an i.MX8M, offletd takes no core while Linux may change the DRAM's clock, since the
firmware wouldn't pause a held core for that. The refusal says how to pin the clock.
It is checked only when a core is taken, so leave it pinned while any is held.

When Linux unplugs the last online core in an interrupt's affinity, it spreads the
interrupt over the others. offletd puts the affinity back when it returns one of those
cores, even after a restart or with *--release-all*. An affinity that was changed
meanwhile is left alone, unless it was set to just what Linux had chosen.

# CIRCUITS

A circuit (see *offlet-circuit*(5)) is a task under its own name, and one named
_circuit_:_member_ for each member. It has one process and one unit. Given a member's
name, StartTask, StopTask, RestartTask and ResetTask act on its whole circuit.

offletd finds every member's lines and core, and has the module admit them all, before
it unplugs a core. A core takes 48 tasks, of which a circuit needs one more than it has
members. Members left at "cpu: auto" share a free core; if there is none, they join
the first core that the file names.

The lines are set up last, once every member is sealed and has its interrupt. So a
circuit that is refused has moved no output, holds no line or core, and leaves no
record. If its earlier run has failed, that run keeps its outputs and its report.

When a member fails, its core makes the circuit's outputs on that core safe at once.
Other held cores follow at their next step of the circuit, or in their chores, which
come about every millisecond. Members in Linux's interrupts follow at their next
interrupt or the module's 10ms tick. None of this needs offletd or the circuit's
process. The other members then show the reason "circuit", and all outputs stay claimed
until the next run or a reset.

# A PARTITION

If the device tree has a partition, offletd reads its reports ten times a second and lists
its tasks; see *offletctl*(1). It takes their prints too, beginning with the last 256 that
each made before it started. Neither a restart of offletd nor *--release-all* touches them.
While offletd runs there, the module counts as in use, though offletd still replaces an
outdated one.

The module gives the partition a heartbeat every 100ms, from a kernel thread of ordinary
priority, and tells it of a panic and of a power-off. The partition watches Linux only
while the module is loaded, and not during a suspend or after a kexec. From the moment that
*reboot* begins to shut devices down there is no heartbeat, so one that hangs is a silence.
So is a kdump kernel that doesn't load the module within the partition's restart_after.
A Linux that was restarted after a panic or a silence has 5 minutes to load the module, or
it is restarted again.

A restart of Linux also stops a held hart. So beside a partition with restart_after, held tasks fail
with the reason linux, and their outputs go safe, once that thread has not run for 200ms more
than heartbeat_ms. Keep that sum below restart_after.

# UNITS

offletd.service
	Started by the bus when it is first needed.

offlet@_name_.service
	Runs _/etc/offlet/tasks/name.yaml_ as the user offlet. It is ready after the
	first cycle, or once it runs if it waits for interrupts or has a period over
	10s. A circuit is ready when all its members are. The unit fails when the task
	does. Add Restart= or OnFailure= with *systemctl edit*. For a thread task, add
	the group that owns _/dev/gpiochip\*_ with SupplementaryGroups=.

	_name_ is the file's name less its ending, as it is or as *systemd-escape*(1)
	gives it, or else the task's name. Use the last if the others are too long
	for systemd. The user offlet must be able to read the file and its hyplet,
	and the unit can't see _/tmp_ or _/var/tmp_.

	A stop releases the task's lines. A restart, whose signal is SIGHUP, keeps
	the outputs claimed and safe until the new run takes them over. If that
	doesn't start, offletd releases them when systemd's job ends.

	*systemctl reset-failed* clears only systemd's record, and so releases no
	output. *offletctl reset* clears both the task's failure and the unit's.

	*systemctl stop* first waits for the units that depend on this one.
	*offletctl stop* doesn't. The process may then exit with status 100, which
	counts as success and keeps Restart= from starting the task again.

offlet-core@_cpu_.service
	Holds a core, so that tasks start there without unplugging it.

offlet-key.service
	Loads the key for encrypted hyplets, before any offlet@ unit starts, from the
	credential _/etc/credstore.encrypted/offlet-key_; see *systemd-creds*(1). It is off
	until you enable it. It ends once the key is loaded, and so shows as inactive.

offlet-metrics.timer
	Runs offlet-metrics.service every 15s, which replaces _offlet.prom_ in Debian's
	directory for node_exporter's textfile collector. It is off until you enable it.
	*offletctl*(1) lists the series. node_textfile_mtime_seconds shows a file that has
	gone stale.

```
systemctl enable --now offlet-metrics.timer
cat /var/lib/prometheus/node-exporter/offlet.prom
```

For another directory, outside _/usr_, _/etc_ and the homes, give the first of these to
*systemctl edit offlet-metrics.service*. For another pace, give the second to the timer.

```
[Service]
Environment=TEXTFILE_DIRECTORY=/run/node-exporter

[Timer]
OnUnitInactiveSec=
OnActiveSec=0
OnUnitInactiveSec=1min
```

# THE JOURNAL

```
journalctl -u offlet@rover -p err -o verbose
journalctl OFFLET_REASON=runaway
```

A task has failed, MESSAGE_ID=fda8d3d753b44de69741788fa1cc3460
	One entry at priority err for each run that fails, also for a circuit. In a unit
	it takes the place of the closing report, which *offletctl stats* still has. The
	task's process writes it, in a unit or not. offletd does if that process was killed,
	or if the task is part of a program; if offletd is down, it does so at its start.
	It also does for a task in a partition, once in each boot, with OFFLET_HART.
	A program's entry has no symbol, file or line. A simulation has no entry, nor has a
	fault whose process is frozen and then killed.

	OFFLET_TASK is the task or circuit, and OFFLET_MEMBER the member to blame, if any.
	Each key of the report's fault is a field: OFFLET_REASON, OFFLET_DETAIL,
	OFFLET_SYMBOL, OFFLET_FILE, OFFLET_LINE, OFFLET_PC, OFFLET_ADDRESS and so on. These
	are of the member to blame, or else of the task: OFFLET_RUNTIME, OFFLET_CPU,
	OFFLET_CYCLES, OFFLET_MISSED, OFFLET_OVERRUNS, OFFLET_RUNAWAYS, OFFLET_FAULTS and
	OFFLET_MAX_LATENESS_NS. A field that is null in the report is left out.

A core is taken, MESSAGE_ID=d722fd8c953c4922a54a4b4d9be9feef
	From offletd, at priority info, with OFFLET_CPU.

A core is returned, MESSAGE_ID=2e097975630a46e88ae90a879abcf40d
	Likewise.

A core is stranded, MESSAGE_ID=e494a9b5c1cb431ca39afa45a1592edf
	Likewise, at priority err, and again from each new offletd.

Why a unit's start was refused is at priority err too, with no fields. The warnings
about saved values are at priority warning, and a hyplet's prints at info.

# D-BUS

The name is org.offlet.Offlet1, and _/org/offlet/Offlet1_ is an ObjectManager.
_/usr/share/dbus-1/interfaces/org.offlet.Offlet1.xml_ has the signatures. Anyone may
read properties, call Status, GetTask, Report and Describe, and hear StateChanged.
The rest is for root and the group offlet.

org.offlet.Offlet1.Manager
	Status returns what *offletctl status --json* prints, with or without --all.
	The property Partition mirrors its partition, with nulls left out, and announces
	a change of state or cause.
	StartTask, StopTask and RestartTask return systemd's job, or "/" if there is
	none. StopTask stops the task itself first, and then thaws and stops its unit.
	ResetTask, HoldCore and ReleaseCore are as in *offletctl*(1), and DropSaved is
	its unsave, with an empty list for all keys. Settle returns
	once every core that nothing needs is back in Linux. CreateTask,
	CreateNamedTask, CreateEmbeddedTask, PrepareThreadTask and AttachThreadTask
	are for offletctl and libofflet: what their descriptors carry is private.
	RegisterThreadTask serves the thread tasks of offletctl 0.1.0, whose outputs
	offletd can't guard.

org.offlet.Offlet1.Task, at _.../task/name_
	Properties mirror the JSON report, with nulls left out; Report returns the JSON
	itself. Cpu and Hart are -1 for a task that has none. Only State announces its
	changes. Set takes numbers or strings. Prints
	returns the last lines, and the signal Printed brings new ones. The bus queues
	signals for a listener that has stalled, so a client that may stall should poll
	PrintsFrom instead. That returns the task's state, its count of lines, and the
	lines that are still kept from a given number on. Watch returns
	the descriptor from which *offletctl watch* reads rows. ResetStats is
	*offletctl stats --reset*. AddPrints is how a task's process hands its prints on.
	OpenFeed makes the caller the one sender of the task's feed, for as long as it
	keeps the descriptor. The properties Feed, CallNs and Worst mirror the report's
	feed, call_ns and worst.

	SetAndSave is *offletctl set --save*, and SavedParams has what it has kept.
	offletd answers nothing else until the disk has taken the values.

	Trace is *offletctl trace*, for root and the group. Its answer, of at most 220KiB, is
	in a layout that only the same version of offletctl reads; other programs should
	run *offletctl trace --json*.

	Describe and Connect are for the calls of _<offlet/client.h>_, and what they
	carry is private. Describe gives a run's values and parameters, and to root and
	the group a pipe that closes when the run ends. Connect gives descriptors that
	set parameters and read rows with no further help from offletd. Both refuse a
	library of another version, and any run but the one asked for. For a task in a
	partition Connect gives none, and the library calls Set and Watch.

	A circuit has an object, and so has each member: _.../task/rover_3awheel_ is
	rover:wheel. GetTask takes either name. The circuit's Members lists the others'
	paths in the file's order, and is empty for any other task. Status has members
	only inside their circuit's "tasks". A circuit's counters are over all its
	members, and "task" in its Fault names the one that failed. Its Params and Set
	use keys such as loop.p, and a Set changes all of them or none. Its Watch gives
	the rows of *record*, and its prints are its members', each after its name.

org.offlet.Offlet1.Core, at _.../core/cpu_
	One for each core that Linux doesn't have. Its State is changing, held or
	stranded, with a Cause. Progress rises every millisecond while it lives. Load
	and AdmittedLoad are as in *offletctl*(1), with -1 for null. A core with a thread
	task has no object; its load is in Status, under "thread_cores".

Errors are org.freedesktop.DBus.Error.AccessDenied, and org.offlet.Offlet1.Error
followed by InvalidTask, InvalidArgument, NoSuchTask, NoSuchDevice, AlreadyRunning,
Busy, DoesNotFit, Unguarded, Unsupported or Failed.

# FILES

_/etc/offlet/keys/\*.pub_
	If there are any, only hyplets signed with one of these minisign keys run.

_/var/lib/offlet/saved/task.json_
	The saved values of a task or a whole circuit. Anyone may read it, and purging
	the package removes it. Later releases read this format, which is version 1.
	A type is long or double.

```
{"version": 1, "origin": "/etc/offlet/tasks/rover.yaml",
 "params": {"loop.p": {"type": "double", "value": 0.002}}}
```

_/run/offletd/irq-affinity.json_
	The affinities to put back. It exists only while there are some.

_/run/offletd/logged-task_
	The last run whose failure offletd has put in the journal.

_/proc/offlet/_
	tasks, cores, offlets and allocations: the module's own view. key has the id of the
	key for encrypted hyplets, or none, or unsupported if the kernel lacks the cipher.

_/proc/offlet/stop_
	Root or the group offlet can write a task's name here to stop it with no help
	from the daemon. A member's name stops its circuit. The write returns once the
	outputs are safe.

# MODULE PARAMETERS

heartbeat_ms
	How long Linux may take no interrupt before held cores fail their tasks and
	make the outputs safe. Default 1000; at least 100.

grace_us
	For emulators, which stall often: on top of its task's grace, a call gets 8
	times this on a held core and 200 times on an online one, up to 1s in all.
	Default 0.

# SEE ALSO

*offletctl*(1), *offlet-task*(5), *offlet-circuit*(5), *offlet-partition*(5)
