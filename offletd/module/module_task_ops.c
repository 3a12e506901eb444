// SPDX-License-Identifier: MIT
/* The operations on a task that runs in hyplet.ko. Most are one request with the task's id. */
#include "common/feed/refusal.h"
#include "module.h"
#include "tasks/tasks.h"

static int request_by_id(unsigned long command, const struct task *task)
{
	__u32 id = task->id;

	return module_request(command, &id, NULL);
}

static int read_status(const struct task *task, struct hyplet_status *status)
{
	return module_status(task->id, status);
}

static json_t *make_report(const struct hyplet_status *status)
{
	return report_task(status, RUNTIME_OFFLINE, &machine, module_counter_hz());
}

static int read_trace(const struct task *task, enum hyplet_trace_choice choice,
		      struct hyplet_trace *trace)
{
	struct hyplet_trace_query query = {
		.id = task->id,
		.choice = choice,
		.trace = (uintptr_t)trace,
	};

	return module_request(HYPLET_TRACE, &query, NULL);
}

static int check_settable(void)
{
	return module_check(HYPLET_SET);
}

static int set_params(const struct task *task, const struct hyplet_set *set)
{
	struct hyplet_set request = *set;

	request.id = task->id;
	return module_request(HYPLET_SET, &request, NULL);
}

static int set_circuit(const struct task *head, const struct hyplet_set_circuit *set)
{
	struct hyplet_set_circuit request = *set;

	request.id = head->id;
	return module_request(HYPLET_SET_CIRCUIT, &request, NULL);
}

static int clear_stats(const struct task *task)
{
	return request_by_id(HYPLET_CLEAR_STATS, task);
}

static int watch(const struct task *task)
{
	return request_by_id(HYPLET_WATCH, task);
}

static int open_feed(const struct task *task)
{
	int fd, err = module_check(HYPLET_OPEN_FEED);

	if (err)
		return err;
	fd = request_by_id(HYPLET_OPEN_FEED, task);
	return fd < 0 ? feed_refusal(fd, task->name) : fd;
}

static int connect_client(const struct task *task, int fds[CONNECTION_FDS])
{
	int fd = request_by_id(HYPLET_CONNECT, task);

	if (fd < 0)
		return fd;
	fds[CONNECTION_NEWS] = fd;
	return 0;
}

static int stop(const struct task *task)
{
	return request_by_id(HYPLET_STOP, task);
}

/* The module doesn't say whether a task that has ended keeps its outputs, but gpiolib does. */
static bool part_holds_outputs(const struct hyplet_config *config)
{
	for (size_t i = 0; i < config->output_count && i < HYPLET_MAX_PINS; i++) {
		struct gpio_line line;
		struct text name;

		snprintf(name.s, sizeof(name.s), "%s:%u", config->outputs[i].chip,
			 config->outputs[i].offset);
		/* A line that is in use counts as free only if a task of this name has it. */
		if (!gpio_line_find(name.s, &line) && line.used &&
		    !gpio_line_check_free(&line, name.s, config->name))
			return true;
	}
	return false;
}

static bool holds_outputs(const struct task *task, const struct hyplet_config *config)
{
	static struct hyplet_status status;
	struct task *parts[HYPLET_MAX_PARTS];
	int count = task_parts(task, parts);

	for (int part = 1; part < count; part++)
		if (!read_status(parts[part], &status) && part_holds_outputs(&status.config))
			return true;
	return part_holds_outputs(config);
}

/* An older module refuses this request, but such a module keeps no outputs after a stop either. */
static void release_outputs(const struct task *task)
{
	struct hyplet_keep keep_nothing = { .id = task->id };

	module_request(HYPLET_KEEP_OUTPUTS, &keep_nothing, NULL);
}

static int forget(const struct task *task)
{
	int err = request_by_id(HYPLET_FORGET, task);

	if (err == -EBUSY)
		return fail(
			err,
			"task %s was lost with its core, which may still touch its lines; reboot",
			task->name);
	return err;
}

const struct task_ops module_task_ops = {
	.status = read_status,
	.report = make_report,
	.trace = read_trace,
	.check_settable = check_settable,
	.set = set_params,
	.set_circuit = set_circuit,
	.clear_stats = clear_stats,
	.watch = watch,
	.open_feed = open_feed,
	.connect = connect_client,
	.stop = stop,
	.holds_outputs = holds_outputs,
	.release_outputs = release_outputs,
	.forget = forget,
};
