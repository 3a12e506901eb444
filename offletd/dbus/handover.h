/* SPDX-License-Identifier: MIT */
/*
 * A client may give up while its task is being made, and then the bus drops the descriptor. To the
 * module that would be a killed task, whose outputs stay claimed. So the daemon keeps a copy until
 * the task starts, and stops the task cleanly if the client leaves the bus first.
 */
#ifndef OFFLETD_HANDOVER_H
#define OFFLETD_HANDOVER_H

#include "common/bus/bus.h"

struct handover;

/* Fails if the sender of @call has left already, so that nothing is made for it. */
int handover_new(sd_bus_message *call, struct handover **ret);
void handover_free(struct handover *handover);
DEFINE_CLEANUP(struct handover *, handover_free)

/* Takes over @handover, and a copy of the new task's descriptor. */
void handover_begin(struct handover *handover, int fd);

/* Call this when a task's state changes. It ends the handovers of those that are past starting. */
void handovers_end_started(void);

#endif
