/* SPDX-License-Identifier: MIT */
/*
 * How a task's own process empties each part's rings. It can't write those of an encrypted hyplet,
 * so it reads them as a watcher would, and then has the module make the room.
 */
#ifndef RUNNERS_OWNED_RINGS_H
#define RUNNERS_OWNED_RINGS_H

#include "output/log_sender.h"
#include "output/rows.h"
#include "runner.h"

bool owned_rings_have_prints(const struct runner *runner, size_t part);

/* As prints_drain_labelled() */
void owned_rings_show_prints(struct runner *runner, size_t part, const char *label,
			     struct log_sender *sender);

/* Those of part 0 */
int owned_rings_write_rows(struct runner *runner, struct rows *rows);

/* Only `watch` shows a member's rows. They would count as lost if nobody made room for them. */
void owned_rings_skip_members_rows(struct runner *runner);

#endif
