/* SPDX-License-Identifier: GPL-2.0-only */
/* hypRPC to a server with no core of its own: the hyplet runs inside its client's system call. */
#ifndef TRIGGERS_RPC_CALL_H
#define TRIGGERS_RPC_CALL_H

#include "engine/cycle.h"
#include "online_guard.h"

/*
 * Run the server's @function with four @args. Returns 0; -EPIPE if the server has gone; -ENOENT if
 * it has no such function; or the error of online_call(). It is inline because each instruction
 * here is part of every request's round trip.
 */
static __always_inline int rpc_call(struct task *task, long function, const long *args,
				    long *result)
{
	struct job *job = &task->job;
	unsigned long flags = online_lock();
	int err = -EPIPE;

	if (job->phase == JOB_WAITING && !READ_ONCE(task->owner.gone)) {
		u64 now = arch_counter();

		WRITE_ONCE(job->shared->function, function);
		job->start_ns = clock_time_ns(&job->clock, now);
		err = online_call(task, now, job->start_ns, args, result);
		count_call(job);
		if (!err && READ_ONCE(job->shared->function) == HYPLET_NO_FUNCTION)
			err = -ENOENT;
		cycle_done(NULL, job, CYCLE_ON_REQUEST);
	}
	online_unlock(flags);
	return err;
}

#endif
