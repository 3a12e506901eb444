/* SPDX-License-Identifier: GPL-2.0-only */
/* The hot path: the counter, the budget timer, and the call into U-mode. */
#ifndef RISCV_CALL_H
#define RISCV_CALL_H

#include <linux/string.h>
#include <linux/types.h>
#include <asm/csr.h>

#include "arch_state.h"
#include "offsets.h"
#include "platform.h"
#include "touches.h"
#include "uapi/abi.h"

/* Below any process's own memory, and not where a null pointer leads */
#define ARCH_STUB_PAGE PAGE_SIZE
#define ARCH_STUB_ADDRESS (ARCH_STUB_PAGE + 0xaa4)

/* Compressed instructions have two bytes. */
#define ARCH_INSTRUCTION_ALIGNMENT 2

/* There is one vector, for a hyplet's return as for all else. */
#define ARCH_RETURN_VECTOR 0

/* All that an interrupted hyplet needs in order to go on. Vectors trap, so they have no state. */
struct arch_registers {
	u64 x[32];
	u64 f[32];
	u64 fcsr;
	u64 pc;
};

/* All that is needed to call one hyplet. hart_entry.S reads the first group. Times are in ticks. */
struct arch_frame {
	u64 kernel_sp; /* these three are the caller's, while the hyplet runs */
	u64 kernel_ra;
	u64 kernel_s0;
	u64 kernel_gp;
	u64 task; /* `current`, which is put back in tp after the call */
	u64 stack_top;
	u64 return_address;
	u64 thread_pointer;
	u64 global_pointer;
	u64 start; /* of the call, moved on by any time for which it was interrupted */

	u64 entry;
	u64 table; /* as satp takes it */
	u64 is_secret; /* the hyplet is an encrypted one */
	u64 budget;
	u64 expiries; /* of the timer in this call, since the budget ran out */
	u64 interrupt_at;
	u64 *over_budget; /* a counter */
	u64 grace;
	u64 grace_ends; /* once there has been an expiry; it is moved on as `start` is */
	u64 paused_at;
	u64 used_before; /* of the budget, when the call was last resumed */
	u64 timer_due; /* what the timer was last set for */
	u64 slice; /* for emulators: after the grace, so many more slices of this length */
	u64 slices;
	u64 lab_stall; /* see budget_timer.c */
	u64 lab_bounces;
	u64 stack_bottom;

	struct arch_registers saved; /* hart_entry.S has this too */
};

static_assert(offsetof(struct arch_frame, kernel_sp) == FRAME_KERNEL_SP);
static_assert(offsetof(struct arch_frame, kernel_ra) == FRAME_KERNEL_RA);
static_assert(offsetof(struct arch_frame, kernel_s0) == FRAME_KERNEL_S0);
static_assert(offsetof(struct arch_frame, kernel_gp) == FRAME_KERNEL_GP);
static_assert(offsetof(struct arch_frame, task) == FRAME_TASK);
static_assert(offsetof(struct arch_frame, stack_top) == FRAME_STACK_TOP);
static_assert(offsetof(struct arch_frame, return_address) == FRAME_RETURN_ADDRESS);
static_assert(offsetof(struct arch_frame, thread_pointer) == FRAME_THREAD_POINTER);
static_assert(offsetof(struct arch_frame, global_pointer) == FRAME_GLOBAL_POINTER);
static_assert(offsetof(struct arch_frame, start) == FRAME_START);
static_assert(offsetof(struct arch_frame, saved) == FRAME_SAVED);
static_assert(offsetof(struct hyplet_clock, whole) == 0 &&
	      offsetof(struct hyplet_clock, fraction) == 8);
static_assert(offsetof(struct hyplet_clock, offset_ns) == CLOCK_OFFSET);
static_assert(offsetof(struct arch_registers, f) == SAVED_FLOATS);
static_assert(offsetof(struct arch_registers, fcsr) == SAVED_FCSR);
static_assert(offsetof(struct arch_registers, pc) == SAVED_PC);

struct port_outcome {
	bool returned;
	long result;
	u64 syndrome;
	u64 pc;
	struct arch_frame *frame;
};

extern char hyplet_vectors[], hyplet_enter[], hyplet_enter_end[];
extern const u32 hyplet_return_stub;
void hyplet_clear_floats(void);

/* On some boards this traps to firmware. See arch_clock_costs(). */
static __always_inline u64 arch_counter(void)
{
	return csr_read(CSR_TIME);
}

static __always_inline u64 arch_spin(u64 due)
{
	u64 now;

	do
		now = arch_counter();
	while (now < due);
	return now;
}

/* Touch the lines from @first to @end, round and round, until the time @until. See touches.h. */
void arch_rehearse(const u64 *first, const u64 *end, u64 until);

static __always_inline u64 arch_call_ticks(const struct arch_frame *frame)
{
	return arch_counter() - frame->start;
}

/* An access that a device refuses faults at once, in the offlet that made it. */
static __always_inline bool arch_take_bus_error(void)
{
	return false;
}

/* SiFive's U54 and U74 can ignore a flush of one address or ASID, so each flush is a whole one. */
static __always_inline void flush_own_tlb(void)
{
	asm volatile("sfence.vma" : : : "memory");
}

/*
 * Linux sends its flushes only to the harts that it runs on. So this hart may still translate an
 * address to the page that used to be there, or hold instructions that have been replaced.
 */
static __always_inline void arch_catch_up_with_linux(void)
{
	flush_own_tlb();
	asm volatile("fence.i" : : : "memory");
}

/* This withdraws the timer's interrupt too, if @at has not yet come. */
static __always_inline void arch_timer_set(u64 at)
{
	if (likely(board.has_sstc))
		csr_write(CSR_STIMECMP, at);
	else
		firmware_call(SBI_EXT_TIME, SBI_EXT_TIME_SET_TIMER, at, 0, 0);
}

static __always_inline void arch_timer_clear(void)
{
	arch_timer_set(~0ULL);
}

static __always_inline bool timer_is_pending(void)
{
	return csr_read(CSR_SIP) & IE_TIE;
}

/* The timer's interrupt ends the wait although it is masked. Each call sets the timer anew. */
static __always_inline void arch_sleep(u64 until)
{
	arch_timer_set(until);
	asm volatile("fence w, w" : : : "memory"); /* no store waits out the sleep */
	/* A wfi may end for no reason, and does when firmware has had an interrupt of its own. */
	while (!timer_is_pending())
		asm volatile("wfi" : : : "memory");
}

static __always_inline struct arch_core *this_core(void)
{
	return container_of(current, struct arch_core, task);
}

/* Whose page table is live on a held hart */
struct arch_loaded {
	const struct arch_frame *frame; /* or NULL */
	u64 is_secret;
};

/* held_hart.c */
void switch_memory(struct arch_loaded *loaded, const struct arch_frame *frame);

/* Give the hart the memory of @frame, unless it has that. Its struct arch_loaded is at @offset. */
static __always_inline void arch_load_memory(void *base, long offset,
					     const struct arch_frame *frame)
{
	struct arch_loaded *loaded = base + offset;

	if (loaded->frame != frame)
		switch_memory(loaded, frame);
}

/* With arch_unload_memory(), after which no hyplet's page table is live */
static inline void arch_forget_loaded(struct arch_loaded *loaded)
{
	if (loaded->is_secret)
		hyplet_clear_floats();
	*loaded = (struct arch_loaded){};
}

/* Between two calls, when the saved registers mean nothing */
static inline void arch_frame_replace(struct arch_frame *frame, const struct arch_frame *next)
{
	memcpy(frame, next, offsetof(struct arch_frame, saved));
}

/* The kernel is built without floating point, so the assembler must be told of it. */
#define WITH_FLOATING_POINT(code) ".option push\n\t.option arch, +d\n\t" code "\n\t.option pop"

/* Set the timer for the end of the time that a call has, or for an interruption before that. */
static __always_inline void set_timer_for_call(struct arch_frame *frame, u64 time_is_up)
{
	frame->timer_due = time_is_up < frame->interrupt_at ? time_is_up : frame->interrupt_at;
	arch_timer_set(frame->timer_due);
}

static __always_inline void arch_prepare_call(struct arch_frame *frame, u64 start, u64 interrupt_at)
{
	csr_write(CSR_SEPC, frame->entry);
	asm volatile(WITH_FLOATING_POINT("fscsr zero"));
	frame->expiries = 0;
	frame->used_before = 0;
	frame->interrupt_at = interrupt_at;
	set_timer_for_call(frame, start + frame->budget);
}

/* Firmware's own interrupt can't be masked, and would otherwise come in some later step. */
static __always_inline void arch_call_is_over(void)
{
	if (!board.has_sstc)
		arch_timer_clear();
}

#define CLOBBERS_FROM_A6                                                                          \
	"a6", "a7", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "s1", "s2", "s3", "s4", "s5", "s6", \
		"s7", "s8", "s9", "s10", "s11", "ra", "memory"

/* Besides the four registers that hart_entry.S answers in */
#define HYPLET_CLOBBERS "a3", "a4", CLOBBERS_FROM_A6

static __always_inline struct port_outcome arch_outcome(long result, u64 syndrome, u64 pc,
							struct arch_frame *frame)
{
	/* Only the stub's own system call is a return. Any other is a fault. */
	bool returned = syndrome == EXC_SYSCALL && pc == ARCH_STUB_ADDRESS;

	if (unlikely(!returned) && syndrome == EXC_BREAKPOINT && result == HYPLET_ASSERTION_MARK)
		syndrome = SYNDROME_ASSERTION;
	return (struct port_outcome){
		.returned = returned,
		.result = result,
		.syndrome = syndrome,
		.pc = pc,
		.frame = frame,
	};
}

static __always_inline struct port_outcome arch_call(struct arch_frame *frame, long first,
						     const long *args)
{
	register long a0 asm("a0") = first;
	register u64 a1 asm("a1") = (u64)args;
	register u64 a2 asm("a2");
	register struct arch_frame *a5 asm("a5") = frame;

	asm volatile("call hyplet_enter"
		     : "+r"(a0), "+r"(a1), "=r"(a2), "+r"(a5)
		     :
		     : HYPLET_CLOBBERS);
	return arch_outcome(a0, a1, a2, a5);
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
	register long a0 asm("a0") = due;
	register u64 a1 asm("a1") = (u64)args;
	register u64 a2 asm("a2") = (u64)clock;
	register u64 *a3 asm("a3") = start;
	register u64 *a4 asm("a4") = now_ns;
	register struct arch_frame *a5 asm("a5") = frame;

	asm volatile("call hyplet_enter_at"
		     : "+r"(a0), "+r"(a1), "+r"(a2), "+r"(a3), "+r"(a4), "+r"(a5)
		     :
		     : CLOBBERS_FROM_A6);
	return arch_outcome(a0, a1, a2, a5);
}

static __always_inline bool arch_was_interrupted(struct port_outcome outcome)
{
	return outcome.syndrome == SYNDROME_INTERRUPTED;
}

/* With the hyplet's memory loaded */
static __always_inline struct port_outcome arch_resume(struct arch_frame *frame, u64 interrupt_at)
{
	register long a0 asm("a0");
	register u64 a1 asm("a1");
	register u64 a2 asm("a2");
	register struct arch_frame *a5 asm("a5") = frame;

	frame->interrupt_at = interrupt_at;
	asm volatile("call hyplet_resume"
		     : "=r"(a0), "=r"(a1), "=r"(a2), "+r"(a5)
		     :
		     : HYPLET_CLOBBERS);
	return arch_outcome(a0, a1, a2, a5);
}

/*
 * Only for a held hart, between calls, when the floating-point registers are nobody's. Each
 * instruction names its rounding, since the last hyplet may have chosen another.
 */
static __always_inline u64 arch_double_from_long(s64 value)
{
	u64 bits;

	asm volatile(WITH_FLOATING_POINT("fcvt.d.l ft0, %1, rne\n\tfmv.x.d %0, ft0")
		     : "=r"(bits)
		     : "r"(value));
	return bits;
}

static __always_inline u64 arch_double_from_ratio(s64 value, s64 divisor)
{
	u64 bits;

	asm volatile(WITH_FLOATING_POINT("fcvt.d.l ft0, %1, rne\n\tfcvt.d.l ft1, %2, rne\n\t"
					 "fdiv.d ft0, ft0, ft1, rne\n\tfmv.x.d %0, ft0")
		     : "=r"(bits)
		     : "r"(value), "r"(divisor));
	return bits;
}

/* @scale and @offset are the bits of doubles, as the result is. */
static __always_inline u64 arch_double_from_scaled(s64 value, u64 scale, u64 offset)
{
	u64 bits;

	asm volatile(WITH_FLOATING_POINT("fcvt.d.l ft0, %1, rne\n\tfmv.d.x ft1, %2\n\t"
					 "fmul.d ft0, ft0, ft1, rne\n\tfmv.d.x ft1, %3\n\t"
					 "fadd.d ft0, ft0, ft1, rne\n\tfmv.x.d %0, ft0")
		     : "=r"(bits)
		     : "r"(value), "r"(scale), "r"(offset));
	return bits;
}

/* The inverse. It rounds a half away from zero, and saturates. */
static __always_inline s64 arch_long_from_scaled(u64 bits, u64 scale, u64 offset)
{
	s64 value, is_number;

	asm volatile(WITH_FLOATING_POINT("fmv.d.x ft0, %2\n\tfmv.d.x ft1, %4\n\t"
					 "fsub.d ft0, ft0, ft1, rne\n\tfmv.d.x ft1, %3\n\t"
					 "fdiv.d ft0, ft0, ft1, rne\n\tfcvt.l.d %0, ft0, rmm\n\t"
					 "feq.d %1, ft0, ft0")
		     : "=r"(value), "=r"(is_number)
		     : "r"(bits), "r"(scale), "r"(offset));
	/* RISC-V turns a NaN into the largest number, which would be a DAC's full scale. */
	return is_number ? value : 0;
}

/* Must follow the call at once, on the same hart. */
void arch_explain(const struct arch_frame *frame, u64 syndrome, u64 pc, struct hyplet_fault *fault);

#endif
