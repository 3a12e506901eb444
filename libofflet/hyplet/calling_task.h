/* SPDX-License-Identifier: MIT */
/* Which task a service is called for, for services.c alone to include. */
#ifndef HYPLET_CALLING_TASK_H
#define HYPLET_CALLING_TASK_H

#include "arch/processor.h"
#include "include/freestanding.h"
#include "uapi/abi.h"

/*
 * Each thread calls its own hyplets. A held core has no thread-local storage, so only functions
 * that are noinline may name these: the compiler could otherwise load them ahead of the test.
 */
#define per_thread __thread __attribute__((tls_model("initial-exec")))
static per_thread struct hyplet_shared *local_task;

static noinline struct hyplet_shared *task_locally(void)
{
	return local_task;
}

/* NULL in a thread of Linux's that runs no hyplet */
static struct hyplet_shared *any_calling_task(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	return shared ? shared : task_locally();
}

#endif
