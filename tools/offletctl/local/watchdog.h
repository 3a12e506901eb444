/* SPDX-License-Identifier: MIT */
/* Catches the faults of hyplets that run in this process, and their calls that never end. */
#ifndef LOCAL_WATCHDOG_H
#define LOCAL_WATCHDOG_H

#include <pthread.h>

#include "include/freestanding.h"
#include "uapi/abi.h"

/* It runs, often in a signal handler, on the hyplet's thread, and must jump out rather than return.
 */
typedef void (*watchdog_handler)(enum hyplet_reason reason, u64 pc, u64 address);

/*
 * Watch the calling thread, beside any others, until it calls watchdog_stop(). It must do that
 * before it ends. A fault outside a hyplet's call still ends the process.
 */
void watchdog_start(watchdog_handler handler);
void watchdog_stop(void);

/* Put these around each call. @limit_ns is its budget and its grace. */
void watchdog_begin_call(u64 limit_ns);
void watchdog_end_call(void);

/* Put these around work that this program does in the middle of a call, which may block. */
void watchdog_pause(void);
void watchdog_resume(void);

/* End the calling thread's call as a fault. Between calls this returns. */
void watchdog_fail_call(enum hyplet_reason reason, u64 pc);

/*
 * From now on, cut off no call while a debugger is attached. It is for the simulator, which has no
 * real outputs and only one watched thread.
 */
void watchdog_yield_to_debuggers(void);

/* End the call that the watched @thread is in, as a runaway. Between calls this does nothing. */
void watchdog_cut_off(pthread_t thread);

#endif
