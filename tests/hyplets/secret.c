// SPDX-License-Identifier: MIT
/*
 * A control law to be encrypted. It has a marker in its text, its constants and its data, and makes
 * one more on its stack. The tests give MARKER a new value each time, which no guest has seen.
 */
#include <assert.h>
#include <math.h>
#include <offlet/hyplet.h>

#ifndef MARKER
#define MARKER "marker"
#endif

enum { WORKS, STORES_TO_NULL, FAILS_ASSERT, RUNS_AWAY };

HYP_OPTIONAL_INPUT(a);
HYP_OPTIONAL_OUTPUT(out);
HYP_PARAM(long, mistake, WORKS);
HYP_RANGE(mistake, WORKS, RUNS_AWAY);
HYP_PARAM(double, angle, 0.5);
HYP_RANGE(angle, -4, 4);
HYP_VALUE(long, calls);
HYP_VALUE(double, sine);
HYP_VALUE(long, masks);
HYP_BUDGET(200000);

#if defined(__aarch64__) || defined(__riscv)
__asm__(".pushsection .text\n.ascii \"text-" MARKER "\"\n.balign 4\n.popsection");
#endif
static const char constant[] __attribute__((used)) = "constant-" MARKER;
static volatile char data[] = "data-" MARKER;

/* The file has this one nowhere. It lies too deep for the other functions to overwrite it. */
static __attribute__((noinline)) void mark_stack(void)
{
	volatile char deep[4096];

	for (unsigned int i = 0; i < sizeof(data); i++)
		deep[i] = data[i];
	deep[0] = (char)(deep[0] - 'a' + 'A');
}

static __attribute__((noinline)) void store_to(volatile long *place)
{
	*place = calls; /* the line of the store */
}

long step(long now_ns)
{
	if (!calls)
		mark_stack();
	if (mistake == STORES_TO_NULL)
		store_to((long *)masks);
	assert(mistake != FAILS_ASSERT);
	if (mistake == RUNS_AWAY)
		for (;;) /* the line of the loop */
			;

	calls++;
	/* The second sets errno, and adds 0. */
	sine = sin(angle) + exp(-1e6 - angle * angle);
	masks = a << 8 | out;
	hyp_emit();
	hyp_print("call %ld of %s", calls, "law");
	return out;
}
