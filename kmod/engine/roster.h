/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Between the engine's two halves: roster.c keeps the set of jobs, and engine.c serves it. */
#ifndef ENGINE_ROSTER_H
#define ENGINE_ROSTER_H

#include "engine.h"

/* Put a job in another phase, and keep the engine's count of jobs in the slack. */
void roster_move(struct engine *engine, struct job *job, enum job_phase phase);

/* Take one step of warming a job, and start it if that was the last. */
void roster_warm(struct engine *engine, struct job *job);

/* Make a job's outputs safe, and let go of it. Its owner may free it from then on. */
void roster_end(struct engine *engine, struct job *job);

/* End a job because another part of its circuit has failed. */
void roster_follow_circuit(struct engine *engine, struct job *job, u64 now);

/* Act on what Linux and the job's circuit have asked of it. This may end it. */
void roster_read_mail(struct engine *engine, struct job *job, u64 now);

/* Take in a new job, ask the port whether all is well, and read mail. Returns false to quit. */
bool roster_chores(struct engine *engine, u64 now);

#endif
