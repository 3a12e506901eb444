/* SPDX-License-Identifier: MIT */
/*
 * Rows, sets and clients know a task's variables by their places, so those last for a whole run.
 * This puts a rebuilt hyplet's variables in the places that have their names.
 */
#ifndef RELOAD_LINE_UP_H
#define RELOAD_LINE_UP_H

#include "common/report/report.h"
#include "task/checked.h"

struct line_up {
	const struct taskfile *task; /* the part, as its file is now */
	const struct hypfile *file;
	const struct hyplet_status *running;
	const json_t *earlier_notes, *fresh_notes; /* see param_notes.h */
	json_t *warnings; /* an array to add to */
};

/* Words for the variables that are gone: so many, at `leftovers` of struct loaded */
#define LEFTOVER_WORDS (2UL * HYPLET_MAX_VARIABLES)

/* Fills in @replacement from the newly loaded @hyplet, but for what session_swap() adds. */
int line_up(const struct line_up *given, const struct loaded *hyplet,
	    struct hyplet_replacement *replacement);

#endif
