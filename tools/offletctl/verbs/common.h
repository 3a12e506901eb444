/* SPDX-License-Identifier: MIT */
/* What several verbs do alike. */
#ifndef VERBS_COMMON_H
#define VERBS_COMMON_H

#include <signal.h>

#include "common/bus/bus.h"
#include "common/loader/loaded.h"
#include "common/taskfile/taskfile.h"
#include "options.h"
#include "output/terminal.h"

/* A task file and its hyplet, read and checked */
struct checked {
	struct taskfile *task;
	struct hypfile *file;
};

/* @word is a file's path or an installed task's name. Even on failure there may be a `task`. */
int checked_read(struct checked *checked, const char *word, bool to_run);
void checked_clear(struct checked *checked);
#define auto_checked cleanup(checked_clear)

/* The daemon's report on one task; and on its cores and tasks, with @all the stopped ones too. */
int fetch_report(sd_bus **bus, const char *task, json_t **ret);
int fetch_status(sd_bus **bus, bool all, json_t **ret);
bool report_is_live(const json_t *report);

/* From now on SIGINT, SIGTERM and SIGHUP set this and call @stop, and SIGPIPE is ignored. */
extern volatile sig_atomic_t interrupted;
void catch_interrupts(void (*stop)(void));

/*
 * The same, but a process that is still there @seconds after the signal dies of it. That ends a
 * wait on anything: a full pipe, a FIFO, a silent daemon. It is not for a task with real outputs.
 */
#define SECONDS_TO_FINISH 2
void catch_interrupts_for(unsigned int seconds, void (*stop)(void));

/* The end of `run` and `simulate`: show the report, and return the exit status. */
int conclude(const json_t *report, FILE *stream, const struct options *options);

int simulate_checked(const struct checked *checked, const struct options *options);

#endif
