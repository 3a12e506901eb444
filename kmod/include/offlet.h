/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Offlets: the kernel-mode I/O step of a task. kmod/example/ shows one.
 *
 * Every operation but setup() runs on a core that Linux believes to be off, with interrupts masked.
 * There it must not sleep, allocate, print, take a lock, use RCU or be traced, and must return
 * within cost_ns. One that faults fails its task. One that never returns strands the core.
 */
#ifndef OFFLET_H
#define OFFLET_H

#include "freestanding.h"

#define OFFLET_MAX_PINS 32
#define OFFLET_MAX_COLUMNS 32
#define OFFLET_ANY_CPU (-1)

/* What begin() and poll() return: zero or more of these */
#define OFFLET_WAIT 1U /* not done: call poll() in the slack */
#define OFFLET_ROW 2U /* done, and row[] holds a row, which is used if the task has no hyplet */

struct offlet_pin {
	int (*get)(void *chip, unsigned int offset);
	void *chip;
	unsigned int offset;
	unsigned int active_low;
	void (*set)(void *chip, unsigned int offset, int level);
};

/**
 * struct offlet_io - One task's view of its offlet.
 * @args: The hyplet's arguments after the time.
 * @edge: If not NULL, the output that moves first at the deadline; see offlet_at_deadline().
 * @edge_level: Its electrical level.
 * @cycle: How many cycles have been served.
 * @same_result: With @any_result 0, finish() is spared a result that equals this.
 * @any_result: Not 0 at first.
 * @state: The offlet's own; zero at first.
 * @input_count: How many of @inputs are wired.
 * @output_count: How many of @outputs are wired.
 * @wants_rows: The task has no hyplet, or is in a circuit, so @row is worth filling.
 * @inputs: In the order of their names in the task file.
 * @outputs: Likewise.
 * @settings: The task file's `settings`.
 * @nulls: A bit for each column of @row that has no value.
 * @row: A value for each column.
 */
struct offlet_io {
	long args[4];
	const struct offlet_pin *edge;
	int edge_level;
	u64 cycle;
	long same_result;
	long any_result;
	u64 state[8];
	unsigned int input_count;
	unsigned int output_count;
	bool wants_rows;
	struct offlet_pin inputs[OFFLET_MAX_PINS];
	struct offlet_pin outputs[OFFLET_MAX_PINS];
	s64 settings[8];
	u64 nulls;
	s64 row[OFFLET_MAX_COLUMNS];
};

struct offlet_column {
	const char *name;
	unsigned int type; /* 0 for an integer */
};

/**
 * struct offlet_ops - A type of offlet. Any operation may be NULL.
 * @name: What a task file gives as its `type`.
 * @owner: THIS_MODULE.
 * @cost_ns: The longest that a cycle's operations take, apart from the pins.
 * @columns: The columns of its rows, ending in an empty one. NULL: one for each input.
 * @repeats: begin() and finish() may also run for the extra calls that hyp_next() asks for.
 * @setup: Check the wiring, in Linux, before the task starts. Returns 0 or a negative errno.
 * @prepare: Do what can be done before the deadline.
 * @begin: The deadline has come.
 * @poll: Look again, after OFFLET_WAIT.
 * @finish: Act on the hyplet's result.
 * @abandon: The hyplet failed. If this is set, only that call fails and the task runs on.
 *
 * The time that begin() and poll() are given is from before they touch a pin, and a pin can be
 * slow. Count a pulse that has a least width from the next poll().
 */
struct offlet_ops {
	const char *name;
	struct module *owner;
	unsigned int cost_ns;
	const struct offlet_column *columns;
	bool repeats;
	int (*setup)(struct offlet_io *io);
	void (*prepare)(struct offlet_io *io);
	unsigned int (*begin)(struct offlet_io *io, u64 now_ns);
	unsigned int (*poll)(struct offlet_io *io, u64 now_ns);
	void (*finish)(struct offlet_io *io, long result);
	void (*abandon)(struct offlet_io *io, int error);
};

/* Whether an input is active. */
static __always_inline bool offlet_get(const struct offlet_pin *pin)
{
	return (pin->get(pin->chip, pin->offset) > 0) ^ pin->active_low;
}

static __always_inline void offlet_set(const struct offlet_pin *pin, bool active)
{
	pin->set(pin->chip, pin->offset, (int)(active ^ pin->active_low));
}

/* From prepare(): set an output at the deadline itself, before anything else is done. */
static __always_inline void offlet_at_deadline(struct offlet_io *io, const struct offlet_pin *pin,
					       bool active)
{
	io->edge = pin;
	io->edge_level = (int)(active ^ pin->active_low);
}

#ifdef __KERNEL__
/**
 * offlet_register() - Offer a type of offlet to task files.
 * @ops: Must stay valid until offlet_unregister().
 * @cpu: The one core that may run it, held already or not; or OFFLET_ANY_CPU.
 *
 * Context: May sleep.
 * Return: 0, -EEXIST if the name is taken, -EINVAL or -ENOMEM.
 */
int offlet_register(const struct offlet_ops *ops, int cpu);

/**
 * offlet_unregister() - Withdraw a type, and fail any task that still uses it.
 * @ops: As given to offlet_register().
 * @cpu: Likewise.
 *
 * Context: May sleep. A running task holds a reference on the owner.
 */
void offlet_unregister(const struct offlet_ops *ops, int cpu);
#endif

#endif
