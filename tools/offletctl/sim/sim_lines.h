/* SPDX-License-Identifier: MIT */
/*
 * A simulation's lines. Pins that name the same line are joined, by electrical level. An input gets
 * its level from an output of the task or the plant, from the capture, or else from its bias. A
 * two-way line may be joined to all three, and needs none of them.
 */
#ifndef SIM_SIM_LINES_H
#define SIM_SIM_LINES_H

#include "replay.h"
#include "sim_file.h"

/*
 * Fill in the driver of every pin. @plant may have no parts, and @replay no file. A line that can't
 * be connected is an error at its place in its file.
 */
int sim_lines_connect(struct sim_file *task, struct sim_file *plant, struct replay *replay);

/* Whether @task has an input that is on no two-way line of its own */
bool sim_lines_need_a_driver(const struct taskfile *task);

#endif
