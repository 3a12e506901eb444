/* SPDX-License-Identifier: MIT */
/* A call on another stack. swapcontext() would add system calls to each, and cut backtraces short.
 */
#ifndef SIM_STACK_SWITCH_H
#define SIM_STACK_SWITCH_H

/* @top is aligned to 16 bytes. On a processor other than arm64 and x86-64 it is not used. */
void call_on_stack(void (*function)(void), void *top);

#endif
