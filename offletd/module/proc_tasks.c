// SPDX-License-Identifier: MIT
/* Parses HYPLET_TASKS_FILE, whose columns are the same in every version of the module. */
#include "proc_tasks.h"

#include "common/report/report.h"
#include "common/util/text.h"

/* A later module may add columns after these. */
enum column { NAME, CPU, STATE, CYCLES, RUNAWAYS, FAULTS, PC, ID, COLUMNS };

static bool split(char *line, char *words[COLUMNS])
{
	for (int i = 0; i < COLUMNS; i++) {
		words[i] = strsep(&line, " \n");
		if (!words[i])
			return false;
	}
	return true;
}

/* An unknown state counts as running, so that the task keeps its core and can be stopped. */
static enum hyplet_state state_named(const char *word)
{
	for (enum hyplet_state state = HYPLET_STARTING; state <= HYPLET_FAILED; state++)
		if (!strcmp(word, state_names[state]))
			return state;
	return HYPLET_RUNNING;
}

static void fill(struct hyplet_status *status, char *const words[COLUMNS])
{
	struct hyplet_config *config = &status->config;

	memset(status, 0, sizeof(*status));
	COPY_TEXT(config->name, words[NAME]);
	COPY_TEXT(
		config->description,
		"In a hyplet.ko of another version: only its cpu, state, cycles, runaways and faults are known");
	config->cpu = (int)strtol(words[CPU], NULL, 10);
	/* A task with no core runs on the online ones, and any of their triggers reports that. */
	if (config->cpu < 0)
		config->trigger = HYPLET_ON_LINUX_IRQ;
	status->id = strtoul(words[ID], NULL, 10);
	status->state = state_named(words[STATE]);
	status->counters.cycles = strtoull(words[CYCLES], NULL, 10);
	status->counters.runaways = strtoull(words[RUNAWAYS], NULL, 10);
	status->counters.faults = strtoull(words[FAULTS], NULL, 10);
	status->fault.pc = strtoull(words[PC], NULL, 16);
	if (status->state == HYPLET_FAILED)
		status->fault.reason = HYPLET_REASONS; /* which reports show as unknown */
}

/* The task on the last line read, or the circuit that it is a part of */
struct group {
	struct text head;
	__u32 parts;
};

/* A circuit's members are on the lines after its head's, and are named HEAD:MEMBER. */
static bool is_next_member(const struct group *group, const char *name)
{
	size_t length = strlen(group->head.s);

	return group->parts < HYPLET_MAX_PARTS && !strncmp(name, group->head.s, length) &&
	       name[length] == ':';
}

int proc_tasks_status(__u32 id, struct hyplet_status *status)
{
	auto_fclose FILE *file = fopen(HYPLET_TASKS_FILE, "re");
	auto_free char *line = NULL;
	struct group group = {};
	bool is_found = false;
	size_t size = 0;

	if (!file)
		return fail(-errno, "can't read " HYPLET_TASKS_FILE ": %m");
	/* Ids begin at 1, so the heading matches none. */
	while (getline(&line, &size, file) > 0) {
		char *words[COLUMNS];

		if (!split(line, words))
			continue;
		if (!is_next_member(&group, words[NAME])) {
			if (is_found)
				break;
			COPY_TEXT(group.head.s, words[NAME]);
			group.parts = 0;
		}
		if (strtoul(words[ID], NULL, 10) == id) {
			fill(status, words);
			status->config.circuit.part = group.parts;
			is_found = true;
		}
		group.parts++;
	}
	if (!is_found)
		return fail(-ESRCH,
			    "the task has just been forgotten; see `offletctl status --all`");
	if (group.parts > 1)
		status->config.circuit.parts = group.parts;
	return 0;
}
