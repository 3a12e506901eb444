/* SPDX-License-Identifier: MIT */
/*
 * What a task of the thread runtime shares with the daemon. The task lives in its own process. It
 * calls PrepareThreadTask before it touches a line, and then AttachThreadTask, which gives the
 * daemon its memory, a socket for orders, and the locker with its outputs (locker.h). When the
 * socket closes, the task has ended. A circuit has the same three descriptors, however many members
 * it has: its memory is an array of struct thread_memory, with one for each part, and then an
 * array of struct thread_traces.
 *
 * A task runs on while the daemon is upgraded. So any change here raises THREAD_PROTOCOL, and
 * offletd/threads/thread_memory.c goes on reading the earlier layouts.
 */
#ifndef THREAD_PROTOCOL_H
#define THREAD_PROTOCOL_H

#include <linux/gpio.h>

#include "locker.h"
#include "uapi/trace.h"

#define THREAD_PROTOCOL 7
_Static_assert(HYPLET_ABI == 8, "struct hyplet_status is part of THREAD_PROTOCOL: raise both");

/* The protocol of RegisterThreadTask, which has no version argument, no locker and no answers. */
#define THREAD_FIRST_PROTOCOL 1

/* How long a task gets to stop by itself, a pulse included, before the daemon takes its outputs */
#define THREAD_STOP_WAIT_MS 250

/* Aligned to the largest size of page, so that a watcher can map any part's rings. */
struct thread_memory {
	struct hyplet_shared shared;
	__u64 version; /* odd while `status` is being written */
	struct hyplet_status status;

	/* The rest is only part 0's. The daemon sets this when it stops a task that is silent. */
	__u64 stopped_by_daemon;

	/*
	 * The arguments of the ioctls that set each of the locker's outputs low and high. To take
	 * an output away, the daemon rewrites both to its safe level. A flag wouldn't do: a process
	 * can be frozen after it has tested the flag, but not after Linux has read the argument.
	 */
	struct gpio_v2_line_values writes[LOCKER_MAX_OUTPUTS][2];
} __attribute__((aligned(64 << 10)));

#define THREAD_RECORDER_MOST_BYTES (1U << 20)

/*
 * Most of this is a hole that takes no memory. The task maps only as much of `recorder` as it uses,
 * and apart from its rings, which its hyplet can reach.
 */
struct thread_traces {
	__u8 recorder[THREAD_RECORDER_MOST_BYTES];
	__u64 recorder_bytes; /* 0 if it has none */

	/* The daemon puts the trace of an earlier run's failure here, for the next daemon. */
	__u8 inherited[HYPLET_TRACE_MOST_BYTES];
} __attribute__((aligned(64 << 10)));

/* What each part adds to the size of the memory */
#define THREAD_PART_BYTES (sizeof(struct thread_memory) + sizeof(struct thread_traces))

static inline off_t thread_traces_offset(size_t part, size_t part_count)
{
	return (off_t)(part_count * sizeof(struct thread_memory) +
		       part * sizeof(struct thread_traces));
}

enum thread_verb {
	THREAD_STOP,
	THREAD_SET,
	THREAD_CLEAR_STATS,
	/* It comes with a socket, whose other end is for the sender (common/feed/sender.c). */
	THREAD_OPEN_FEED,
	/* It comes with a socket for a client's orders, in which the one for its news lies. */
	THREAD_CONNECT,
	/* A client's. A struct hyplet_view follows the answer, in the same message. */
	THREAD_VIEW,
};

struct thread_order {
	__u64 verb;
	__u64 part; /* for all but THREAD_STOP and THREAD_SET */
	struct hyplet_set sets[HYPLET_MAX_PARTS]; /* for THREAD_SET: one for each part */
	/*
	 * On CLOCK_MONOTONIC. The daemon then tells its caller that the order failed, so a frozen
	 * task that finds the order later must not obey it.
	 */
	__u64 expires_ns;
};

/* The answer to every order but THREAD_STOP, which the task answers by closing the socket. */
struct thread_answer {
	__u64 expires_ns; /* says which order */
	__s64 result; /* 0 once it is obeyed, or a negative errno */
};

#endif
