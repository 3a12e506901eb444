// SPDX-License-Identifier: MIT
#include "caller.h"

#include <sys/param.h>

#include "hyplet/services.h"
#include "local/watchdog.h"

/* Several calls may be interrupted at once. The one that the engine waits for must get the core. */
#define FIRST_PRIORITY (ENGINE_PRIORITY - 1)
#define WAITING_PRIORITY (ENGINE_PRIORITY - 2)

/* In a caller's thread: that caller */
static __thread struct caller *self;

/* In an engine's thread: the caller that it waited for last */
static __thread struct caller *latest;

static _Noreturn void abandon_call(enum hyplet_reason reason, u64 pc, u64 address)
{
	self->ended_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	watchdog_end_call();
	self->fault = (struct hyplet_fault){ .reason = reason, .pc = pc, .address = address };
	siglongjmp(self->out_of_call, 1);
}

/* The look at is_dismissed is inside the call, so that caller_dismiss() can't miss both. */
static void make_calls(struct caller *caller)
{
	while (!READ_ONCE(caller->is_dismissed)) {
		await_post(&caller->asked);
		watchdog_begin_call(local_task_call_limit_ns(caller->task));
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		WRITE_ONCE(caller->began_ns, clock_ns(CLOCK_MONOTONIC_RAW));
		if (!READ_ONCE(caller->is_dismissed))
			caller->result = local_task_call(caller->task, caller->now_ns);
		caller->ended_ns = clock_ns(CLOCK_MONOTONIC_RAW);
		watchdog_end_call();
		sem_post(&caller->done);
	}
}

/* A fault ends the task, so no call follows one. */
static void *run_caller(void *data)
{
	self = data;
	services_run_locally(self->task->job.shared, NULL);
	watchdog_start(abandon_call);
	sem_post(&self->done);
	if (sigsetjmp(self->out_of_call, true))
		sem_post(&self->done);
	else
		make_calls(self);
	watchdog_stop();
	return NULL;
}

int caller_spawn(struct caller *caller, struct local_task *task, int cpu)
{
	cpu_set_t only;
	int err;

	caller->task = task;
	sem_init(&caller->asked, false, 0);
	sem_init(&caller->done, false, 0);
	err = spawn_thread(&caller->thread, run_caller, caller, WAITING_PRIORITY);
	if (err) {
		caller->task = NULL;
		return err;
	}
	await_post(&caller->done);
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	err = pthread_setaffinity_np(caller->thread, sizeof(only), &only);
	if (err)
		return fail(-err, "can't put a thread on CPU %d: %s; name a cpu that is online",
			    cpu, strerror(err));
	return 0;
}

/* While no two calls overlap, this makes no system call. */
static void put_first(struct caller *caller)
{
	if (latest && latest != caller && latest->is_in_call) {
		pthread_setschedprio(latest->thread, WAITING_PRIORITY);
		latest->is_first = false;
	}
	if (!caller->is_first)
		pthread_setschedprio(caller->thread, FIRST_PRIORITY);
	caller->is_first = true;
	latest = caller;
}

/* Returns whether the call is over. No wait can be timed by the engine's raw clock. */
static bool await_end_of_call(struct caller *caller, u64 now_ns, u64 until_ns)
{
	u64 at_ns = clock_ns(CLOCK_MONOTONIC) + MAX(until_ns, now_ns) - now_ns;
	const struct timespec at = {
		.tv_sec = (time_t)(at_ns / NSEC_PER_SEC),
		.tv_nsec = (long)(at_ns % NSEC_PER_SEC),
	};

	return !TEMP_FAILURE_RETRY(sem_clockwait(&caller->done, CLOCK_MONOTONIC, &at));
}

/* The hyplet has had the core between these two times, as far as it had been entered. */
static void charge(struct caller *caller, u64 from_ns, u64 to_ns)
{
	u64 began_ns = READ_ONCE(caller->began_ns);

	from_ns = MAX(from_ns, began_ns);
	if (began_ns && to_ns > from_ns)
		caller->spent_ns += to_ns - from_ns;
}

struct port_outcome caller_resume(struct caller *caller)
{
	struct job *job = &caller->task->job;
	u64 from_ns;

	put_first(caller);
	from_ns = clock_ns(CLOCK_MONOTONIC_RAW);
	if (!await_end_of_call(caller, from_ns, job->interrupt_at)) {
		charge(caller, from_ns, clock_ns(CLOCK_MONOTONIC_RAW));
		return (struct port_outcome){ .syndrome = CALL_WAS_INTERRUPTED };
	}
	caller->is_in_call = false;
	charge(caller, from_ns, caller->ended_ns);
	if (caller->spent_ns > job->budget || caller->fault.reason == HYPLET_RUNAWAY)
		job->counters.over_budget++;
	return (struct port_outcome){ .returned = !caller->fault.reason, .result = caller->result };
}

struct port_outcome caller_call(struct caller *caller, u64 now_ns)
{
	caller->now_ns = now_ns;
	caller->spent_ns = 0;
	caller->began_ns = 0;
	caller->is_in_call = true;
	sem_post(&caller->asked);
	return caller_resume(caller);
}

void caller_dismiss(struct caller *caller)
{
	if (!caller_exists(caller) || caller->is_dismissed)
		return;
	WRITE_ONCE(caller->is_dismissed, true);
	if (caller->is_in_call)
		watchdog_cut_off(caller->thread);
	caller->is_in_call = false;
	sem_post(&caller->asked);
}
