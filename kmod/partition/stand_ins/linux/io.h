/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_LINUX_IO_H
#define STAND_INS_LINUX_IO_H

#include <linux/types.h>

#define readl_relaxed(at) (*(const volatile u32 *)(at))
#define writel_relaxed(value, at) (*(volatile u32 *)(at) = (value))

static __always_inline u32 readl(const u32 *at)
{
	u32 value = readl_relaxed(at);

	asm volatile("fence i, ir" : : : "memory");
	return value;
}

#endif
