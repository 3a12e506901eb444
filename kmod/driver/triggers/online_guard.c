// SPDX-License-Identifier: GPL-2.0-only
/*
 * An online hyplet runs with interrupts masked, so its own core can't stop it. Every online core
 * has a timer that looks at the call in progress, and cuts off one that is over its budget.
 */
#include "online_guard.h"

#include <linux/cpu.h>

#include "engine/circuit.h"
#include "support/support.h"

#define GUARD_NS NSEC_PER_MSEC

struct online online;

static DEFINE_PER_CPU(struct hrtimer, guards);
static unsigned int guarded_tasks;
static int guard_state;

/* The call that this core's guard last found over its budget, and when it first did */
struct slow_call {
	s64 call;
	u64 since;
};

static DEFINE_PER_CPU(struct slow_call, slow_calls);

/* The grace counts from when a guard notices, so that a stall of the whole machine uses none. */
static bool is_runaway(s64 call)
{
	struct slow_call *slow_call = this_cpu_ptr(&slow_calls);
	u64 now = arch_counter();

	if (now < READ_ONCE(online.budget_ends_at))
		return false;
	if (slow_call->call != call)
		*slow_call = (struct slow_call){ .call = call, .since = now };
	return now - slow_call->since >= READ_ONCE(online.grace);
}

static void enforce_budget(void)
{
	/* Pairs with the release in online_call(): `caller` and the times are this call's. */
	s64 seen = atomic64_read_acquire(&online.call);

	if (seen % ONLINE_STAGES != ONLINE_CALLING || !is_runaway(seen) ||
	    atomic64_cmpxchg(&online.call, seen, seen - ONLINE_CALLING + ONLINE_CUTTING) != seen)
		return;
	arch_space_cut(&online.caller->image->space);
	/*
	 * Pairs with the acquire in online_restore_table(): the table is empty before it is
	 * restored.
	 */
	atomic64_set_release(&online.call, seen - ONLINE_CALLING + ONLINE_CUT);
}

/* A core that waits here takes no timer interrupt, so it must do the guard's work itself. */
void online_wait_for_lock(void)
{
	/* Pairs with the release in online_unlock(). */
	while (atomic_cmpxchg_acquire(&online.busy, 0, 1)) {
		enforce_budget();
		cpu_relax();
	}
}

void online_restore_table(s64 idle)
{
	/* Pairs with the release in enforce_budget(). */
	atomic64_cond_read_acquire(&online.call, VAL % ONLINE_STAGES == ONLINE_CUT);
	arch_space_restore(&online.caller->image->space);
	atomic64_set(&online.call, idle);
}

int online_call_failed(struct job *job, s64 calling, u64 syndrome, u64 pc)
{
	struct hyplet_fault fault = {};
	bool cut;

	arch_explain(&job->call.frame, syndrome, pc, &fault);
	cut = online_end_call(calling);
	if (cut)
		fault = (struct hyplet_fault){ .reason = HYPLET_RUNAWAY, .pc = pc };
	fault.time_ns = clock_time_ns(&job->clock, arch_counter());
	job_blame(job, &fault);
	WRITE_ONCE(job->shared->asks, 0);
	return cut ? -ETIME : -EFAULT;
}

static enum hrtimer_restart guard_tick(struct hrtimer *timer)
{
	enforce_budget();
	hrtimer_forward_now(timer, GUARD_NS);
	return HRTIMER_RESTART;
}

static int guard_start(unsigned int cpu)
{
	hard_timer_init(per_cpu_ptr(&guards, cpu), guard_tick);
	hrtimer_start(per_cpu_ptr(&guards, cpu), GUARD_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

/* Also the veto on unplugging the last core that could enforce a budget. */
static int guard_stop(unsigned int cpu)
{
	if (READ_ONCE(guarded_tasks) && num_online_cpus() <= 2)
		return -EBUSY;
	hrtimer_cancel(per_cpu_ptr(&guards, cpu));
	return 0;
}

static unsigned int online_tasks;

DEFINE_LOCK_GUARD_0(hotplug, cpus_read_lock(), cpus_read_unlock())

int online_claim(struct task *task, char *why)
{
	bool guarded = !(task->config.flags & HYPLET_TASK_UNGUARDED);
	int err = arch_online_check(why);

	if (err)
		return err;
	guard(hotplug)();
	if (guarded && num_online_cpus() < 2)
		return refuse(
			why, -EDEADLK,
			"Linux has one core, so none could stop an endless hyplet; free a second one, or accept that with `unguarded`");
	if (!online_tasks) {
		guard_state = cpuhp_setup_state_cpuslocked(CPUHP_AP_ONLINE_DYN, "offlet:guard",
							   guard_start, guard_stop);
		if (guard_state < 0)
			return guard_state;
	}
	online_tasks++;
	guarded_tasks += guarded;
	task->claimed_online = true;
	return 0;
}

void online_release(struct task *task)
{
	if (!task->claimed_online)
		return;
	task->claimed_online = false;
	guarded_tasks -= !(task->config.flags & HYPLET_TASK_UNGUARDED);
	if (!--online_tasks)
		cpuhp_remove_state(guard_state);
}

void online_begin(struct task *task)
{
	struct job *job = &task->job;

	guard(online)();
	job_begin(job, arch_counter());
	WRITE_ONCE(job->due, job_deadline(job));
	online_prepare(job);
	job->phase = JOB_WAITING;
}

void online_finish(struct job *job)
{
	u64 now = arch_counter();

	job_make_safe(job);
	if (job->part && job->failed)
		circuit_fail(job->part->circuit);
	if (job->period && !job->failed)
		job->counters.missed += job_skip_to_end(job, now);
	job_let_go(job);
}

void online_end(struct task *task)
{
	guard(online)();
	if (task->job.phase == JOB_WAITING)
		online_finish(&task->job);
}
