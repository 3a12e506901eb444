// SPDX-License-Identifier: MIT
/* The words for each way that a task or one of its readings can fail, or a cycle be late. */
#include "report.h"

static const struct {
	const char *name, *detail;
} reasons[HYPLET_REASONS] = {
	/* No fault has this reason, so its row serves for those that are out of range. */
	[HYPLET_OK] = { "unknown", "it failed in a way that this version doesn't know" },
	[HYPLET_RUNAWAY] = { "runaway", "the hyplet outlasted its budget and its grace" },
	[HYPLET_BAD_ACCESS] = { "memory", "the hyplet touched memory that it wasn't given" },
	[HYPLET_BAD_JUMP] = { "memory", "the hyplet jumped outside its text" },
	[HYPLET_STACK_OVERFLOW] = { "memory",
				    "the hyplet overflowed its stack; make large arrays static, and bound any recursion" },
	[HYPLET_BAD_INSTRUCTION] = { "instruction",
				     "the hyplet ran a privileged or undefined instruction" },
	[HYPLET_FLOATING_POINT] = { "instruction",
				    "the hyplet used floating point on an online core, or its arithmetic trapped" },
	[HYPLET_BREAKPOINT] = { "instruction",
				"the hyplet hit a trap that its compiler planted, such as a stack or bounds check" },
	[HYPLET_SYSCALL] = { "syscall", "the hyplet made a system call" },
	[HYPLET_OFFLET_FAULT] = { "offlet",
				  "the offlet or its GPIO driver faulted, or hit a kprobe" },
	[HYPLET_UNMAPPED] = { "unmapped",
			      "the process unmapped or replaced memory that it shared with the hyplet" },
	[HYPLET_NEXT_UNSUPPORTED] = { "unsupported",
				      "the hyplet called hyp_next(), which needs a timer or a poller, on a held core or a thread; give the task one of those, and a 'rate' in place of any 'interrupt'" },
	[HYPLET_EDGES_UNSUPPORTED] = { "unsupported",
				       "the hyplet called hyp_output_at(), which needs a poller, on a held core or a thread; give the task that offlet, and a 'rate' in place of any 'interrupt'" },
	[HYPLET_GAVE_UP] = { "gave_up",
			     "the hyplet called hyp_fail(); its last print should say why" },
	[HYPLET_ASSERTION] = { "assert", "an assert() of the hyplet's failed" },
	[HYPLET_SANITIZER] = { "sanitizer",
			       "a sanitizer found an error in the hyplet; its report is on stderr" },
	[HYPLET_TOO_LATE] = { "late", "a cycle began later than --fail-over allows" },
	[HYPLET_PROCESS_GONE] = { "killed", "the task's process died without stopping it" },
	[HYPLET_DEVICE_GONE] = { "device",
				 "its GPIO chip failed or went away, or its bus's controller or its offlet's module did" },
	[HYPLET_CORE_LOST] = { "core", "its core stopped reporting, or was taken from its thread" },
	[HYPLET_LINUX_GONE] = { "linux", "Linux hung or shut down" },
	[HYPLET_CIRCUIT_FAILED] = { "circuit", "another part of its circuit failed" },
	[HYPLET_BUS_ERROR] = { "bus",
			       "a device refused an access from its core (an SError); check that its GPIO chip or device is powered and clocked" },
	[HYPLET_UNDERRUN] = { "underrun",
			      "the feed ran dry before its sender had finished; see whether the sender died, met a bad row or is too slow, or give 'feed' the key 'underrun: count'" },
};

const char *reason_name(uint64_t reason)
{
	return reasons[reason < HYPLET_REASONS ? reason : HYPLET_OK].name;
}

const char *reason_detail(uint64_t reason)
{
	return reasons[reason < HYPLET_REASONS ? reason : HYPLET_OK].detail;
}

static const char *const readings[HYPLET_READINGS] = {
	[HYPLET_READING_OK] = "ok",
	[HYPLET_READING_NO_ECHO] = "no_echo",
	[HYPLET_READING_OUT_OF_RANGE] = "out_of_range",
	[HYPLET_READING_STUCK_HIGH] = "stuck_high",
	[HYPLET_READING_TIMEOUT] = "timeout",
	[HYPLET_READING_NO_ACK] = "no_ack",
	[HYPLET_READING_BUS_STUCK] = "bus_stuck",
	[HYPLET_READING_NO_ANSWER] = "no_answer",
	[HYPLET_READING_CHECKSUM] = "checksum",
	[HYPLET_READING_HELD] = "held",
	[HYPLET_READING_MISSED_EDGE] = "missed_edge",
};

const char *reading_name(uint64_t reading)
{
	return reading < HYPLET_READINGS ? readings[reading] : NULL;
}

static const char *const cause_names[HYPLET_CAUSES] = {
	[HYPLET_CAUSE_CALL] = "call",		[HYPLET_CAUSE_STEP] = "step",
	[HYPLET_CAUSE_OVERRUN] = "overrun",	[HYPLET_CAUSE_CHORES] = "chores",
	[HYPLET_CAUSE_OVERSLEEP] = "oversleep", [HYPLET_CAUSE_STALL] = "stall",
	[HYPLET_CAUSE_LINUX] = "linux",
};

const char *cause_name(uint64_t cause)
{
	return cause < HYPLET_CAUSES ? cause_names[cause] : NULL;
}

enum hyplet_cause cause_named(const char *name)
{
	for (int cause = 0; cause < HYPLET_CAUSES; cause++)
		if (cause_names[cause] && !strcmp(cause_names[cause], name))
			return cause;
	return HYPLET_CAUSE_NONE;
}
