// SPDX-License-Identifier: MIT
/*
 * Each block is one call, made before the block runs. A batch would be cheaper, but an intruder
 * could rewrite what it still held.
 */
#include "hook.h"

#include <offlet/offlet.h>

#include "protocol.h"

/* The linker puts this at the program's first byte, wherever ASLR has loaded it. */
extern const char __ehdr_start[];

static struct hyp_client *measurer;
static long next_sequence;
static long lost_sequence = -1;

static void report(long block)
{
	long sequence = next_sequence++;
	long unused;

	if (!measurer || sequence == lost_sequence)
		return;
	/* The operation goes on if the call fails. The gap in the numbers spoils the quote. */
	hyp_client_call(measurer, REPORT_BLOCK, sequence, block, 0, 0, &unused);
}

void __sanitizer_cov_trace_pc(void)
{
	report((long)__builtin_return_address(0) - (long)__ehdr_start);
}

/* Whose server it is doesn't matter here: no answer is used, and an impostor has no key. */
int path_begin(void)
{
	return hyp_client_open(MEASURER_NAME, &measurer);
}

/* The connection stays open, so that the measurer hears of any block that runs later. */
void path_end(void)
{
	report(OUTSIDE);
}

void path_lose_call(long sequence)
{
	lost_sequence = sequence;
}
