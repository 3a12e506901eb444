/* SPDX-License-Identifier: GPL-2.0-only */
/* The engine's chores are all the time that the payload has for Linux. */
#ifndef PARTITION_OWN_CHORES_H
#define PARTITION_OWN_CHORES_H

#include "payload.h"

/* Each round does only a little, so that it fits between two deadlines. */
void own_chores_do(u64 now);

#endif
