// SPDX-License-Identifier: MIT
/*
 * Each hyplet raises its output for ten cycles and then goes wrong. Forbidden instructions are
 * written as data, which the analyser skips, so that the held core itself has to catch them.
 */
#include <offlet/hyplet.h>

HYP_PARAM(long, after, 10);
HYP_VALUE(long, calls);

#ifdef __riscv
#define RETURN_INSTRUCTION 0x00008067
#define KERNEL_ADDRESS 0xffffffff80100000
#else
#define RETURN_INSTRUCTION 0xd65f03c0
#define KERNEL_ADDRESS 0xffff000000100000
#endif

static unsigned int not_code[4] = { RETURN_INSTRUCTION };

#define MISTAKE(name, mistake)                         \
	long name(long now_ns, long a, long b, long c) \
	{                                              \
		if (++calls > after) {                 \
			mistake;                       \
		}                                      \
		return 1;                              \
	}

static __attribute__((noinline)) long descend(long depth)
{
	volatile long frame[64];

	frame[0] = depth;
	return frame[0] < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void *volatile text = (void *)descend;

MISTAKE(endless, for (;;) __asm__ volatile(""))
MISTAKE(stray_load, (void)*(volatile long *)(now_ns & 8))
MISTAKE(stray_store, *(volatile long *)0x123450000 = 1)
MISTAKE(kernel_store, *(volatile long *)KERNEL_ADDRESS = 1)
MISTAKE(text_store, *(volatile int *)text = 0)
MISTAKE(overflow, descend(0))
MISTAKE(jump_into_data, ((void (*)(void))(void *)not_code)())
#ifdef __aarch64__
MISTAKE(wfe_loop, for (;;) __asm__ volatile("wfe"))
MISTAKE(privileged, __asm__ volatile(".word 0xd5381000" : : : "x0")) /* mrs x0, sctlr_el1 */
MISTAKE(mask_interrupts, __asm__ volatile(".word 0xd50342df")) /* msr daifset, #2 */
MISTAKE(stop_the_timer, __asm__ volatile(".word 0xd51be33f")) /* msr cntv_ctl_el0, xzr */
MISTAKE(system_call, __asm__ volatile("mov x0, #1; .word 0xd4000001" : : : "x0"))
#elif defined(__riscv)
MISTAKE(wfe_loop, for (;;) __asm__ volatile(".word 0x0100000f")) /* pause */
MISTAKE(privileged, __asm__ volatile(".word 0x10002573" : : : "a0")) /* csrr a0, sstatus */
MISTAKE(mask_interrupts, __asm__ volatile(".word 0x10401073")) /* csrw sie, zero */
MISTAKE(stop_the_timer, __asm__ volatile(".word 0x14d01073")) /* csrw stimecmp, zero */
MISTAKE(system_call, __asm__ volatile("li a0, 1; .word 0x00000073" : : : "a0"))
#endif
