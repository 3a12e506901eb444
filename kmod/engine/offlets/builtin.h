/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef ENGINE_OFFLETS_BUILTIN_H
#define ENGINE_OFFLETS_BUILTIN_H

#include "include/offlet.h"
#include "uapi/abi.h"

extern const struct offlet_ops offlet_timer, offlet_poller, offlet_ultrasonic, offlet_infrared;

/* End a sampler's cycle. Its first column is the status; a failed reading has no others. */
static inline unsigned int offlet_reading(struct offlet_io *io, enum hyplet_reading status, u64 ns)
{
	io->row[0] = io->args[0] = status;
	io->row[1] = io->args[1] = status == HYPLET_READING_OK ? (long)ns : 0;
	io->nulls = status == HYPLET_READING_OK ? 0 : ~1ULL;
	return OFFLET_ROW;
}

#endif
