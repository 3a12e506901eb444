// SPDX-License-Identifier: MIT
/*
 * A thread task's traces: from the recorders in its memory while it runs, and from copies after
 * that. Its process can write anything there at any time, so all is copied and checked before use.
 */
#include "tasks/recorder_copy.h"
#include "tasks/tasks.h"

#define TRACES_FIELD_AT(thread, part, field)                \
	(thread_traces_offset(part, (thread)->part_count) + \
	 (off_t)offsetof(struct thread_traces, field))

static bool has_traces(const struct thread *thread)
{
	return thread->link.protocol == THREAD_PROTOCOL;
}

static bool read_all(const struct thread *thread, void *to, size_t bytes, off_t offset)
{
	return pread(thread->link.memory, to, bytes, offset) == (ssize_t)bytes;
}

static int spoilt(const struct thread *thread, size_t part)
{
	return fail(
		-EIO,
		"the recorder of %s has been overwritten, which in a thread its hyplet can do; run it on a held core, where it can't",
		thread->parts[part].name);
}

struct recorder_place {
	const struct thread *thread;
	off_t start;
};

static bool read_from_memory(const void *context, void *to, size_t size, size_t offset)
{
	const struct recorder_place *place = context;

	return read_all(place->thread, to, size, place->start + (off_t)offset);
}

/* Reads the cycles around the worst one, or with @wants_last the latest. */
static int read_recorder(const struct thread *thread, size_t part, bool wants_last,
			 struct hyplet_trace *trace)
{
	const struct recorder_place place = { thread, TRACES_FIELD_AT(thread, part, recorder) };
	struct recorder_source source = { .read = read_from_memory, .context = &place };
	__u64 bytes;
	int err;

	memset(trace, 0, sizeof(*trace));
	if (!read_all(thread, &bytes, sizeof(bytes),
		      TRACES_FIELD_AT(thread, part, recorder_bytes)) ||
	    bytes > THREAD_RECORDER_MOST_BYTES)
		return spoilt(thread, part);
	if (!bytes)
		return 0;
	source.bytes = bytes;
	err = recorder_copy_trace(&source, wants_last, trace);
	if (err == -EIO)
		return spoilt(thread, part);
	if (err == -EBUSY)
		return fail(
			err,
			"task %s records faster than its trace can be copied; try again, or stop it first",
			thread->parts[part].name);
	return err;
}

/* With no deadlines no cycle is the worst, so the latest tell the most. */
static int read_worst(const struct thread *thread, size_t part, struct hyplet_trace *trace)
{
	return read_recorder(thread, part, !thread->parts[part].has_deadlines, trace);
}

int thread_trace(const struct thread *thread, size_t part, enum hyplet_trace_choice choice,
		 struct hyplet_trace *trace)
{
	const struct thread_part *own = &thread->parts[part];
	const struct hyplet_trace *kept = own->worst_trace;

	if (!has_traces(thread))
		return fail(
			-EOPNOTSUPP,
			"task %s was started by an earlier release, which has no recorder; stop it, and start it again",
			own->name);
	if (own->failure_trace && choice == HYPLET_TRACE_FAILURE_OR_WORST)
		kept = own->failure_trace;
	if (kept) {
		memcpy(trace, kept, trace_bytes(kept));
		return 0;
	}
	if (thread->link.memory >= 0)
		return read_worst(thread, part, trace);
	if (own->has_spoilt_recorder)
		return spoilt(thread, part);
	memset(trace, 0, sizeof(*trace));
	return 0;
}

/* An empty trace changes nothing, so a run with no cycle leaves an earlier failure's in place. */
static void keep(struct hyplet_trace **kept, const struct hyplet_trace *trace)
{
	struct hyplet_trace *copy = trace->count ? malloc(trace_bytes(trace)) : NULL;

	if (!copy)
		return;
	memcpy(copy, trace, trace_bytes(trace));
	free(*kept);
	*kept = copy;
}

void thread_traces_restore(struct thread *thread, size_t part)
{
	auto_free struct hyplet_trace *trace = trace_new();

	if (trace && has_traces(thread) &&
	    read_all(thread, trace, HYPLET_TRACE_MOST_BYTES,
		     TRACES_FIELD_AT(thread, part, inherited)) &&
	    trace_make_sound(trace, HYPLET_TRACE_MOST_BYTES))
		keep(&thread->parts[part].failure_trace, trace);
}

void thread_traces_inherit(struct thread *thread, size_t part, const struct task *earlier)
{
	auto_free struct hyplet_trace *trace = trace_new();

	if (!trace || !has_traces(thread) ||
	    earlier->ops->trace(earlier, HYPLET_TRACE_FAILURE_OR_WORST, trace) ||
	    !trace->fault.reason)
		return;
	keep(&thread->parts[part].failure_trace, trace);
	if (pwrite(thread->link.memory, trace, trace_bytes(trace),
		   TRACES_FIELD_AT(thread, part, inherited)) < 0)
		fprintf(stderr, "offletd: can't write to a thread task's memory: %m\n");
}

static int keep_traces_of_part(struct thread *thread, size_t part, struct hyplet_trace *trace)
{
	const struct hyplet_status *last = &thread->last[part];
	int err = read_worst(thread, part, trace);

	if (err)
		return err;
	keep(&thread->parts[part].worst_trace, trace);
	if (last->state != HYPLET_FAILED)
		return 0;
	err = read_recorder(thread, part, true, trace);
	if (err)
		return err;
	trace->fault = last->fault;
	keep(&thread->parts[part].failure_trace, trace);
	return 0;
}

void thread_traces_keep(struct thread *thread)
{
	auto_free struct hyplet_trace *trace = trace_new();

	if (!trace || !has_traces(thread))
		return;
	for (size_t part = 0; part < thread->part_count; part++)
		if (keep_traces_of_part(thread, part, trace) == -EIO)
			thread->parts[part].has_spoilt_recorder = true;
}

void thread_traces_free(struct thread *thread)
{
	for (size_t part = 0; part < thread->part_count; part++) {
		free(thread->parts[part].failure_trace);
		free(thread->parts[part].worst_trace);
	}
}
