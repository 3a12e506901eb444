// SPDX-License-Identifier: MIT
#include "descriptors.h"

#define OFFLET(name) &offlet_##name,

const struct offlet_descriptor *const described_offlets[BUILTIN_OFFLETS] = {
#include "engine/offlets/list.h"
};
