// SPDX-License-Identifier: MIT
/* Well-behaved hyplets, one for each thing that the tests look at. */
#include <math.h>
#include <offlet/hyplet.h>
#include <string.h>

HYP_PARAM(long, left, 1);
HYP_PARAM(long, right, 1);
HYP_PARAM(double, angle, 0.5);
HYP_VALUE(long, calls);
HYP_VALUE(long, wrong);
HYP_VALUE(long, seen);
HYP_VALUE(double, real);

long count(long now_ns, long cycle, long b, long c)
{
	long later_ns = hyp_gettime();

	wrong += cycle != calls++ || later_ns < now_ns;
	seen = now_ns;
	return 0;
}

long emit(long now_ns, long a, long b, long c)
{
	calls++;
	hyp_emit();
	return 0;
}

/* `left` and `right` are always set to the same number. */
long pair(long now_ns, long a, long b, long c)
{
	wrong += left != right;
	calls = left;
	seen = hyp_last_set_ns();
	real = angle;
	return 0;
}

/* `calls` and `seen` are equal between two calls, and differ for most of each. */
long twins(long now_ns, long a, long b, long c)
{
	*(volatile long *)&calls = calls + 1;
	for (int turns = 0; turns < 200; turns++)
		__asm__ volatile("" : : : "memory");
	seen = calls;
	return 0;
}

long maths(long now_ns, long a, long b, long c)
{
	static char from[100], to[100];

	memset(from, 'x', 50 + left);
	memcpy(to, from, 60 + left);
	seen = (long)strlen(to);
	real = sin(angle) * exp(angle) + pow(angle, 1.5) + atan2(angle, 2) + sinf((float)angle * 0);
	wrong = !isnan(log(-angle)); /* which sets errno */
	return 0;
}

long greet(long now_ns, long cycle, long b, long c)
{
	if (cycle % left == 0 && cycle < right)
		hyp_print("cycle %ld: %.2f %5s %#x %c %s\n", cycle, angle, "ok", 255, 'z',
			  "\033[31m%n");
	return 0;
}

long flood(long now_ns, long cycle, long b, long c)
{
	for (int i = 0; i < 1000 && !cycle; i++)
		hyp_print("line %d", i);
	return 0;
}

/* Drive the outputs with `left`, and note what the inputs read. */
long mirror(long now_ns, long inputs, long changed, long c)
{
	seen = inputs;
	return left;
}

#if defined(__aarch64__) || defined(__riscv)
/* Leave a rounding mode behind, and count the calls that find one. */
long rounding(long now_ns, long a, long b, long c)
{
	long mode;

#ifdef __aarch64__
	__asm__ volatile("mrs %0, fpcr; msr fpcr, %1" : "=&r"(mode) : "r"(3L << 22));
#else
	__asm__ volatile("fsrmi %0, 3" : "=r"(mode));
#endif
	wrong += mode != 0;
	calls++;
	return 0;
}

long note_registers(long leftovers);
long note_registers(long leftovers)
{
	calls++;
	wrong |= leftovers;
	return 0;
}
#endif

#ifdef __aarch64__
__asm__(".text; .global registers; .type registers, %function; registers: mov x0, xzr\n"
	".irp n, 4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29\n"
	"orr x0, x0, x\\n\n.endr\nb note_registers; .size registers, . - registers");
#elif defined(__riscv)
/* A call is given ra, sp, gp and tp, which are x1 to x4, and its arguments in x10 to x13. */
__asm__(".text; .global registers; .type registers, %function; registers: li a0, 0\n"
	".irp n, 5,6,7,8,9,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
	"or a0, a0, x\\n\n.endr\ntail note_registers; .size registers, . - registers");
#endif
