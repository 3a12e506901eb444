// SPDX-License-Identifier: MIT
#include "sim_call.h"

#include <setjmp.h>
#include <signal.h>

#include "hyplet/services.h"
#include "local/watchdog.h"
#include "sim_stack.h"
#include "uapi/ring.h"

/*
 * The clock stands still during a call, so a hyplet that waits on it would wait for ever. After a
 * few looks, each further one shows that hyplet a slightly later time.
 */
#define FREE_LOOKS 16
#define LOOK_NS 10

/* A call that records more rows and prints than this is taken to be endless. */
#define MOST_RECORDS_IN_A_CALL 1000000

/* A sanitizer looks up its report's lines within the call, which can take it seconds. */
#define REPORT_NS (5 * NSEC_PER_SEC)

/* The call that is in progress, or else the latest */
static struct call {
	struct local_task *task;
	u64 start_ns;
	u64 now_ns; /* its first argument */
	long result;
	u64 looks; /* at the clock */
	u64 spent_ns; /* in waiting on the clock */
	u64 records; /* rows and prints */
} call;

/* The latest call that didn't return, and what its task had counted until then */
static struct {
	struct local_task *task;
	struct hyplet_fault fault;
	u64 cycles;
	struct hyplet_counters counters;
	struct job_stats *stats;
} failed;

static void (*drain_rings)(void);
static bool has_several_hyplets;
static sigjmp_buf out_of_call;
static sigset_t usual_signal_mask;

static _Noreturn void abandon_call(enum hyplet_reason reason, u64 pc, u64 address)
{
	if (reason == HYPLET_BAD_ACCESS && sim_stack_is_beyond(address))
		reason = HYPLET_STACK_OVERFLOW;
	failed.fault = (struct hyplet_fault){ .reason = reason, .pc = pc, .address = address };
	siglongjmp(out_of_call, 1);
}

static _Noreturn void abandon_runaway(void)
{
	abandon_call(HYPLET_RUNAWAY, (uintptr_t)call.task->job.call.function, 0);
}

static long simulated_gettime(void)
{
	if (call.looks++ > FREE_LOOKS)
		call.spent_ns += LOOK_NS;
	if (call.spent_ns > local_task_call_limit_ns(call.task))
		abandon_runaway();
	return (long)(call.start_ns + call.spent_ns);
}

static bool has_ring_half_full(const struct hyplet_shared *shared)
{
	return shared->prints.head - shared->prints.tail >= HYPLET_PRINTS / 2 ||
	       shared->rows.head - shared->rows.tail >= row_slots(HYPLET_MAX_VARIABLES) / 2;
}

/* The hyplet is about to record a row or a print. */
static void make_room(void)
{
	if (++call.records > MOST_RECORDS_IN_A_CALL)
		abandon_runaway();
	if (!has_ring_half_full(call.task->job.shared))
		return;
	watchdog_pause();
	sim_stack_do_aside(drain_rings);
	watchdog_resume();
}

static void fill_queue(void)
{
	call.task->before_take(call.task);
}

static void refill(void)
{
	if (call.task->before_take)
		sim_stack_do_aside(fill_queue);
}

void sim_calls_begin(void (*drain)(void), size_t hyplet_count)
{
	has_several_hyplets = hyplet_count > 1;
	drain_rings = drain;
	services_make_room_with(make_room);
	services_refill_with(refill);
	pthread_sigmask(SIG_SETMASK, NULL, &usual_signal_mask);
	watchdog_yield_to_debuggers();
	watchdog_start(abandon_call);
}

void sim_calls_end(void)
{
	/* A hyplet's destructors run at the exit, when its task is gone, and may call services. */
	services_run_locally(NULL, NULL);
	services_make_room_with(NULL);
	services_refill_with(NULL);
	watchdog_stop();
}

/*
 * The engine goes on to count a cycle whose call has failed, but a simulation's report has only the
 * cycles that were completed. So this notes the counts, and gives the job statistics that nobody
 * reads. sim_call_task_has_ended() puts both back, before any other job runs.
 */
static void set_counts_aside(struct local_task *task)
{
	struct job *job = &task->job;

	failed.task = task;
	failed.cycles = job->io.cycle;
	failed.counters = job->counters;
	failed.stats = job->stats;
	job_use_stats(job, local_task_spare_stats(task));
}

void sim_call_task_has_ended(struct local_task *task)
{
	struct job *job = &task->job;

	if (task != failed.task)
		return;
	job->io.cycle = failed.cycles;
	job->counters.missed = failed.counters.missed;
	job->counters.overruns = failed.counters.overruns;
	job->counters.extra_calls = failed.counters.extra_calls;
	job->stats = failed.stats;
	failed.task = NULL;
}

static struct port_outcome end_failed_call(void)
{
	watchdog_end_call();
	sim_stack_was_left();
	/* A jump out of a signal's handler leaves that signal blocked. */
	pthread_sigmask(SIG_SETMASK, &usual_signal_mask, NULL);
	if (failed.fault.reason == HYPLET_RUNAWAY)
		call.task->job.counters.over_budget++;
	set_counts_aside(call.task);
	return (struct port_outcome){ .returned = false };
}

static void call_hyplet(void)
{
	call.result = local_task_call(call.task, call.now_ns);
}

struct port_outcome sim_call(struct local_task *task, u64 start_ns, u64 now_ns)
{
	struct hyplet_shared *shared = task->job.shared;
	bool is_sanitized = task->hyplet->is_sanitized;

	call = (struct call){ .task = task, .start_ns = start_ns, .now_ns = now_ns };
	services_run_locally(shared, simulated_gettime);

	/* It doesn't save the signal mask, since that would add a system call to every cycle. */
	if (sigsetjmp(out_of_call, false))
		return end_failed_call();
	watchdog_begin_call(local_task_call_limit_ns(task) + (is_sanitized ? REPORT_NS : 0));
	sim_stack_call(call_hyplet, is_sanitized);
	watchdog_end_call();

	if (call.spent_ns > task->job.budget)
		task->job.counters.over_budget++;
	/* Each has a ring of its own, so only this keeps their prints in the order of time. */
	if (has_several_hyplets && shared->prints.head != shared->prints.tail)
		drain_rings();
	return (struct port_outcome){ .returned = true, .result = call.result };
}

u64 sim_call_spent_ns(void)
{
	return call.spent_ns;
}

void sim_call_explain(struct hyplet_fault *fault)
{
	fault->reason = failed.fault.reason;
	fault->pc = failed.fault.pc;
	fault->address = failed.fault.address;
}
