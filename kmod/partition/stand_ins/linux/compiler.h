/* SPDX-License-Identifier: GPL-2.0-only */
/* Every file of the payload starts with this, as every file of Linux does with its own. */
#ifndef STAND_INS_LINUX_COMPILER_H
#define STAND_INS_LINUX_COMPILER_H

#define __always_inline inline __attribute__((__always_inline__))
#define noinline __attribute__((__noinline__))
#define __noreturn __attribute__((__noreturn__))
#define __section(name) __attribute__((__section__(name)))
#define __iomem
#define __force

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define static_assert(condition) _Static_assert(condition, #condition)

#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value) (*(volatile typeof(x) *)&(x) = (value))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, field) ((type *)((char *)(pointer) - offsetof(type, field)))

#define BIT(n) (1UL << (n))
#define GENMASK(high, low) (~0UL >> (63 - (high)) & ~0UL << (low))
#define DIV_ROUND_UP(top, bottom) (((top) + (bottom) - 1) / (bottom))

/* @unit is a power of two. */
#define round_down(x, unit) ((x) & ~(unsigned long long)((unit) - 1))
#define round_up(x, unit) round_down((x) + (unit) - 1, unit)

#define PAGE_SHIFT 12
#define PAGE_SIZE 4096UL

#endif
