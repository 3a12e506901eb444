// SPDX-License-Identifier: MIT
#include "key_state.h"

enum key_state key_state_read(const char *root, char id[KEY_ID_TEXT_SIZE])
{
	read_line(id, KEY_ID_TEXT_SIZE, "%s" HYPLET_KEY_FILE, root);
	if (!strcmp(id, HYPLET_KEY_UNSUPPORTED))
		return KEY_UNSUPPORTED;
	if (!*id || !strcmp(id, HYPLET_KEY_NONE))
		return KEY_NOT_LOADED;
	return KEY_LOADED;
}
