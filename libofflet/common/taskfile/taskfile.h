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
	struct position at;
	bool is_output;
};

struct task_param {
	char name[HYPLET_WORD_SIZE];
	char value[64];
	struct position name_at, value_at;
};

/* What a file declares: a task, or a circuit's head. A circuit's members are such structs too. */
struct taskfile {
	struct source *source; /* the file's, which all its parts share */

	/* parts[0] is this task itself, and any others are its members. A member has no parts. */
	size_t part_count;
	struct taskfile *parts[HYPLET_MAX_PARTS];

	struct hyplet_config config; /* what the module or the engine is given */
	enum runtime runtime;
	bool trust_gpio_driver;
	bool has_own_budget, has_own_grace; /* whether the file gives these keys */

	/* Where these keys' values are, for a later check to point at */
	struct position cpu_at, type_at, hyplet_at, function_at, runtime_at;

	size_t line_count;
	struct task_line lines[2 * HYPLET_MAX_PINS + 1]; /* inputs, outputs, the interrupt's line */

	char hyplet_file[PATH_MAX]; /* as written; empty with no hyplet */
	char function[128];
	size_t param_count;
	struct task_param params[HYPLET_MAX_VARIABLES];
};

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
void taskfile_apply_hyplet(struct taskfile *part, uint64_t budget_ns, bool never_asks);

/* fingerprint.c: a number that changes with anything but the description and the parameters. */
uint32_t taskfile_fingerprint(const struct taskfile *task);

/* installed.c: what stands between "offlet@" and ".service" in the unit of the file @path */
void taskfile_instance(const char *path, char instance[TASK_INSTANCE_SIZE]);

/* A user's @word for a task is its name, its file's less the ending, or either with escapes. */
void taskfile_meant_name(const char *word, char name[HYPLET_NAME_SIZE]);

/* Both find the file of the installed task that @word means. The first says why there is none. */
int taskfile_find(const char *word, char path[PATH_MAX]);
bool taskfile_installed(const char *word, char path[PATH_MAX]);

/* What tells a task from a namesake: where its file really is, as this process sees it. */
void taskfile_origin(const struct source *source, char origin[HYPLET_TEXT_SIZE]);

#endif
