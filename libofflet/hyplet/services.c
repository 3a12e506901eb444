// SPDX-License-Identifier: MIT
/* The process's table of services, and what they do for a task that runs in one of its threads. */
#include "services.h"

#include <time.h>

#include "include/freestanding.h"
#include "services/arch/processor.h"
#include "uapi/abi.h"

/*
 * Each thread calls its own hyplets. A held core has no thread-local storage, so only functions
 * that are noinline may name these: the compiler could otherwise load them ahead of the test.
 */
#define per_thread __thread __attribute__((tls_model("initial-exec")))
static per_thread struct hyplet_shared *local_task;
static per_thread long (*local_gettime)(void);
static per_thread void (*local_leave_assertion)(uint64_t pc);

static void (*local_make_room)(void);
static void (*local_refill)(void);

void services_run_locally(struct hyplet_shared *shared, long (*gettime)(void))
{
	local_task = shared;
	local_gettime = gettime;
}

void services_refill_with(void (*refill)(void))
{
	local_refill = refill;
}

void services_make_room_with(void (*make_room)(void))
{
	local_make_room = make_room;
}

void services_leave_assertions_with(void (*leave)(uint64_t pc))
{
	local_leave_assertion = leave;
}

static noinline struct hyplet_shared *task_locally(void)
{
	return local_task;
}

static struct hyplet_shared *any_calling_task(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	return shared ? shared : task_locally();
}

static noinline struct hyplet_shared *local_task_with_room(void)
{
	if (local_make_room)
		local_make_room();
	return READ_ONCE(local_task);
}

static noinline struct hyplet_shared *local_task_with_rows(void)
{
	if (local_refill)
		local_refill();
	return READ_ONCE(local_task);
}

/* Out of line, so that a held core's hyp_gettime() needs no stack frame. */
static noinline long gettime_locally(void)
{
	struct timespec now;

	if (local_gettime)
		return local_gettime();
	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static noinline void leave_assertion_locally(uint64_t pc)
{
	if (local_leave_assertion)
		local_leave_assertion(pc);
}

static struct hyplet_assertion *place_for_assertion(struct hyplet_shared *shared)
{
	return &shared->assertion;
}

#include "services/own_services.h"
