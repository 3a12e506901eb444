// SPDX-License-Identifier: MIT
/* Hyplets that show what sharing a core, or a wire, does to them. A PC builds none of them. */
#include <offlet/hyplet.h>
#include <stdint.h>

/* A call takes so many thousands of instructions. Under --icount, each thousand is 1 us. */
HYP_PARAM(long, thousands, 0);
HYP_PARAM(long, seed, 1);
HYP_PARAM(long, bad_call, -1);
HYP_VALUE(long, calls);
HYP_VALUE(long, spoilt_calls);
HYP_VALUE(long, interrupted_calls);

#if defined(__aarch64__) || defined(__riscv)

/* The first instruction is the mark that tests/bench/count.c looks for. */
static void take_a_thousand_instructions(void)
{
#ifdef __aarch64__
	__asm__ volatile("mov xzr, #0xbe0\n"
			 "mov x9, #498\n"
			 "1: sub x9, x9, #1\n"
			 "cbnz x9, 1b"
			 :
			 :
			 : "x9");
#else
	__asm__ volatile("lui zero, 0xbe0\n"
			 "li t0, 498\n"
			 "1: addi t0, t0, -1\n"
			 "bnez t0, 1b"
			 :
			 :
			 : "t0");
#endif
}

long compute(long now_ns, long a, long b, long c)
{
	for (long left = thousands; left; left--)
		take_a_thousand_instructions();
	calls++;
	return 1;
}

/* These two go wrong at the end of the call `bad_call`, and so after any interruptions. */
long compute_for_ever(long now_ns, long a, long b, long c)
{
	compute(now_ns, a, b, c);
	if (calls == bad_call)
		for (;;)
			take_a_thousand_instructions();
	return 1;
}

long compute_and_stray(long now_ns, long a, long b, long c)
{
	compute(now_ns, a, b, c);
	if (calls == bad_call)
		*(volatile long *)0x123450000 = 1;
	return 1;
}

/* Load every register from @words, count @turns down, and store them all there again. */
void hold_registers(uint64_t *words, long turns) __attribute__((visibility("hidden")));

static uint64_t own_pattern(unsigned int word)
{
	return ((uint64_t)seed * 1000 + word) * 0x9e3779b97f4a7c15ULL + (uint64_t)calls;
}

#ifdef __aarch64__

/* Where each register lies in an array of words. x30 counts the turns, so its loss shows too. */
enum { X0 = 0, FPCR = 30, FPSR, NZCV, V0 = NZCV + 2, WORDS = V0 + 64 };

__asm__(".pushsection .text\n"
	".balign 4\n"
	".type hold_registers, %function\n"
	"hold_registers:\n"
	"sub sp, sp, #176\n"
	".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
	"str x\\n, [sp, #8 * (\\n - 19)]\n"
	".endr\n"
	".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n"
	"str d\\n, [sp, #8 * (\\n + 4)]\n"
	".endr\n"
	"str x0, [sp, #160]\n"
	"mov x30, x1\n"
	"ldr x1, [x0, #8 * 30]; msr fpcr, x1\n"
	"ldr x1, [x0, #8 * 31]; msr fpsr, x1\n"
	"ldr x1, [x0, #8 * 32]; msr nzcv, x1\n"
#define X29_TO_X0 "29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0"
	".irp n, 31, 30, " X29_TO_X0 "\n"
	"ldr q\\n, [x0, #8 * 34 + 16 * \\n]\n"
	".endr\n"
	".irp n, " X29_TO_X0 "\n"
	"ldr x\\n, [x0, #8 * \\n]\n"
	".endr\n"
	"1: sub x30, x30, #1\n"
	"cbnz x30, 1b\n"
	"ldr x30, [sp, #160]\n"
	".irp n, " X29_TO_X0 "\n"
	"str x\\n, [x30, #8 * \\n]\n"
	".endr\n"
	".irp n, 31, 30, " X29_TO_X0 "\n"
	"str q\\n, [x30, #8 * 34 + 16 * \\n]\n"
	".endr\n"
	"mrs x1, fpcr; str x1, [x30, #8 * 30]\n"
	"mrs x1, fpsr; str x1, [x30, #8 * 31]\n"
	"mrs x1, nzcv; str x1, [x30, #8 * 32]\n"
	".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
	"ldr x\\n, [sp, #8 * (\\n - 19)]\n"
	".endr\n"
	".irp n, 8, 9, 10, 11, 12, 13, 14, 15\n"
	"ldr d\\n, [sp, #8 * (\\n + 4)]\n"
	".endr\n"
	"add sp, sp, #176\n"
	"ret\n"
	".size hold_registers, . - hold_registers\n"
	".popsection");

static uint64_t own_word(unsigned int word)
{
	uint64_t level = (uint64_t)seed;

	if (word == FPCR)
		return (level & 15) << 22; /* rounding, flush to zero and default NaN */
	if (word == FPSR)
		return level & 31;
	if (word == NZCV)
		return (level & 15) << 28;
	return own_pattern(word);
}

static uint64_t floating_point_mode(void)
{
	uint64_t fpcr;

	__asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
	return fpcr;
}

#else

/*
 * Where each register lies in an array of words. x1 counts the turns and x2, the stack pointer,
 * leads back to the array, so the loss of either shows too.
 */
enum { X3 = 0, FCSR = 29, F0, WORDS = F0 + 32 };

/* x10 comes last, since it points to the array while the others are loaded. */
#define X3_TO_X31 "3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,10"
__asm__(".pushsection .text\n"
	".balign 4\n"
	".type hold_registers, %function\n"
	"hold_registers:\n"
	"addi sp, sp, -512\n"
	".irp n, 1, " X3_TO_X31 "\n"
	"sd x\\n, 8 * \\n(sp)\n"
	".endr\n"
	"mv x1, a1\n"
	"ld a1, 8 * 29(a0); fscsr a1\n"
	".irp n, 0, 1, 2, " X3_TO_X31 "\n"
	"fsd f\\n, 8 * (32 + \\n)(sp)\n"
	"fld f\\n, 8 * (30 + \\n)(a0)\n"
	".endr\n"
	".irp n, " X3_TO_X31 "\n"
	"ld x\\n, 8 * (\\n - 3)(a0)\n"
	".endr\n"
	"1: addi x1, x1, -1\n"
	"bnez x1, 1b\n"
	"ld x1, 8 * 10(sp)\n"
	".irp n, " X3_TO_X31 "\n"
	"sd x\\n, 8 * (\\n - 3)(x1)\n"
	".endr\n"
	".irp n, 0, 1, 2, " X3_TO_X31 "\n"
	"fsd f\\n, 8 * (30 + \\n)(x1)\n"
	"fld f\\n, 8 * (32 + \\n)(sp)\n"
	".endr\n"
	"frcsr a1; sd a1, 8 * 29(x1)\n"
	".irp n, 1, " X3_TO_X31 "\n"
	"ld x\\n, 8 * \\n(sp)\n"
	".endr\n"
	"addi sp, sp, 512\n"
	"ret\n"
	".size hold_registers, . - hold_registers\n"
	".popsection");

static uint64_t own_word(unsigned int word)
{
	uint64_t level = (uint64_t)seed;

	if (word == FCSR)
		return (1 + level % 4) << 5 |
		       level; /* rounding other than the default, and flags */
	return own_pattern(word);
}

static uint64_t floating_point_mode(void)
{
	uint64_t frm;

	__asm__ volatile("frrm %0" : "=r"(frm));
	return frm;
}

#endif

/* Each task needs its own `seed`, from 1 to 15. It leaves its mode set, for others to find. */
long keep_registers(long now_ns, long a, long b, long c)
{
	uint64_t words[WORDS] __attribute__((aligned(16))), differences;
	long held_ns;

	/* Every call starts with the default. */
	differences = floating_point_mode();
	for (unsigned int word = 0; word < WORDS; word++)
		words[word] = own_word(word);
	held_ns = -hyp_gettime();
	hold_registers(words, 500 * thousands);
	held_ns += hyp_gettime();
	for (unsigned int word = 0; word < WORDS; word++)
		differences |= words[word] ^ own_word(word);

	calls++;
	spoilt_calls += differences != 0;
	interrupted_calls += held_ns > 1000 * (thousands + 1);
	return 0;
}

#endif
