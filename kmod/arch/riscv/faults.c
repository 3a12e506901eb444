// SPDX-License-Identifier: GPL-2.0-only
/* The meaning of a held hart's exceptions. */
#include <linux/sizes.h>

#include "hart.h"

#define STACK_GUARD SZ_1M

void __noreturn arch_kernel_fault(void)
{
	u64 pc = csr_read(CSR_SEPC), address = csr_read(CSR_STVAL);

	/* The trap came from S-mode, and the next sret must not go back there. */
	csr_clear(CSR_SSTATUS, SR_SPP | SR_SPIE);
	nanovisor_recover(this_core(), pc, address);
}

static enum hyplet_reason reason_for_access(const struct arch_frame *frame, u64 address)
{
	/* The subtraction wraps, so this holds only just below the stack. */
	if (frame->stack_bottom - 1 - address < STACK_GUARD)
		return HYPLET_STACK_OVERFLOW;
	return HYPLET_BAD_ACCESS;
}

void arch_explain(const struct arch_frame *frame, u64 syndrome, u64 pc, struct hyplet_fault *fault)
{
	u64 address = csr_swap(CSR_STVAL, 0);

	fault->pc = pc;
	switch ((long)syndrome) {
	case SYNDROME_BUDGET:
		fault->reason = HYPLET_RUNAWAY;
		break;
	case SYNDROME_ASSERTION:
		fault->reason = HYPLET_ASSERTION;
		break;
	case EXC_BREAKPOINT:
		fault->reason = HYPLET_BREAKPOINT;
		break;
	case EXC_SYSCALL:
		fault->reason = HYPLET_SYSCALL;
		break;
	case EXC_LOAD_PAGE_FAULT:
	case EXC_STORE_PAGE_FAULT:
	case EXC_LOAD_ACCESS:
	case EXC_STORE_ACCESS:
	case EXC_LOAD_MISALIGNED:
	case EXC_STORE_MISALIGNED:
		fault->address = address;
		fault->reason = reason_for_access(frame, address);
		break;
	case EXC_INST_PAGE_FAULT:
	case EXC_INST_ACCESS:
	case EXC_INST_MISALIGNED:
		fault->address = address;
		fault->reason = HYPLET_BAD_JUMP;
		break;
	default:
		fault->reason = HYPLET_BAD_INSTRUCTION;
	}
}
