// SPDX-License-Identifier: MIT
#include "local.h"

#include <setjmp.h>

#include "engine/stats.h"
#include "port.h"
#include "runtime/services.h"

/* A hyplet that waits on the simulated clock would wait for ever, so after a few looks it moves. */
#define FREE_LOOKS 16
#define LOOK_NS 10

struct local local;

static sigjmp_buf way_out;
static struct hyplet_fault trouble;

static long simulated_gettime(void)
{
	static u64 call, looks;
	u64 spent_ns;

	looks = call == local.calls ? looks + 1 : 0;
	call = local.calls;
	spent_ns = looks > FREE_LOOKS ? (looks - FREE_LOOKS) * LOOK_NS : 0;
	if (spent_ns > local.config.budget_ns)
		local_leave(HYPLET_RUNAWAY, (uintptr_t)local.job.call.function, 0);
	return (long)(local.simulated_ns + spent_ns);
}

int local_init(const struct hyplet_config *config, const struct loaded *hyplet,
	       struct hyplet_shared *shared, const struct hyplet_start *limits)
{
	const struct offlet_ops *ops = offlet_builtin(config->offlet);
	struct job *job = &local.job;
	struct hyplet_variables columns;
	struct timebase base;

	timebase_init(&base, 1, 0, 0, 0);
	engine_init(&local.engine, &base);
	if (!ops || job_init(job, config, ops, &base))
		return fail(-EINVAL,
			    "the %s offlet runs only on a held core; use `offletctl run` there",
			    config->offlet);
	job_limit(job, limits, &base);
	job_columns(config, ops, &columns);
	stats_clear(&local.stats[0]);
	job->stats = &local.stats[0];
	job->shared = shared;
	job->columns = hyplet ? 0 : columns.count;
	local.config = *config;
	local.hyplet = hyplet;
	if (hyplet) {
		job->call.function = hyplet->function;
		for (size_t i = 0; i < hyplet->params.count; i++)
			job->params[i] = (u64 *)hyplet->params.at[i].bits;
		loaded_connect(hyplet, shared);
		services_run_locally(shared, local.move_to ? simulated_gettime : NULL);
	}
	local.engine.mail.order = ENGINE_ATTACH;
	local.engine.mail.job = job;
	engine_post(&local.engine);
	return 0;
}

_Noreturn void local_leave(enum hyplet_reason reason, u64 pc, u64 address)
{
	trouble = (struct hyplet_fault){ reason, port_now(&local.engine), pc, address };
	siglongjmp(way_out, 1);
}

void local_run(void)
{
	if (local.hyplet)
		watchdog_start();
	if (!sigsetjmp(way_out, true))
		engine_run(&local.engine);
	WRITE_ONCE(local.calls, 0);
	if (trouble.reason) {
		job_blame(&local.job, &trouble);
		local.job.failed = true;
	}
	job_make_safe(&local.job);
	local.ended_ns =
		port_now(&local.engine) < local.job.end ? port_now(&local.engine) : local.job.end;
	/* Pairs with the acquire in local_status(). */
	smp_store_release(&local.finished, true);
}

void local_stop(void)
{
	WRITE_ONCE(local.stop, true);
}

void local_end_at(u64 ns)
{
	local.simulated_ns = ns;
	local_leave(HYPLET_OK, 0, 0);
}

static void await_engine(void)
{
	while (!engine_has_answered(&local.engine) && !READ_ONCE(local.finished))
		usleep(500);
}

void local_set(const struct hyplet_set *set)
{
	await_engine();
	local.engine.mail.order = ENGINE_SET;
	local.engine.mail.set = *set;
	engine_post(&local.engine);
	await_engine();
}

void local_clear_stats(void)
{
	await_engine();
	local.engine.mail.order = ENGINE_SWAP_STATS;
	local.engine.mail.stats = &local.stats[local.job.stats == &local.stats[0]];
	stats_clear(local.engine.mail.stats);
	engine_post(&local.engine);
	await_engine();
}

static void sample(struct hyplet_variables *to, const struct hyplet_variables *from)
{
	*to = *from;
	for (size_t i = 0; i < from->count; i++)
		to->at[i].bits = READ_ONCE(*(u64 *)from->at[i].bits);
}

void local_status(struct hyplet_status *status)
{
	/* Pairs with the release in local_run(). */
	bool finished = smp_load_acquire(&local.finished);
	const struct hyplet_shared *shared = local.job.shared;

	*status = (struct hyplet_status){
		.state = !finished	  ? HYPLET_RUNNING :
			 local.job.failed ? HYPLET_FAILED :
					    HYPLET_STOPPED,
		.pid = getpid(),
		.ended_ns = finished ? local.ended_ns : 0,
		.lost = READ_ONCE(shared->rows.lost) + READ_ONCE(shared->prints.lost),
		.config = local.config,
	};
	if (local.hyplet) {
		status->digest = local.hyplet->digest;
		sample(&status->values, &local.hyplet->values);
		sample(&status->params, &local.hyplet->params);
	} else {
		job_columns(&local.config, local.job.ops, &status->values);
	}
	job_report(&local.job, status);
	if (finished && status->fault.pc)
		place_find(status->fault.pc, &status->place);
}
