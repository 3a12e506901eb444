/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The few kernel words that the engine is written in, for user space as well. */
#ifndef OFFLET_FREESTANDING_H
#define OFFLET_FREESTANDING_H

#ifdef __KERNEL__

#include <linux/compiler.h>
#include <linux/errno.h>
#include <linux/string.h>
#include <linux/types.h>
#include <asm/barrier.h>

#else

#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;
typedef unsigned __int128 u128;

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define noinline __attribute__((__noinline__))
#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE)

#endif

/*
 * For a pointer far into a large structure. The compiler would otherwise go back to that
 * structure's start for each field, and add the long offset again.
 */
#define keep_in_register(pointer) __asm__("" : "+r"(pointer))

/* Starts a group of fields with one writer, on a cache line that no other group shares. */
#define own_cache_line __attribute__((__aligned__(128)))

#endif
