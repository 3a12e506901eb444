/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_LINUX_MINMAX_H
#define STAND_INS_LINUX_MINMAX_H

#include <linux/types.h>

static inline u64 min(u64 one, u64 other)
{
	return one < other ? one : other;
}

#endif
