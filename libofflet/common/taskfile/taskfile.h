/* SPDX-License-Identifier: MIT */
/* The task-file reader that offletd and offletctl share. offlet-task(5) describes the format. */
#ifndef TASKFILE_TASKFILE_H
#define TASKFILE_TASKFILE_H

#include <limits.h>

#include "source.h"
#include "uapi/abi.h"
#include "common/task/runtime.h"
#include "common/task/task_defaults.h"
#include "common/task/task_name.h"

#define TASKFILE_DIRECTORY "/etc/offlet/tasks"
#define TASKFILE_AUTO_CPU (-1)

/*
 * One of the task's lines, and where the file names it. Until the line is looked up on a machine,
 * the pin's `chip` holds that name as it was written.
 */
struct task_line {
	struct hyplet_pin *pin;
	char name[HYPLET_NAME_SIZE]; /* as written */
	struct position at;
	bool is_output;
	bool is_read_back; /* an input that the file doesn't name, on a two-way output's line */
	const char *input_key; /* for an offlet's two-way wire: the key of a pin that reads it */
};

struct task_param {
	char name[HYPLET_WORD_SIZE];
	char value[64];
	struct position name_at, value_at;
	bool is_wire; /* then `value` is no number, and one of the task's links feeds it */
};

enum task_comparison {
	TASK_NOT_EQUAL,
	TASK_EQUAL,
	TASK_LESS_OR_EQUAL,
	TASK_GREATER_OR_EQUAL,
	TASK_LESS,
	TASK_GREATER,
};

/* Why a link carries what its source's previous cycle left */
enum task_delay { NOT_DELAYED, DELAYED_BY_LOOP, DELAYED_BY_TRANSFER };

/*
 * A wire, a field's source, a condition or a recorded value, as far as the text tells. Only the
 * hyplets' files can tell whether the source has such a value, and of what type.
 */
struct task_link {
	enum hyplet_link_kind kind;
	unsigned int source; /* which part */
	char value[HYPLET_WORD_SIZE];
	struct position at;
	enum task_delay delay;

	size_t param; /* its index in the task's `params`, or in its bus's fields */
	enum task_comparison comparison; /* for a condition; a value that stands alone is != 0 */
	char number[64];
};

/* What a file declares: a task, or a circuit's head. A circuit's members are such structs too. */
struct taskfile {
	struct source *source; /* the file's, which all its parts share */

	/* parts[0] is this task itself, and any others are its members. A member has no parts. */
	size_t part_count;
	struct taskfile *parts[HYPLET_MAX_PARTS];

	struct hyplet_config config; /* what the module or the engine is given */
	enum runtime runtime;
	bool trust_gpio_driver, trace;
	bool has_own_budget, has_own_grace, has_own_runtime; /* whether the file gives these keys */

	/* Where these keys' values are, for a later check to point at */
	struct position cpu_at, type_at, hyplet_at, function_at, runtime_at, period_at, budget_at;
	struct position bus_at; /* of the offlet's `bus` */
	struct position interrupt_at;
	struct position device_at; /* of the interrupt's `device` */
	struct position name_at; /* of a member's name, or a head's `record` */

	size_t line_count;
	struct task_line lines[2 * HYPLET_MAX_PINS + 1]; /* inputs, outputs, the interrupt's line */

	char hyplet_file[PATH_MAX]; /* as written; empty with no hyplet */
	char function[128];
	size_t param_count;
	struct task_param params[HYPLET_MAX_VARIABLES];

	char feed_file[PATH_MAX]; /* as written; empty if `feed` names none */
	struct position feed_at, feed_file_at;

	/* What this part reads. A head's are the columns of `record`, in their order. */
	size_t link_count;
	struct task_link links[HYPLET_MAX_VARIABLES + HYPLET_BUS_FIELDS + HYPLET_MAX_CONDITIONS];
};

/* The parameter or the field that a link of @reader feeds; NULL for a condition or a column */
static inline const char *task_link_target(const struct taskfile *reader,
					   const struct task_link *link)
{
	if (link->kind == HYPLET_LINK_FIELD)
		return reader->config.bus.fields[link->param].name;
	return link->kind == HYPLET_LINK_WIRE ? reader->params[link->param].name : NULL;
}

/* A member's name within its circuit, such as "wheel"; any other task's whole name */
static inline const char *taskfile_short_name(const struct taskfile *task)
{
	const char *colon = strchr(task->config.name, ':');

	return colon ? colon + 1 : task->config.name;
}

/*
 * Both return 0 once there is a task to look at, even one with errors, so that a caller can add
 * its own. Ask source_verdict() before using it. The task is named after @path.
 */
int taskfile_read(const char *path, struct taskfile **ret);
int taskfile_parse(const char *path, const char *bytes, size_t size, struct taskfile **ret);
void taskfile_free(struct taskfile *task);
DEFINE_CLEANUP(struct taskfile *, taskfile_free)

/*
 * rules.c: adds to @part's config what only its hyplet's file can tell. @budget_ns is the declared
 * budget, or 0. It counts only if the task file gives none, and is cut to what the task allows, so
 * any number is safe, and the config's resulting budget gives the same result again. The
 * fingerprint doesn't change. A part with no hyplet is left alone.
 */
void taskfile_apply_hyplet(struct taskfile *part, uint64_t budget_ns, uint32_t flags);

/*
 * shared_lines.c: adds an error for each line that two of @head's members can't share, and gives
 * all readers of a line the bias that one of them asks for. Reading a file does this by the lines'
 * names. Do it again once the pins are resolved, since one line may go by two names.
 */
void taskfile_share_lines(struct taskfile *head);

/*
 * Likewise within one task: adds an error if @line is also one of @task's earlier lines, unless
 * that is an input which reads back this open-drain output.
 */
void taskfile_check_own_line(struct taskfile *task, const struct task_line *line);

/*
 * fingerprint.c: a number that changes with anything but descriptions and parameters' numbers. That
 * of part 0 covers the whole file.
 */
uint32_t taskfile_fingerprint(const struct taskfile *head, size_t part);

/* installed.c: what stands between "offlet@" and ".service" in the unit of the file @path */
void taskfile_instance(const char *path, char instance[TASK_INSTANCE_SIZE]);

/* A user's @word for a task is its name, its file's less the ending, or either with escapes. */
void taskfile_meant_name(const char *word, char name[HYPLET_NAME_SIZE]);

/* What a word of the form CIRCUIT:MEMBER means */
struct meant_member {
	char circuit_word[NAME_MAX + 1]; /* what was typed before the colon */
	char circuit[HYPLET_NAME_SIZE];
	char name[HYPLET_NAME_SIZE]; /* such as rover:wheel */
	const char *short_name; /* such as wheel; it points into the word */
};

/*
 * Returns whether @word has that form. It may still mean a lone task, since the file "a:b.yaml"
 * makes the task a_b, and taskfile_meant_name() gives that name.
 */
bool taskfile_meant_member(const char *word, struct meant_member *meant);

/* Both find the file of the installed task that @word means. The first says why there is none. */
int taskfile_find(const char *word, char path[PATH_MAX]);
bool taskfile_installed(const char *word, char path[PATH_MAX]);

/* What tells a task from a namesake: where its file really is, as this process sees it. */
void taskfile_origin(const struct source *source, char origin[HYPLET_TEXT_SIZE]);

#endif
