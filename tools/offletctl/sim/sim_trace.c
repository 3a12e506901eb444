// SPDX-License-Identifier: MIT
#include "sim_trace.h"

#include "output/trace_rows.h"

static int attach_recorders(struct sim_trace *trace, struct sim_file *file)
{
	bool has_recorder = false;

	for (size_t i = 0; i < file->part_count; i++) {
		struct local_task *task = &file->parts[i]->task;
		size_t bytes = local_task_recorder_bytes(task);
		void *memory;

		if (!bytes)
			continue;
		if (posix_memalign(&memory, _Alignof(struct recorder), bytes))
			return fail_memory();
		trace->recorders[i] = memset(memory, 0, bytes);
		recorder_attach(&task->job, &task->snapshot, &task->config, memory);
		has_recorder = true;
	}
	if (!has_recorder)
		return trace_explain_absence(&file->parts[0]->task.config, false, false);
	return 0;
}

int sim_trace_open(struct sim_trace *trace, struct sim_file *file, const char *path,
		   const char *const *taken)
{
	const struct options to_path = { .output = path, .clock = CLOCK_MONOTONIC_RAW };
	int err = attach_recorders(trace, file);

	if (!err)
		err = rows_open(&trace->rows, &to_path, false, taken);
	if (!err && !trace->rows.sink.path)
		return fail(
			-EINVAL,
			"--trace can't share stdout with the rows or the report; give it a file");
	return err;
}

/* No cycle is late here, so with no failure the last cycles tell the most. */
int sim_trace_write(struct sim_trace *trace, const struct sim_file *file)
{
	auto_free struct hyplet_trace *best = trace_new();
	auto_free struct hyplet_trace *next = trace_new();

	if (!best || !next)
		return fail_memory();
	for (size_t i = 0; i < file->part_count; i++) {
		const struct local_task *task = &file->parts[i]->task;

		if (!trace->recorders[i])
			continue;
		recorder_read(trace->recorders[i], true, next);
		next->fault = task->job.fault;
		COPY_TEXT(next->task, task->config.name);
		trace_keep_better(&best, &next);
	}
	if (!best->count)
		return trace_explain_absence(&file->parts[0]->task.config, true, true);
	return trace_rows_write(&trace->rows, best, TRACE_SIMULATED);
}

void sim_trace_close(struct sim_trace *trace)
{
	rows_close(&trace->rows);
	for (size_t i = 0; i < ARRAY_SIZE(trace->recorders); i++)
		free(trace->recorders[i]);
}
