// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds a built-in offlet by its name. None of this runs on a held core. */
#include "builtin.h"

#define OFFLET(name) &offlet_##name,

static const struct offlet_descriptor *const builtin_offlets[BUILTIN_OFFLETS] = {
#include "list.h"
};

const struct offlet_descriptor *offlet_descriptor_find(const char *name)
{
	for (size_t i = 0; i < BUILTIN_OFFLETS; i++)
		if (!strcmp(builtin_offlets[i]->ops.name, name))
			return builtin_offlets[i];
	return NULL;
}
