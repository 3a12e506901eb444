/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How a built-in offlet describes its lines and settings. The task-file reader takes the offlet's
 * keys from this, the module checks a task against it, and the JSON Schema is made from it.
 *
 * It is private to the project. An offlet in another module has only a struct offlet_ops.
 */
#ifndef ENGINE_OFFLETS_DESCRIPTOR_H
#define ENGINE_OFFLETS_DESCRIPTOR_H

#include "include/offlet.h"
#include "uapi/abi.h"

#define OFFLET_MAX_LINE_KEYS 8

enum offlet_direction { OFFLET_INPUT, OFFLET_OUTPUT };

/**
 * struct offlet_line - A key of the task file that wires the offlet to a line, or to several.
 * @name: The key.
 * @help: One line, for an editor to show.
 * @direction: Whether the line is in io->inputs or in io->outputs.
 * @index: Its place there. Each direction counts from 0, and required lines come first. The arrays
 *	have no gaps, so a file that wires a line must also wire all those before it.
 * @required: Every task must wire it. With @reads, the output's line will do.
 * @is_map: The key takes any number of lines, which the user names. They follow one another from
 *	@index in the order of their names, so such a key comes last.
 * @is_active_low: The line is so unless the file says otherwise.
 * @fixed_safe: For an output whose safe level the offlet decides: why, for the message that
 *	refuses the key `safe`.
 * @reads: For an input that reads a two-way wire: the key of the output that pulls that wire low.
 *	If the file leaves the input out, the output is open-drain and the input is the same line.
 *	Otherwise they are two pins. Either way the output lets go when active, and rests so.
 * @may_be_blind: With @reads: the output may be push-pull with no such input.
 */
struct offlet_line {
	const char *name;
	const char *help;
	enum offlet_direction direction;
	unsigned int index;
	bool required;
	bool is_map;
	bool is_active_low;
	const char *fixed_safe;
	const char *reads;
	bool may_be_blind;
};

/* How a task file writes a setting, and what the offlet then finds in io->settings */
enum offlet_unit {
	OFFLET_INTEGER, /* 12 or 0x1c */
	OFFLET_BOOLEAN, /* true or false, as 1 or 0; it needs no range */
	OFFLET_NANOSECONDS, /* 10us */
	OFFLET_MICROMETRES, /* 2cm */
	OFFLET_MILLICELSIUS, /* 20C */
	OFFLET_BYTES, /* 4KiB */
	OFFLET_CHOICE, /* one of `choices`, as its index; `most` is that of the last */
};

enum offlet_setting_role {
	OFFLET_SETTING_KEY, /* the file gives it, and the offlet gets it */
	OFFLET_SETTING_DERIVED, /* it is no key: complete() works it out for the offlet */
	OFFLET_SETTING_CHECK_ONLY, /* the file gives it for complete(), and the offlet gets 0 */
};

/* For `most`: any value that fits. */
#define OFFLET_NO_LIMIT 0x7fffffffffffffffLL

/* For `default_value`: the default depends on other keys, so complete() must replace this. */
#define OFFLET_UNSET (-OFFLET_NO_LIMIT - 1)

/**
 * struct offlet_setting - One element of io->settings.
 * @name: Its key in the task file.
 * @help: One line, for an editor to show.
 * @unit: How the file writes it.
 * @choices: For OFFLET_CHOICE: the words, and then NULL.
 * @least: The lowest value that a file may give.
 * @most: The highest.
 * @default_value: Its value if the file gives none. 0 is allowed even if it is out of the range,
 *	so that the offlet can tell that nothing was given.
 * @role: Almost always left out, for an ordinary key.
 * @out_of_range: If set, this replaces the usual message. Its one %s is the value as written.
 */
struct offlet_setting {
	const char *name;
	const char *help;
	enum offlet_unit unit;
	const char *const *choices;
	s64 least;
	s64 most;
	s64 default_value;
	enum offlet_setting_role role;
	const char *out_of_range;
};

/**
 * struct offlet_draft - A task whose file has just been read, for complete() to check and amend.
 * @settings: As io->settings will be.
 * @inputs: In the order of io->inputs. Those past the last that the file wires are all zeros.
 * @outputs: Likewise.
 * @has_line_key: The file has at least one of the keys in the descriptor's `lines`.
 * @free_running: The task has "rate: max".
 * @period_ns: The task's period, or 0 if it has none.
 * @refuse: Report an error in the file, at the value of @key. That is one of the offlet's keys, or
 *	a path below one such as "echo.debounce"; or "period", for whichever key gave the task its
 *	rate. @message is "cause; remedy". It may have one %s, which shows the duration @ns.
 */
struct offlet_draft {
	s64 *settings;
	struct hyplet_pin *inputs;
	struct hyplet_pin *outputs;
	bool has_line_key;
	bool free_running;
	u64 period_ns;
	void (*refuse)(struct offlet_draft *draft, const char *key, const char *message, u64 ns);
};

/**
 * struct offlet_descriptor - A built-in offlet.
 * @ops: Its name and operations. They may rely on the counts and ranges that are given here.
 * @help: One line, for an editor to show.
 * @protocol: For a bus. It then has the keys of struct hyplet_bus, and engine/bus runs it.
 * @lines: Its lines, in the order that messages list them.
 * @settings: Its settings, each at its index in io->settings. A running task's fingerprint holds
 *	those indexes across an upgrade, so a released setting never moves.
 * @complete: Optional. Apply the rules and defaults that involve several keys. Only the task-file
 *	reader calls it, so check in ops.setup() whatever the kernel must not take on trust.
 * @quiet_until_ns: Optional, and only the simulator calls it. ops.poll() has just returned
 *	OFFLET_WAIT at the given time. Return the earliest time at which it may do anything more if
 *	no input changes. Without this, the simulator polls every microsecond, which is slow.
 */
struct offlet_descriptor {
	struct offlet_ops ops;
	const char *help;
	enum hyplet_protocol protocol;
	struct offlet_line lines[OFFLET_MAX_LINE_KEYS];
	struct offlet_setting settings[HYPLET_MAX_SETTINGS];
	void (*complete)(struct offlet_draft *draft);
	u64 (*quiet_until_ns)(const struct offlet_io *io, u64 now_ns);
};

/* The number of entries in @offlet's `lines` */
static inline unsigned int offlet_line_keys(const struct offlet_descriptor *offlet)
{
	unsigned int count = 0;

	while (count < OFFLET_MAX_LINE_KEYS && offlet->lines[count].name)
		count++;
	return count;
}

/* Whether the offlet may find @value in this element of io->settings */
static inline bool offlet_setting_allows(const struct offlet_setting *setting, s64 value)
{
	if (setting->unit == OFFLET_BOOLEAN)
		return value == 0 || value == 1;
	if (!value && !setting->default_value)
		return true;
	return value >= setting->least && value <= setting->most;
}

#endif
