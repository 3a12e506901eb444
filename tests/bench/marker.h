/* SPDX-License-Identifier: MIT */
/* An instruction that does nothing and that no compiler makes. count.c counts from one to the next.
 */
#ifndef BENCH_MARKER_H
#define BENCH_MARKER_H

#ifdef __riscv
#define mark() __asm__ volatile("lui zero, 0xbe0")
#else
#define mark() __asm__ volatile("movz xzr, #0xbe0")
#endif

#endif
