/* SPDX-License-Identifier: MIT */
/* An instruction that does nothing and that no compiler makes. Plugins count between two. */
#ifndef BENCH_MARKER_H
#define BENCH_MARKER_H

#ifdef __riscv
#define MARK "lui zero, 0xbe0"
#else
#define MARK "movz xzr, #0xbe0"
#endif

#define mark() __asm__ volatile(MARK)

#endif
