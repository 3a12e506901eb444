// SPDX-License-Identifier: MIT
#include "thread_engine.h"

#include <setjmp.h>

#include "hyplet/services.h"
#include "port.h"
#include "uapi/histogram.h"

#define ANSWER_POLL_US 500

struct local_task thread_task;

static struct engine engine;
static void (*runner_chores)(void);

/* With one task there is nothing to go on with, so any trouble jumps out of the whole engine. */
static sigjmp_buf out_of_engine;
static struct hyplet_fault trouble;

int thread_engine_init(const struct hyplet_config *config, const struct loaded *hyplet,
		       struct hyplet_shared *shared, const struct hyplet_start *limits,
		       void (*chores)(void))
{
	const struct timebase base = local_timebase();
	int err = local_task_init(&thread_task, config, hyplet, shared, limits);

	if (err)
		return err;
	runner_chores = chores;
	engine_init(&engine, &base);
	engine.quit_when_idle = true;
	engine_attach(&engine, &thread_task.job);
	return 0;
}

void thread_engine_do_chores(void)
{
	runner_chores();
}

static _Noreturn void leave_with_fault(enum hyplet_reason reason, u64 pc, u64 address)
{
	trouble = (struct hyplet_fault){
		.reason = reason,
		.time_ns = port_now(&engine),
		.pc = pc,
		.address = address,
	};
	siglongjmp(out_of_engine, 1);
}

_Noreturn void thread_engine_leave(enum hyplet_reason reason)
{
	leave_with_fault(reason, 0, 0);
}

void thread_engine_run(void)
{
	struct job *job = &thread_task.job;

	debounce_install(job, &thread_task.config, &engine.base);
	services_run_locally(job->shared, NULL);
	if (thread_task.hyplet)
		watchdog_start(leave_with_fault);
	if (!sigsetjmp(out_of_engine, true))
		engine_run(&engine);
	watchdog_stop();

	if (trouble.reason) {
		job_blame(job, &trouble);
		job->failed = true;
	}
	if (trouble.reason == HYPLET_RUNAWAY)
		job->counters.over_budget++;
	if (job_has_ended(job)) {
		local_task_finish(&thread_task, job->ended_at);
		return;
	}
	job_make_safe(job);
	local_task_finish(&thread_task, port_now(&engine));
}

static void give_order(enum job_order order)
{
	job_post(&thread_task.job, order);
	while (!job_has_answered(&thread_task.job) && !READ_ONCE(thread_task.finished))
		usleep(ANSWER_POLL_US);
}

void thread_engine_set(const struct hyplet_set *set)
{
	thread_task.job.mail.set = *set;
	give_order(JOB_SET);
}

void thread_engine_clear_stats(void)
{
	struct hyplet_stats *spare = local_task_spare_stats(&thread_task);

	stats_clear(spare);
	thread_task.job.mail.stats = spare;
	give_order(JOB_SWAP_STATS);
}
