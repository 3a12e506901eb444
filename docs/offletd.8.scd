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

At its start offletd replaces a loaded module that is not the installed one, if no
task or core is using it. *--release-all* stops every task, gives every core back,
unloads the module and exits.

# UNITS

offletd.service
	Started by the bus when it is first needed.

offlet@_name_.service
	Runs _/etc/offlet/tasks/name.yaml_ as the user offlet. It is ready after the
	first cycle, and fails when the task does. Add Restart= or OnFailure= with
	*systemctl edit*. For a thread task, add the group that owns _/dev/gpiochip\*_
	with SupplementaryGroups=.

offlet-core@_cpu_.service
	Holds a core, so that tasks start there without unplugging it.

# D-BUS

The name is org.offlet.Offlet1, and _/org/offlet/Offlet1_ is an ObjectManager.
_/usr/share/dbus-1/interfaces/org.offlet.Offlet1.xml_ has the signatures. Anyone may
read properties, call Status, GetTask and Report, and hear StateChanged. The rest is
for root and the group offlet.

org.offlet.Offlet1.Manager
	Status returns what *offletctl status --json* prints, with or without --all.
	StartTask,
	StopTask and RestartTask return systemd's job, or "/" if there is none.
	ResetTask, HoldCore and ReleaseCore are as in *offletctl*(1). Settle returns
	once every core that nothing needs is back in Linux. CreateTask,
	CreateEmbeddedTask and RegisterThreadTask are for offletctl and libofflet:
	what their descriptors carry is private.

org.offlet.Offlet1.Task, at _.../task/name_
	Properties mirror the JSON report, with nulls left out; Report returns the JSON
	itself. Only State announces its changes. Set takes numbers or strings. Prints
	returns the last lines, and the signal Printed brings new ones. Watch returns
	the descriptor from which *offletctl watch* reads rows. ResetStats is
	*offletctl stats --reset*. AddPrints is how a task's process hands its prints on.

org.offlet.Offlet1.Core, at _.../core/cpu_
	One for each core that Linux doesn't have. Its State is changing, held or
	stranded, with a Cause. Progress rises every millisecond while it lives.

Errors are org.freedesktop.DBus.Error.AccessDenied, and org.offlet.Offlet1.Error
followed by InvalidTask, InvalidArgument, NoSuchTask, NoSuchDevice, AlreadyRunning,
Busy, DoesNotFit, Unguarded, Unsupported or Failed.

# FILES

_/etc/offlet/keys/\*.pub_
	If there are any, only hyplets signed with one of these minisign keys run.

_/proc/offlet/_
	tasks, cores, offlets and allocations: the module's own view.

# MODULE PARAMETERS

heartbeat_ms
	How long Linux may take no interrupt before held cores fail their tasks and
	make the outputs safe. Default 1000.

grace_us
	For emulators, which can stall in mid-call: a call may overrun its budget by
	8 times this on a held core and 200 times on an online one, up to 1s in all.
	Default 0.

# SEE ALSO

*offletctl*(1), *offlet-task*(5)
