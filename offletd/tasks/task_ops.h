/* SPDX-License-Identifier: MIT */
/*
 * What differs between a task in hyplet.ko, one in a thread of its own process, and one in the
 * partition. The functions of tasks.c make the checks that are common to all, such as that the task
 * runs, and then call these. A partition's task lacks open_feed(), stop() and those for a task that
 * has ended, since Linux may do none of that to it.
 *
 * Each part of a circuit is a task of its own here. status(), trace(), clear_stats(), watch() and
 * open_feed() are called for any part and concern that part alone. The others get the head, and act
 * on the whole circuit.
 */
#ifndef OFFLETD_TASK_OPS_H
#define OFFLETD_TASK_OPS_H

#include "common/client/client_protocol.h"
#include "common/report/report.h"
#include "common/report/traces.h"

struct task;

struct task_ops {
	int (*status)(const struct task *task, struct hyplet_status *status);

	/* The report of one part, or NULL if out of memory */
	json_t *(*report)(const struct hyplet_status *status);

	/* @trace is from trace_new(). Its count is 0 afterwards if nothing has been recorded. */
	int (*trace)(const struct task *task, enum hyplet_trace_choice choice,
		     struct hyplet_trace *trace);

	/* Fails if no parameter can be set, whatever its name. Optional. */
	int (*check_settable)(void);

	/* These are for a task that is live. watch() returns a descriptor that maps its rings. */
	int (*set)(const struct task *task, const struct hyplet_set *set); /* of a lone task */
	int (*set_circuit)(const struct task *head, const struct hyplet_set_circuit *set);
	int (*clear_stats)(const struct task *task);
	int (*watch)(const struct task *task);
	int (*open_feed)(const struct task *task); /* returns a sender's descriptor */
	int (*stop)(const struct task *task);

	/* For any part that is live. The caller closes what is put in @fds, even after a failure.
	 */
	int (*connect)(const struct task *task, int fds[CONNECTION_FDS]);

	/* These are for a task that has ended. @config is the one in the task's status. */
	bool (*holds_outputs)(const struct task *task, const struct hyplet_config *config);
	void (*release_outputs)(const struct task *task);

	/* Drops a record that is kept outside the daemon, before the task is removed. Optional. */
	int (*forget)(const struct task *task);
};

extern const struct task_ops module_task_ops, thread_task_ops, partition_task_ops;

#endif
