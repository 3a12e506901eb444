// SPDX-License-Identifier: MIT
#include "thread_recorders.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "engine/recorder_setup.h"
#include "thread_tasks.h"

/* A whole number of pages, of any size */
#define FENCE_BYTES (64UL << 10)

_Static_assert(sizeof(struct recorder) +
			       (sizeof(struct record) + RECORDER_MAX_SOURCES * sizeof(u64)) *
				       RECORDER_PLACES * RECORDER_CHUNK_CYCLES <=
		       THREAD_RECORDER_MOST_BYTES,
	       "the largest recorder must fit in struct thread_traces");

/*
 * A hyplet shares this process's memory, so nothing can shut it out. But one that runs off the end
 * of any other mapping faults on a fence before it gets here. Returns NULL after a failure.
 */
static void *map_between_fences(int memory_fd, off_t offset, size_t bytes)
{
	size_t inner = roundup(bytes, FENCE_BYTES);
	char *area =
		mmap(NULL, inner + 2 * FENCE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *mapped;

	if (area == MAP_FAILED)
		return NULL;
	mapped = mmap(area + FENCE_BYTES, bytes, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_FIXED | MAP_POPULATE, memory_fd, offset);
	return mapped == MAP_FAILED ? NULL : mapped;
}

static int attach_recorder(int memory_fd, size_t part)
{
	struct local_task *task = &thread_tasks[part].local;
	off_t traces_at = thread_traces_offset(part, thread_task_count);
	off_t size_at = traces_at + (off_t)offsetof(struct thread_traces, recorder_bytes);
	__u64 bytes = local_task_recorder_bytes(task);
	void *memory;

	if (!bytes)
		return 0;
	memory = map_between_fences(memory_fd, traces_at, bytes);
	if (!memory || pwrite(memory_fd, &bytes, sizeof(bytes), size_at) < 0)
		return fail(
			-ENOMEM,
			"there is no memory for the recorder of %s; free some, or give it 'trace: false'",
			task->config.name);
	recorder_attach(&task->job, &task->snapshot, &task->config, memory);
	return 0;
}

int thread_recorders_attach(int memory_fd)
{
	int err = 0;

	for (size_t part = 0; !err && part < thread_task_count; part++)
		err = attach_recorder(memory_fd, part);
	return err;
}
