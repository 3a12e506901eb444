/* SPDX-License-Identifier: MIT */
/* Whether the module has a key for encrypted hyplets. @root is as in machine.h. */
#ifndef MACHINE_KEY_STATE_H
#define MACHINE_KEY_STATE_H

#include "common/util/util.h"
#include "uapi/abi.h"

#define KEY_ID_TEXT_SIZE (2 * HYPLET_KEY_ID_SIZE + 2)

enum key_state {
	KEY_NOT_LOADED, /* nor, perhaps, is the module */
	KEY_LOADED,
	KEY_UNSUPPORTED, /* the kernel lacks the cipher */
};

enum key_state key_state_read(const char *root, char id[KEY_ID_TEXT_SIZE]);

#endif
