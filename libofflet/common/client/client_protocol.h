/* SPDX-License-Identifier: MIT */
/*
 * What the calls of <offlet/client.h> get from the daemon. Anyone may call Describe, which gives a
 * struct run_description. The group also gets a *lifeline* from it: a pipe that the daemon closes
 * when the run ends. The group may call Connect, whose descriptors reach the task with no daemon in
 * between.
 *
 * A program keeps its library across an upgrade, so both methods refuse another CLIENT_PROTOCOL.
 */
#ifndef CLIENT_CLIENT_PROTOCOL_H
#define CLIENT_CLIENT_PROTOCOL_H

#include "common/thread/protocol.h"

#define CLIENT_PROTOCOL 4
_Static_assert(HYPLET_ABI == 8 && THREAD_PROTOCOL == 7,
	       "a client uses the layouts of both: raise CLIENT_PROTOCOL too");

/* A run is known by its head's started_ns. In a call of Describe, this means the present one. */
#define ANY_RUN 0

/* It is sent only as far as its last part. */
struct run_description {
	__u64 started_ns;
	__u64 longest_call_ns; /* of a thread task's hyplets together */
	__u32 part_count;
	__u32 part; /* the one that was asked about */
	__u32 has_rows; /* these two are of that part */
	__u32 rows_are_levels;
	char file[HYPLET_TEXT_SIZE]; /* that it was started from */
	struct {
		char name[HYPLET_NAME_SIZE];
		struct hyplet_view view;
	} parts[HYPLET_MAX_PARTS];
};

static inline size_t run_description_size(size_t part_count)
{
	const struct run_description *any = NULL;

	return offsetof(struct run_description, parts) + part_count * sizeof(any->parts[0]);
}

/*
 * What Connect returns. A task in the module has only the first. One in the partition has none, and
 * its clients call Set and Watch instead.
 */
enum connection_fd {
	CONNECTION_NEWS, /* polls POLLIN after new rows until it is read, and POLLHUP at the end */
	CONNECTION_ORDERS, /* a socket for THREAD_SET and THREAD_VIEW */
	CONNECTION_MEMORY, /* read-only, and positioned at the part's rings */
	CONNECTION_FDS
};

#endif
