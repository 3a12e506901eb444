/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Between the engine's two halves: roster.c keeps the set of jobs, and engine.c serves it. */
#ifndef ENGINE_ROSTER_H
#define ENGINE_ROSTER_H

#include "engine.h"

void roster_move(struct engine *engine, struct job *job, enum job_phase phase);
void roster_warm(struct engine *engine, struct job *job);
void roster_end(struct engine *engine, struct job *job);

/* Returns false when it is time to quit. */
bool roster_chores(struct engine *engine, u64 now);

#endif
