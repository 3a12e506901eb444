// SPDX-License-Identifier: MIT
#include "thread_engine.h"

#include <setjmp.h>

#include "engine/roster.h"
#include "port.h"
#include "thread_daemon.h"

/* The calling thread's engine */
static __thread struct {
	struct engine engine;
	int cpu;
	struct thread_task *tasks[PORT_MAX_JOBS];
	size_t task_count;

	/* All tasks have one fate, so trouble leaves nothing to go on with and jumps right out. */
	sigjmp_buf out_of_engine;
	struct thread_task *culprit;
	struct hyplet_fault trouble;
} own;

static _Noreturn void leave(struct thread_task *culprit, enum hyplet_reason reason, u64 pc,
			    u64 address)
{
	own.culprit = culprit;
	own.trouble = (struct hyplet_fault){
		.reason = reason,
		.time_ns = port_now(&own.engine),
		.pc = pc,
		.address = address,
	};
	siglongjmp(own.out_of_engine, 1);
}

static _Noreturn void leave_hyplet(enum hyplet_reason reason, u64 pc, u64 address)
{
	leave(thread_task_of(own.engine.running), reason, pc, address);
}

void thread_engine_fail(struct thread_task *task, enum hyplet_reason reason)
{
	if (!own.culprit)
		leave(task, reason, 0, 0);
}

enum hyplet_reason thread_engine_do_chores(void)
{
	bool outputs_are_taken = thread_daemon_has_taken_outputs();

	for (unsigned int i = 0; i < own.engine.count; i++) {
		struct thread_task *task = thread_task_of(own.engine.jobs[i]);

		if (outputs_are_taken)
			WRITE_ONCE(task->local.job.mail.stop_at_once, true);
		else if (task->has_broken_line)
			thread_engine_fail(task, HYPLET_DEVICE_GONE);
	}
	/* Someone has unplugged the core, or moved the thread to what may be another task's. */
	if (!outputs_are_taken && sched_getcpu() != own.cpu)
		return HYPLET_CORE_LOST;
	return HYPLET_OK;
}

static void attach_tasks(void)
{
	for (size_t part = 0; part < thread_task_count; part++) {
		struct local_task *task = &thread_tasks[part].local;

		if (task->config.cpu != own.cpu)
			continue;
		own.tasks[own.task_count++] = &thread_tasks[part];
		debounce_install(&task->job, &task->config, &own.engine.base);
		engine_attach(&own.engine, &task->job);
	}
}

static bool calls_any_hyplet_itself(void)
{
	for (size_t i = 0; i < own.task_count; i++)
		if (own.tasks[i]->local.hyplet && !caller_exists(&own.tasks[i]->caller))
			return true;
	return false;
}

/* An engine takes in one job at each round of chores, and must not quit before it has had all. */
static void run_to_end(void)
{
	for (size_t i = 0; i < own.task_count; i++)
		roster_chores(&own.engine, port_now(&own.engine));
	if (own.engine.count)
		engine_run(&own.engine);
}

/* The circuit's other engines hear of it at their next steps. */
static void fail_all_tasks(void)
{
	struct job *culprit = &own.culprit->local.job;

	if (own.trouble.reason == HYPLET_RUNAWAY)
		culprit->counters.over_budget++;
	engine_fail(&own.engine, culprit, &own.trouble);
	for (size_t i = 0; i < own.task_count; i++) {
		struct job *job = &own.tasks[i]->local.job;

		if (!job_has_ended(job))
			roster_follow_circuit(&own.engine, job, port_now(&own.engine));
	}
}

void thread_engine_run(int cpu)
{
	const struct timebase base = local_timebase();

	own.cpu = cpu;
	engine_init(&own.engine, &base);
	own.engine.quit_when_idle = true;
	attach_tasks();

	if (calls_any_hyplet_itself())
		watchdog_start(leave_hyplet);
	if (sigsetjmp(own.out_of_engine, true))
		fail_all_tasks();
	else
		run_to_end();
	watchdog_stop();
	/* After trouble, only jobs that have yet to write their safe_send are left. */
	if (own.engine.count)
		engine_run(&own.engine);

	for (size_t i = 0; i < own.task_count; i++)
		local_task_finish(&own.tasks[i]->local, own.tasks[i]->local.job.ended_at);
}
