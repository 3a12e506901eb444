/* SPDX-License-Identifier: MIT */
/* The signals that ask offletctl to end. */
#ifndef OFFLETCTL_INTERRUPTS_H
#define OFFLETCTL_INTERRUPTS_H

#include <signal.h>

/* From now on SIGINT, SIGTERM and SIGHUP set this and call @stop, and SIGPIPE is ignored. */
extern volatile sig_atomic_t interrupted;
void catch_interrupts(void (*stop)(void));

/*
 * The same, but a process that is still there @seconds after the signal dies of it. That ends a
 * wait on anything: a full pipe, a FIFO, a silent daemon. It is not for a task with real outputs.
 */
#define SECONDS_TO_FINISH 2
void catch_interrupts_for(unsigned int seconds, void (*stop)(void));

#endif
