/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef ENGINE_JOB_STATS_REPORT_H
#define ENGINE_JOB_STATS_REPORT_H

#include "job_stats.h"

/* Fill in the lateness, calls and worst cycles of @status. An engine may be writing to @stats. */
void job_stats_report(const struct job_stats *stats, const struct hyplet_clock *clock,
		      struct hyplet_status *status);

#endif
