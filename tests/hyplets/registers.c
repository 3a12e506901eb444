// SPDX-License-Identifier: MIT
/* One hyplet that leaves a pattern in every floating-point register, and one that looks for it. */
#include <offlet/hyplet.h>

#define PATTERN 0x5ec2e75ec2e75ec2L

HYP_PARAM(long, spin_ns, 0);
HYP_VALUE(long, calls);
HYP_VALUE(long, found); /* calls that have found the pattern, or by `leave` have lost it */

#if defined(__aarch64__) || defined(__riscv)

#define FOR_EACH_REGISTER(instruction)                                                       \
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, " \
	"21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n" instruction "\n.endr"

#ifdef __aarch64__

#define REGISTERS 32

/* The file is built without floating point, so the compiler itself uses none of them. */
#define WITH_VECTORS ".arch_extension fp\n.arch_extension simd\n"

static long count_pattern(void)
{
	long count = 0, word;

	__asm__ volatile(
		WITH_VECTORS FOR_EACH_REGISTER("mov %1, v\\n\\().d[1]\ncmp %1, %2\ncinc %0, %0, eq")
		: "+r"(count), "=&r"(word)
		: "r"(PATTERN)
		: "cc");
	return count;
}

static void set_pattern(void)
{
	__asm__ volatile(WITH_VECTORS FOR_EACH_REGISTER("dup v\\n\\().2d, %0") : : "r"(PATTERN));
}

#else

/* The flags in fcsr count as one more, since they tell something of what was computed. */
#define REGISTERS 33
#define FLAGS_PATTERN 0x15

static long count_pattern(void)
{
	long count = 0, word;

	__asm__ volatile(FOR_EACH_REGISTER("fmv.x.d %1, f\\n\nbne %1, %2, 1f\naddi %0, %0, 1\n1:")
			 : "+&r"(count), "=&r"(word)
			 : "r"(PATTERN));
	__asm__ volatile("frflags %0" : "=r"(word));
	return count + (word == FLAGS_PATTERN);
}

static void set_pattern(void)
{
	__asm__ volatile(FOR_EACH_REGISTER("fmv.d.x f\\n, %0") : : "r"(PATTERN));
	__asm__ volatile("fsflags %0" : : "r"(FLAGS_PATTERN));
}

#endif

long leave(long now_ns)
{
	set_pattern();
	while (hyp_gettime() - now_ns < spin_ns)
		;
	found += count_pattern() != REGISTERS;
	calls++;
	return 0;
}

long look(long now_ns)
{
	found += count_pattern() != 0;
	calls++;
	return 0;
}

#endif
