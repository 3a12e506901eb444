/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a job does next, when that is not simply its next cycle: an extra call, or its end. */
#ifndef ENGINE_PLAN_H
#define ENGINE_PLAN_H

#include "engine.h"

/* After any call. @next_ns is what it passed to hyp_next(), or 0. This may end the job. */
void plan_unusual_step(struct engine *engine, struct job *job, u64 next_ns, u64 now);

/* Stop cleanly: at once, or when a pulse that is about to end has done so. */
void plan_stop(struct engine *engine, struct job *job, u64 now);

#endif
