/* SPDX-License-Identifier: MIT */
/* The changes of parameters that `simulate --set` asks for, in the order of their times. */
#ifndef SIM_TIMETABLE_H
#define SIM_TIMETABLE_H

#include "engine/job.h"
#include "options.h"

struct timetable {
	struct timetable_entry *entries; /* one for each time */
	size_t count;
	size_t applied;
};

/* Check the --set options against a hyplet's @params. */
int timetable_make(struct timetable *timetable, const struct options *options,
		   const struct hyplet_variables *params);
void timetable_free(struct timetable *timetable);

/* Make the changes that are due by @ns. Call it only between the hyplet's calls. */
void timetable_apply(struct timetable *timetable, struct job *job, u64 ns);

/* Fails, and names it, if a change is due at @end_ns or later. */
int timetable_check_end(const struct timetable *timetable, u64 end_ns);

#endif
