// SPDX-License-Identifier: MIT
/* Checks a task file's hyplet, and shows each complaint at its place in the task file. */
#include "task_hyplet.h"

static struct position position_of(const struct taskfile *task,
				   const struct hypfile_complaint *complaint)
{
	if (complaint->topic == HYPFILE_ABOUT_PARAM_NAME)
		return task->params[complaint->param].name_at;
	if (complaint->topic == HYPFILE_ABOUT_PARAM_VALUE)
		return task->params[complaint->param].value_at;
	/* A file that leaves the function to its default has no place for it. */
	if (complaint->topic == HYPFILE_ABOUT_FUNCTION && task->function_at.line)
		return task->function_at;
	return task->hyplet_at;
}

static void add_error(void *context, const struct hypfile_complaint *complaint)
{
	struct taskfile *task = context;

	source_error(task->source, position_of(task, complaint), "%s", complaint->message);
}

struct hypfile *task_hyplet_open(struct taskfile *task, enum read_purpose purpose,
				 const char *stock_directory)
{
	struct hypfile_request request = {
		.name = task->hyplet_file,
		.task_path = task->source->path,
		.stock_directory = stock_directory,
		.function = task->function,
		.config = &task->config,
		.param_count = task->param_count,
		.only_to_check = purpose == READ_TO_CHECK,
		.is_for_simulation = purpose == READ_TO_SIMULATE,
		.runs_in_process = purpose == READ_TO_SIMULATE || task->runtime != RUNTIME_OFFLINE,
		.complain = add_error,
		.context = task,
	};
	struct hypfile *file;

	if (!*task->hyplet_file)
		return NULL;
	if (task->source->error_count < SOURCE_MOST_ERRORS)
		request.complaints_wanted = SOURCE_MOST_ERRORS - task->source->error_count;
	for (size_t i = 0; i < task->param_count; i++) {
		request.params[i].name = task->params[i].name;
		if (!task->params[i].is_wire)
			request.params[i].value = task->params[i].value;
	}
	file = hypfile_open(&request);
	if (file)
		taskfile_apply_hyplet(task, file->budget_ns, file->task_flags);
	return file;
}
