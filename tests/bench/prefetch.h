/* SPDX-License-Identifier: MIT */
/* The instructions that only warm a cache or a TLB. QEMU tells of no access for them. */
#ifndef BENCH_PREFETCH_H
#define BENCH_PREFETCH_H

#include <stdbool.h>
#include <stdint.h>

/* PRFM in each of its forms, and PRFUM */
bool is_prefetch(uint32_t opcode);
/* AT S1E1R and AT S1E0R */
bool is_translation(uint32_t opcode);

/* For either kind, just before it runs. This reads the vCPU's registers. */
uint64_t warmed_address(uint32_t opcode, uint64_t pc);

#endif
