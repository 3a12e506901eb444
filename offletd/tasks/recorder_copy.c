// SPDX-License-Identifier: MIT
#include "recorder_copy.h"

#include "engine/recorder_read.h"

#define READ_TRIES 32

static bool read_in_order(const struct recorder_source *source, void *to, size_t size,
			  size_t offset)
{
	/* Pairs with the barriers in recorder_begin_chunk(): the reads keep their order. */
	smp_rmb();
	return source->read(source->context, to, size, offset);
}

/* The engine may move on meanwhile. *@was_overtaken then says that some cycles are left out. */
static bool copy_recorder(const struct recorder_source *source, struct recorder *copy,
			  bool *was_overtaken)
{
	struct recorder later;

	if (!read_in_order(source, copy, sizeof(*copy), 0) ||
	    !read_in_order(source, copy + 1, source->bytes - sizeof(*copy), sizeof(*copy)) ||
	    !read_in_order(source, &later, sizeof(later), 0))
		return false;
	*was_overtaken = recorder_drop_overtaken(copy, &later);
	return recorder_is_sound(copy, source->bytes);
}

int recorder_copy_trace(const struct recorder_source *source, bool wants_last,
			struct hyplet_trace *trace)
{
	auto_free void *copy = NULL;

	if (source->bytes < sizeof(struct recorder))
		return -EIO;
	if (posix_memalign(&copy, _Alignof(struct recorder), source->bytes))
		return fail_memory();
	for (int tries = 0; tries < READ_TRIES; tries++) {
		bool was_overtaken;

		if (!copy_recorder(source, copy, &was_overtaken))
			return -EIO;
		recorder_read(copy, wants_last, trace);
		if (!trace_make_sound(trace, HYPLET_TRACE_MOST_BYTES))
			return -EIO;
		if (!was_overtaken || trace->count >= HYPLET_TRACE_LEAST_CYCLES)
			return 0;
	}
	return -EBUSY;
}
