// SPDX-License-Identifier: MIT
/* The frame pointer keeps the old stack, and the .cfi lines tell debuggers so. */
#include "stack_switch.h"

#define BEGIN                                                                           \
	".pushsection .text\n.p2align 4\n.globl call_on_stack\n.hidden call_on_stack\n" \
	".type call_on_stack, %function\ncall_on_stack:\n.cfi_startproc\n"
#define END ".cfi_endproc\n.size call_on_stack, . - call_on_stack\n.popsection"

#if defined(__aarch64__)
__asm__(BEGIN "	stp x29, x30, [sp, -16]!\n"
	      "	mov x29, sp\n"
	      "	.cfi_def_cfa x29, 16\n"
	      "	.cfi_offset x29, -16\n"
	      "	.cfi_offset x30, -8\n"
	      "	mov sp, x1\n"
	      "	blr x0\n"
	      "	mov sp, x29\n"
	      "	ldp x29, x30, [sp], 16\n"
	      "	.cfi_def_cfa sp, 0\n"
	      "	.cfi_restore x29\n"
	      "	.cfi_restore x30\n"
	      "	ret\n" END);
#elif defined(__riscv) && __riscv_xlen == 64
__asm__(BEGIN "	addi sp, sp, -16\n"
	      "	sd s0, 0(sp)\n"
	      "	sd ra, 8(sp)\n"
	      "	addi s0, sp, 16\n"
	      "	.cfi_def_cfa s0, 0\n"
	      "	.cfi_offset s0, -16\n"
	      "	.cfi_offset ra, -8\n"
	      "	mv sp, a1\n"
	      "	jalr a0\n"
	      "	addi sp, s0, -16\n"
	      "	.cfi_def_cfa sp, 16\n"
	      "	ld s0, 0(sp)\n"
	      "	ld ra, 8(sp)\n"
	      "	addi sp, sp, 16\n"
	      "	.cfi_def_cfa sp, 0\n"
	      "	.cfi_restore s0\n"
	      "	.cfi_restore ra\n"
	      "	ret\n" END);
#elif defined(__x86_64__)
__asm__(BEGIN "	push %rbp\n"
	      "	mov %rsp, %rbp\n"
	      "	.cfi_def_cfa %rbp, 16\n"
	      "	.cfi_offset %rbp, -16\n"
	      "	mov %rsi, %rsp\n"
	      "	call *%rdi\n"
	      "	leave\n"
	      "	.cfi_def_cfa %rsp, 8\n"
	      "	.cfi_restore %rbp\n"
	      "	ret\n" END);
#else
void call_on_stack(void (*function)(void), void *top)
{
	function();
}
#endif
