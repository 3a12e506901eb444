// SPDX-License-Identifier: MIT
/* The operations on a task of the partition. */
#include "module/module.h"
#include "partition_orders.h"
#include "partition_tasks.h"
#include "uapi/partition_requests.h"

static int read_status(const struct task *task, struct hyplet_status *status)
{
	const struct partition_view *view;
	int err = partition_get_view(&view);

	if (!err)
		view_status(view, task->partition_index, status);
	return err;
}

static json_t *make_report(const struct hyplet_status *status)
{
	int64_t ahead_ns = partition_clock_ahead_ns();
	const struct partition_view *view;
	json_t *report;

	if (partition_get_view(&view))
		return NULL;
	report = report_task_by_clock(status, RUNTIME_PARTITION, &machine,
				      view->reports->counter_hz, ahead_ns);
	json_object_set_new(report, "hart", json_integer((json_int_t)view->reports->hart));
	json_object_set_new(report, "clock_ahead_ns", json_integer(ahead_ns));
	if (status->fault.reason == HYPLET_CORE_LOST && *view->trouble.s)
		json_object_set_new(report_get(report, "fault"), "detail",
				    report_text(view->trouble.s, sizeof(view->trouble.s)));
	return report;
}

static int read_trace(const struct task *task, enum hyplet_trace_choice choice,
		      struct hyplet_trace *trace)
{
	const struct partition_view *view;
	int err = partition_get_view(&view);

	if (err)
		return err;
	return view_trace(view, task->partition_index, choice, trace);
}

static int set_params(const struct task *head, const struct hyplet_set *sets)
{
	const struct partition_view *view;
	int err = partition_get_view(&view);

	if (err)
		return err;
	return partition_order_set(view, head->partition_index, sets);
}

static int set_circuit(const struct task *head, const struct hyplet_set_circuit *set)
{
	return set_params(head, set->parts);
}

static int clear_stats(const struct task *task)
{
	const struct partition_view *view;
	int err = partition_get_view(&view);

	if (err)
		return err;
	return partition_order_clear_stats(view, task->partition_index);
}

/* The watcher gets the pages of this task's rings, and no others. */
static int watch(const struct task *task)
{
	struct hyplet_window rings = {
		.offset = partition_reports_bytes(task->partition_index),
		.size = offsetof(struct partition_task, config),
	};

	return module_request(HYPLET_PARTITION_OPEN, &rings, NULL);
}

/* With no descriptors, a client sends all through the daemon. */
static int connect_client(const struct task *task, int fds[CONNECTION_FDS])
{
	return 0;
}

const struct task_ops partition_task_ops = {
	.status = read_status,
	.report = make_report,
	.trace = read_trace,
	.set = set_params,
	.set_circuit = set_circuit,
	.clear_stats = clear_stats,
	.watch = watch,
	.connect = connect_client,
};
