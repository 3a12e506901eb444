// SPDX-License-Identifier: MIT
#include "thread_engine.h"

#include <setjmp.h>

#include "uapi/histogram.h"
#include "port.h"
#include "hyplet/services.h"

/* A hyplet that waits on the simulated clock would wait for ever, so after a few looks it moves. */
#define FREE_LOOKS 16
#define LOOK_NS 10
/* Likewise for one that keeps asking for another call at once */
#define LEAST_WAIT_NS 100

struct local local;

static sigjmp_buf way_out;
static struct hyplet_fault trouble;

static long simulated_gettime(void)
{
	static u64 call, looks;

	looks = call == local.calls ? looks + 1 : 0;
	call = local.calls;
	if (looks > FREE_LOOKS)
		local.spent_ns += LOOK_NS;
	if (local.spent_ns > local.config.budget_ns + local.config.grace_ns)
		local_leave(HYPLET_RUNAWAY, (uintptr_t)local.job.call.function, 0);
	return (long)(local.simulated_ns + local.spent_ns);
}

int local_init(const struct hyplet_config *config, const struct loaded *hyplet,
	       struct hyplet_shared *shared, const struct hyplet_start *limits)
{
	struct job *job = &local.job;
	struct timebase base;
	struct job_parts parts = {
		.config = config,
		.ops = offlet_builtin(config->offlet),
		.base = &base,
		.shared = shared,
		.stats = &local.stats[0],
	};

	timebase_init(&base, 1, 0, 0, 0);
	engine_init(&local.engine, &base);
	if (!parts.ops || job_init(job, &local.snapshot, &parts))
		return fail(-EINVAL,
			    "the %s offlet runs only on a held core; use `offletctl run` there",
			    config->offlet);
	job_limit(job, limits, &base);
	local.config = *config;
	local.hyplet = hyplet;
	if (hyplet) {
		job->call.function = hyplet->function;
		local.snapshot.values = hyplet->values;
		local.snapshot.params = hyplet->params;
		for (size_t i = 0; i < hyplet->values.count; i++)
			job->values[i] = (u64 *)hyplet->values.at[i].bits;
		for (size_t i = 0; i < hyplet->params.count; i++)
			job->params[i] = (u64 *)hyplet->params.at[i].bits;
		loaded_connect(hyplet, shared);
		services_run_locally(shared, local.move_to ? simulated_gettime : NULL);
	}
	local.end_ns = JOB_NEVER;
	local.engine.least_wait = local.move_to ? LEAST_WAIT_NS : 0;
	local.engine.quit_when_idle = true;
	engine_attach(&local.engine, job);
	return 0;
}

_Noreturn void local_leave(enum hyplet_reason reason, u64 pc, u64 address)
{
	trouble = (struct hyplet_fault){ reason, port_now(&local.engine), pc, address };
	siglongjmp(way_out, 1);
}

void local_run(void)
{
	debounce_install(&local.job, &local.config, &local.engine.base);
	if (local.hyplet)
		watchdog_start();
	if (!sigsetjmp(way_out, true))
		engine_run(&local.engine);
	WRITE_ONCE(local.calls, 0);
	if (trouble.reason) {
		job_blame(&local.job, &trouble);
		local.job.failed = true;
	}
	if (trouble.reason == HYPLET_RUNAWAY)
		local.job.counters.over_budget++;
	if (job_has_ended(&local.job)) {
		local.ended_ns = local.job.ended_at;
	} else {
		job_make_safe(&local.job);
		local.ended_ns = port_now(&local.engine);
	}
	/* Pairs with the acquire in local_status(). */
	smp_store_release(&local.finished, true);
}

void local_stop(void)
{
	WRITE_ONCE(local.job.mail.stop_cleanly, true);
}

void local_end_at(u64 ns)
{
	struct job *job = &local.job;

	local.end_ns = ns;
	if (job->stopping || ns >= job->end)
		return;
	job->end = job->finish_at = ns;
	if (job->phase == JOB_TIMED && job->due >= ns) {
		job->step = JOB_FINISH;
		job->due = ns;
	}
}

static void give_order(enum job_order order)
{
	job_post(&local.job, order);
	while (!job_has_answered(&local.job) && !READ_ONCE(local.finished))
		usleep(500);
}

void local_set(const struct hyplet_set *set)
{
	local.job.mail.set = *set;
	give_order(JOB_SET);
}

void local_clear_stats(void)
{
	local.job.mail.stats = &local.stats[local.job.stats == &local.stats[0]];
	stats_clear(local.job.mail.stats);
	give_order(JOB_SWAP_STATS);
}

void local_status(struct hyplet_status *status)
{
	/* Pairs with the release in local_run(). */
	bool finished = smp_load_acquire(&local.finished);

	*status = (struct hyplet_status){
		.state = !finished	  ? HYPLET_RUNNING :
			 local.job.failed ? HYPLET_FAILED :
					    HYPLET_STOPPED,
		.pid = getpid(),
		.ended_ns = finished ? local.ended_ns : 0,
		.config = local.config,
	};
	if (local.hyplet)
		status->digest = local.hyplet->digest;
	job_take_snapshot(&local.job, &local.snapshot);
	job_report(&local.job, &local.snapshot, status);
	if (finished && status->fault.pc)
		place_find(status->fault.pc, &status->place);
}
