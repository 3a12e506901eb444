/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Counter ticks to nanoseconds, as the module and a hyplet both reckon them. Nothing here divides.
 */
#ifndef UAPI_CLOCK_H
#define UAPI_CLOCK_H

#include "abi.h"
#include "include/freestanding.h"

static __always_inline u64 clock_span_ns(const struct hyplet_clock *clock, u64 ticks)
{
	return ticks * clock->whole + (u64)(((u128)ticks * clock->fraction) >> 64);
}

static __always_inline u64 clock_time_ns(const struct hyplet_clock *clock, u64 ticks)
{
	return clock->offset_ns + clock_span_ns(clock, ticks);
}

#endif
