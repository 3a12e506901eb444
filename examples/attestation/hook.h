/* SPDX-License-Identifier: MIT */
/* Reports the path of a program's instrumented code to the measurer. For one thread only. */
#ifndef ATTESTATION_HOOK_H
#define ATTESTATION_HOOK_H

/* Call it before any instrumented code. Returns 0, or a negative errno that hyp_error() explains.
 */
int path_begin(void);

/* Without this, or with instrumented code after it, the quote is spoilt. */
void path_end(void);

/* A seam for the tests: the call with this sequence number is never made. */
void path_lose_call(long sequence);

/* The compiler calls this at the start of each block. */
void __sanitizer_cov_trace_pc(void);

#endif
