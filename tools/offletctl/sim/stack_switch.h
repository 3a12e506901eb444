/* SPDX-License-Identifier: MIT */
/* A call on another stack. swapcontext() would add system calls to each, and cut backtraces short.
 */
#ifndef SIM_STACK_SWITCH_H
#define SIM_STACK_SWITCH_H

/* @top is aligned to 16 bytes. Only arm64, riscv64 and x86-64 use it. */
void call_on_stack(void (*function)(void), void *top);

#endif
