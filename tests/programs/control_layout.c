// SPDX-License-Identifier: MIT
/*
 * Every release's daemon must be able to stop every other release's tasks, so the build fails if
 * anything in uapi/control.h moves. Add to this file, but never change a number in it.
 */
#include <assert.h>
#include <stddef.h>

#include "uapi/control.h"

#define FROZEN(value, number) static_assert((value) == (number), #value " may never change")

FROZEN(HYPLET_INFO, 0x8810b840);
FROZEN(HYPLET_CORE_GET, 0xc418b841);
FROZEN(HYPLET_CORE_CLAIM, 0xc418b842);
FROZEN(HYPLET_CORE_START, 0xc418b843);
FROZEN(HYPLET_CORE_STOP, 0xc418b844);
FROZEN(HYPLET_CORE_STRAND, 0xc418b845);
FROZEN(HYPLET_CORE_FORGET, 0xc418b846);
FROZEN(HYPLET_FORGET, 0x4004b849);
FROZEN(HYPLET_STOP, 0x4004b851);

FROZEN(offsetof(struct hyplet_info, abi), 0);
FROZEN(offsetof(struct hyplet_info, task_count), 4);
FROZEN(offsetof(struct hyplet_info, counter_hz), 8);
FROZEN(offsetof(struct hyplet_info, tasks), 16);
FROZEN(offsetof(struct hyplet_info, cores), 1040);

FROZEN(offsetof(struct hyplet_core, cpu), 0);
FROZEN(offsetof(struct hyplet_core, flags), 4);
FROZEN(offsetof(struct hyplet_core, state), 8);
FROZEN(offsetof(struct hyplet_core, progress), 16);
FROZEN(offsetof(struct hyplet_core, why), 24);

FROZEN(HYPLET_STARTING, 0);
FROZEN(HYPLET_RUNNING, 1);
FROZEN(HYPLET_STOPPED, 2);
FROZEN(HYPLET_FAILED, 3);

FROZEN(HYPLET_CORE_LINUX, 0);
FROZEN(HYPLET_CORE_CLAIMED, 1);
FROZEN(HYPLET_CORE_HELD, 2);
FROZEN(HYPLET_CORE_STRANDED, 3);

FROZEN(HYPLET_CORE_KEEP, 1);
FROZEN(HYPLET_CORE_WAS_ONLINE, 2);
FROZEN(HYPLET_CORE_RESERVED, 4);
