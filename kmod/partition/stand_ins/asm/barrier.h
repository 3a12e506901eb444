/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_ASM_BARRIER_H
#define STAND_INS_ASM_BARRIER_H

#define mb() asm volatile("fence iorw, iorw" : : : "memory")
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_wmb() asm volatile("fence w, w" : : : "memory")
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

#endif
