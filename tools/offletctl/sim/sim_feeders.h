/* SPDX-License-Identifier: MIT */
/* The files that a simulation feeds. Its clock stands still while it waits for a pipe. */
#ifndef SIM_SIM_FEEDERS_H
#define SIM_SIM_FEEDERS_H

#include "feed/own_feeds.h"
#include "sim_file.h"

/* Call it after sim_file_open(). It waits for the first row of each pipe. */
int sim_feeders_connect(struct own_feeds *feeds, struct sim_file *file);

/* Whether every file that doesn't repeat has run out, as own_feeds_has_run_out() says */
bool sim_feeders_have_run_out(struct own_feeds *feeds, const struct sim_file *file);

#endif
