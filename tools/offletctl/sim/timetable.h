/* SPDX-License-Identifier: MIT */
/* The changes of parameters that `simulate --set` asks for, in the order of their times. */
#ifndef SIM_TIMETABLE_H
#define SIM_TIMETABLE_H

#include "options.h"
#include "sim_file.h"

struct timetable {
	struct timetable_entry *entries; /* one for each time and part, the earliest first */
	size_t count;
	size_t applied;
	u64 next_ns; /* of the first that is not yet applied, or JOB_NEVER */
};

/* Check the --set options against the parameters of @task and @plant, whose wires are in place. */
int timetable_make(struct timetable *timetable, const struct options *options,
		   struct sim_file *task, struct sim_file *plant);
void timetable_free(struct timetable *timetable);

/* Make the changes that are due by @ns. Call it only between hyplets' calls. */
void timetable_apply(struct timetable *timetable, u64 ns);

/* Fails, and names it, if a change is due at @end_ns or later. */
int timetable_check_end(const struct timetable *timetable, u64 end_ns);

#endif
