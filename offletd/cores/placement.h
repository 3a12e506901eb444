/* SPDX-License-Identifier: MIT */
/* Choosing and checking a core, before anything is taken from Linux. */
#ifndef OFFLETD_PLACEMENT_H
#define OFFLETD_PLACEMENT_H

/* Returns a core that a new task can have to itself, or a negative errno. */
int core_choose(void);

/* Returns 0 if @cpu is held or could be. */
int core_check(unsigned int cpu);

#endif
