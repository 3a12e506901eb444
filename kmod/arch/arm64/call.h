/* SPDX-License-Identifier: GPL-2.0-only */
/* The hot path: the counter, the budget timer, and the call into EL0. */
#ifndef ARM64_CALL_H
#define ARM64_CALL_H

#include <linux/string.h>
#include <linux/stringify.h>
#include <linux/types.h>
#include <asm/alternative.h>
#include <asm/esr.h>
#include <asm/ptrace.h>
#include <asm/sysreg.h>

#include "layout.h"
#include "touches.h"
#include "uapi/abi.h"

/* What is pending, in ISR_EL1 */
#define ISR_IRQ BIT(7)
#define ISR_SERROR BIT(8)

/* Below any process's own memory, and not where a null pointer leads */
#define ARCH_STUB_PAGE PAGE_SIZE
#define ARCH_STUB_ADDRESS (ARCH_STUB_PAGE + 0xaa4)

/* All that an interrupted hyplet needs in order to go on. SVE and SME trap, so they have no state.
 */
struct arch_registers {
	u64 x[31];
	u64 sp;
	u64 pc;
	u64 pstate;
	u64 fpsr;
	u64 fpcr;
	u128 vectors[32];
};

/* All that is needed to call one hyplet. entry.S reads the first group. Times are in ticks. */
struct arch_frame {
	u64 stack_top;
	u64 return_address;
	u64 zeros[2]; /* loaded into the registers that the hyplet mustn't see */
	u64 start; /* of the call, moved on by any time for which it was interrupted */
	u64 budget;
	u64 grace;
	u64 expiries; /* of the timer in this call, since the budget ran out */
	u64 interrupt_at;
	u64 grace_ends; /* once there has been an expiry; it is moved on as `start` is */
	u64 paused_at;
	u64 task; /* `current`, which is put back in SP_EL0 after the call */
	u64 *over_budget; /* a counter */
	u64 slice; /* for emulators: after the grace, so many more slices of this length */
	u64 slices;
	u64 lab_stall; /* see entry.S */
	u64 lab_bounces;

	u64 entry;
	u64 pstate;
	u64 table; /* as TTBR0 takes it. arch_load_memory() reads these four, as two pairs. */
	u64 thread_pointer;
	u64 shared_address;
	u64 is_secret; /* the hyplet is an encrypted one */
	u64 stack_bottom;

	struct arch_registers saved; /* entry.S has this too */
};

static_assert(offsetof(struct arch_frame, stack_top) == FRAME_STACK);
static_assert(offsetof(struct arch_frame, zeros) == FRAME_ZEROS);
static_assert(offsetof(struct arch_frame, start) == FRAME_START);
static_assert(offsetof(struct arch_frame, budget) == FRAME_BUDGET);
static_assert(offsetof(struct arch_frame, grace) == FRAME_GRACE);
static_assert(offsetof(struct arch_frame, expiries) == FRAME_EXPIRIES);
static_assert(offsetof(struct arch_frame, interrupt_at) == FRAME_INTERRUPT_AT);
static_assert(offsetof(struct arch_frame, grace_ends) == FRAME_GRACE_ENDS);
static_assert(offsetof(struct arch_frame, paused_at) == FRAME_PAUSED_AT);
static_assert(offsetof(struct arch_frame, task) == FRAME_TASK);
static_assert(offsetof(struct arch_frame, over_budget) == FRAME_OVER_BUDGET);
static_assert(offsetof(struct arch_frame, slice) == FRAME_SLICE);
static_assert(offsetof(struct arch_frame, slices) == FRAME_SLICES);
static_assert(offsetof(struct arch_frame, lab_stall) == FRAME_LAB_STALL);
static_assert(offsetof(struct arch_frame, lab_bounces) == FRAME_LAB_BOUNCES);
static_assert(offsetof(struct arch_frame, saved) == FRAME_SAVED);
static_assert(offsetof(struct hyplet_clock, whole) == 0 &&
	      offsetof(struct hyplet_clock, fraction) == 8);
static_assert(offsetof(struct hyplet_clock, offset_ns) == CLOCK_OFFSET);
static_assert(offsetof(struct arch_registers, pc) == SAVED_PC);
static_assert(offsetof(struct arch_registers, fpsr) == SAVED_FPSR);
static_assert(offsetof(struct arch_registers, vectors) == SAVED_VECTORS);

struct port_outcome {
	bool returned;
	long result;
	u64 syndrome;
	u64 pc;
	struct arch_frame *frame;
};

#define ARCH_INSTRUCTION_ALIGNMENT 4

/* The vector that a hyplet's return comes to */
#define ARCH_RETURN_VECTOR 0x400

extern char hyplet_vectors[], hyplet_enter[], hyplet_enter_end[];
extern const u32 hyplet_return_stub;
void hyplet_discard_serror(void);

static __always_inline u64 arch_counter(void)
{
	isb();
	return read_sysreg(cntvct_el0);
}

/* Reads of the counter keep their order among themselves, so only the first needs a barrier. */
static __always_inline u64 arch_spin(u64 due)
{
	u64 now;

	isb();
	do
		now = read_sysreg(cntvct_el0);
	while (now < due);
	return now;
}

/* Touch the lines from @first to @end, round and round, until the time @until. See touches.h. */
static __always_inline void arch_rehearse(const u64 *first, const u64 *end, u64 until)
{
	register const u64 *x0 asm("x0") = first;
	register const u64 *x1 asm("x1") = end;
	register u64 x2 asm("x2") = until;

	asm volatile("bl hyplet_rehearse"
		     :
		     : "r"(x0), "r"(x1), "r"(x2)
		     : "x3", "x4", "x5", "x16", "x17", "x30", "cc", "memory");
}

/* The exception that ended the call has ordered this read, so it needs no barrier. */
static __always_inline u64 arch_call_ticks(const struct arch_frame *frame)
{
	return read_sysreg(cntvct_el0) - frame->start;
}

/* A write that a device refuses comes back later, as an SError, which a held core keeps masked. */
static __always_inline bool arch_take_bus_error(void)
{
	if (likely(!(read_sysreg(isr_el1) & ISR_SERROR)))
		return false;
	hyplet_discard_serror();
	return true;
}

/* Linux's flushes of the TLB and of the instruction cache are broadcast, and reach a held core. */
static __always_inline void arch_catch_up_with_linux(void)
{
}

/* The EL1 virtual timer, whose interrupt every firmware describes. Under VHE it has other names. */
#define write_timer(value, el1_name, vhe_name)                                                   \
	asm volatile(ALTERNATIVE("msr " #el1_name ", %x0", "msr " __stringify(vhe_name) ", %x0", \
				 ARM64_HAS_VIRT_HOST_EXTN)                                       \
		     :                                                                           \
		     : "rZ"((u64)(value)))

static __always_inline void arch_timer_set(u64 at)
{
	write_timer(at, cntv_cval_el0, REG_CNTV_CVAL_EL02);
}

/* Withdraws the timer's interrupt too. */
static __always_inline void arch_timer_clear(void)
{
	arch_timer_set(~0ULL >> 1);
}

/* The timer's interrupt ends the wait although it is masked. */
static __always_inline void arch_sleep(u64 until)
{
	arch_timer_set(until);
	isb();
	dsb(nsh); /* no store waits out the sleep */
	wfi();
	arch_timer_clear();
}

/* Whose page table is live on a held core */
struct arch_loaded {
	const struct arch_frame *frame; /* or NULL */
	u64 is_secret;
};

/*
 * A hyplet's entry clears only the general registers. So before another hyplet follows a secret
 * one, whether that has returned, faulted or been interrupted, this clears the rest.
 */
#define CLEAR_VECTORS                                                                        \
	".arch_extension fp\n\t.arch_extension simd\n\t"                                     \
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, " \
	"21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n\t"                                     \
	"movi v\\n\\().2d, #0\n\t"                                                           \
	".endr\n\t"                                                                          \
	"msr fpsr, xzr\n\t"

/*
 * Give the core the memory of @frame, unless it has that. Its struct arch_loaded is at the constant
 * @offset from @base. This is assembly so that plain hyplets pay nothing for secret ones: the flag
 * shares each load and store with another word, and its test is the jump back.
 */
static __always_inline void arch_load_memory(void *base, long offset,
					     const struct arch_frame *frame)
{
	u64 was_secret, first, second;

	asm volatile("ldp %[first], %[was_secret], [%[base], %[offset]]\n\t"
		     "cmp %[first], %[frame]\n\t"
		     "b.ne 2f\n"
		     "1:\n\t"
		     ".subsection 1\n"
		     "2:\tldp %[first], %[second], [%[frame], %[table]]\n\t"
		     "msr ttbr0_el1, %[first]\n\t"
		     "msr tpidr_el0, %[second]\n\t"
		     "ldp %[first], %[second], [%[frame], %[shared]]\n\t"
		     "msr tpidrro_el0, %[first]\n\t"
		     "stp %[frame], %[second], [%[base], %[offset]]\n\t"
		     "cbz %[was_secret], 1b\n\t" CLEAR_VECTORS "b 1b\n\t"
		     ".previous"
		     : [was_secret] "=&r"(was_secret), [first] "=&r"(first), [second] "=&r"(second),
		       "+m"(*(struct arch_loaded *)(base + offset))
		     : [base] "r"(base), [offset] "i"(offset), [frame] "r"(frame),
		       [table] "i"(offsetof(struct arch_frame, table)),
		       [shared] "i"(offsetof(struct arch_frame, shared_address))
		     : "cc");
}

/* With arch_unload_memory(), after which no page table is live */
static inline void arch_forget_loaded(struct arch_loaded *loaded)
{
	if (loaded->is_secret)
		asm volatile(CLEAR_VECTORS);
	*loaded = (struct arch_loaded){};
}

/* Between two calls, when the saved registers mean nothing */
static inline void arch_frame_replace(struct arch_frame *frame, const struct arch_frame *next)
{
	memcpy(frame, next, offsetof(struct arch_frame, saved));
}

/* On a held core. The eret in hyplet_enter makes all of this take effect. */
static __always_inline void arch_prepare_call(struct arch_frame *frame, u64 start, u64 interrupt_at)
{
	u64 budget_ends = start + frame->budget;

	write_sysreg(frame->entry, elr_el1);
	write_sysreg(frame->pstate, spsr_el1);
	asm volatile("msr " __stringify(REG_FPCR) ", xzr");
	arch_timer_set(budget_ends < interrupt_at ? budget_ends : interrupt_at);
	frame->expiries = 0;
	frame->interrupt_at = interrupt_at;
}

/* The timer's interrupt is masked between calls, so it may be left to come. */
static __always_inline void arch_call_is_over(void)
{
}

#define CLOBBERS_FROM_X6                                                                       \
	"x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x19", \
		"x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", "cc",    \
		"memory"

/* Besides the four registers that entry.S answers in */
#define HYPLET_CLOBBERS "x3", "x4", CLOBBERS_FROM_X6

static __always_inline struct port_outcome arch_outcome(long result, u64 syndrome, u64 pc,
							struct arch_frame *frame)
{
	const u64 svc = (u64)ESR_ELx_EC_SVC64 << ESR_ELx_EC_SHIFT | ESR_ELx_IL;

	return (struct port_outcome){
		/* Only the stub's own system call is a return. Any other is a fault. */
		.returned = syndrome == svc && pc == ARCH_STUB_ADDRESS + 4,
		.result = result,
		.syndrome = syndrome,
		.pc = pc,
		.frame = frame,
	};
}

static __always_inline struct port_outcome arch_call(struct arch_frame *frame, long first,
						     const long *args)
{
	register long x0 asm("x0") = first;
	register u64 x1 asm("x1") = (u64)args;
	register u64 x2 asm("x2");
	register struct arch_frame *x5 asm("x5") = frame;

	asm volatile("bl hyplet_enter"
		     : "+r"(x0), "+r"(x1), "=r"(x2), "+r"(x5)
		     :
		     : HYPLET_CLOBBERS);
	return arch_outcome(x0, x1, x2, x5);
}

/*
 * Wait for @due with all else done, and then call. The hyplet's first argument is the time by
 * @clock, which also goes to @now_ns. @start gets two words: the counter, and that time.
 */
static __always_inline struct port_outcome arch_call_at(struct arch_frame *frame, u64 due,
							const long *args,
							const struct hyplet_clock *clock,
							u64 *start, u64 *now_ns)
{
	register long x0 asm("x0") = due;
	register u64 x1 asm("x1") = (u64)args;
	register u64 x2 asm("x2") = (u64)clock;
	register u64 *x3 asm("x3") = start;
	register u64 *x4 asm("x4") = now_ns;
	register struct arch_frame *x5 asm("x5") = frame;

	asm volatile("bl hyplet_enter_at"
		     : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3), "+r"(x4), "+r"(x5)
		     :
		     : CLOBBERS_FROM_X6);
	return arch_outcome(x0, x1, x2, x5);
}

static __always_inline bool arch_was_interrupted(struct port_outcome outcome)
{
	return outcome.syndrome == SYNDROME_INTERRUPTED;
}

/* On a held core, with the hyplet's memory loaded */
static __always_inline struct port_outcome arch_resume(struct arch_frame *frame, u64 interrupt_at)
{
	register long x0 asm("x0");
	register u64 x1 asm("x1");
	register u64 x2 asm("x2");
	register struct arch_frame *x5 asm("x5") = frame;

	frame->interrupt_at = interrupt_at;
	asm volatile("bl hyplet_resume"
		     : "=r"(x0), "=r"(x1), "=r"(x2), "+r"(x5)
		     :
		     : HYPLET_CLOBBERS);
	return arch_outcome(x0, x1, x2, x5);
}

/*
 * Only for a held core, between calls, when the floating-point registers are nobody's. The control
 * word is cleared first, since the last hyplet may have chosen another rounding, or traps.
 */
#define WITH_FLOATING_POINT ".arch_extension fp\n\tmsr " __stringify(REG_FPCR) ", xzr\n\t"

static __always_inline u64 arch_double_from_long(s64 value)
{
	u64 bits;

	asm volatile(WITH_FLOATING_POINT "scvtf d0, %1\n\tfmov %0, d0" : "=r"(bits) : "r"(value));
	return bits;
}

static __always_inline u64 arch_double_from_ratio(s64 value, s64 divisor)
{
	u64 bits;

	asm volatile(WITH_FLOATING_POINT
		     "scvtf d0, %1\n\tscvtf d1, %2\n\tfdiv d0, d0, d1\n\tfmov %0, d0"
		     : "=r"(bits)
		     : "r"(value), "r"(divisor));
	return bits;
}

/* @scale and @offset are the bits of doubles, as the result is. */
static __always_inline u64 arch_double_from_scaled(s64 value, u64 scale, u64 offset)
{
	u64 bits;

	asm volatile(WITH_FLOATING_POINT "scvtf d0, %1\n\tfmov d1, %2\n\tfmul d0, d0, d1\n\t"
					 "fmov d1, %3\n\tfadd d0, d0, d1\n\tfmov %0, d0"
		     : "=r"(bits)
		     : "r"(value), "r"(scale), "r"(offset));
	return bits;
}

/* The inverse. It rounds a half away from zero, and saturates. */
static __always_inline s64 arch_long_from_scaled(u64 bits, u64 scale, u64 offset)
{
	s64 value;

	asm volatile(WITH_FLOATING_POINT "fmov d0, %1\n\tfmov d1, %3\n\tfsub d0, d0, d1\n\t"
					 "fmov d1, %2\n\tfdiv d0, d0, d1\n\tfcvtas %0, d0"
		     : "=r"(value)
		     : "r"(bits), "r"(scale), "r"(offset));
	return value;
}

/* Must follow the call at once, on the same core. */
void arch_explain(const struct arch_frame *frame, u64 syndrome, u64 pc, struct hyplet_fault *fault);

#endif
