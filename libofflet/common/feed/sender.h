/* SPDX-License-Identifier: MIT */
/*
 * The side of a feed that puts rows in, whichever runtime the task has. A row is one 64-bit word
 *for each of `columns`, in their order: an int64_t, or the bits of a finite double.
 *
 *	open;
 *	while (rows are left)
 *		if (put takes fewer than it was offered)
 *			wait, or poll `fd`;
 *	finish;
 *	while (!all_taken)
 *		wait, or poll `fd`;
 *	close;
 *
 * The hyplet sees no row until the queue is full, or the sender finishes. After the open,
 * the daemon has no part in it, and may restart. One thread at a time may use a sender.
 *
 * Each function returns a negative errno with failure() set, or else 0 unless it says otherwise.
 * -ESRCH means that the task has ended, and failure() says how. A task that is started again has a
 * new feed, which must be opened afresh.
 *
 * A task's own process gets its sender from runner->open_feed() in `offletctl run`, and from
 * sim_feed_open() in a simulation. A loop has no sender: its rows go in checked->loops.
 */
#ifndef FEED_SENDER_H
#define FEED_SENDER_H

#include "common/bus/bus.h"

struct feed_queue;

/* One that is all zeros is closed. */
struct feed_sender {
	char task[HYPLET_NAME_SIZE]; /* for a circuit, CIRCUIT:MEMBER */
	struct hyplet_columns columns;
	uint64_t capacity; /* of the queue, in rows */

	/*
	 * It polls readable (POLLIN) when there is room for rows; after the finish, when all are
	 * taken; and once the task has ended. It may do so needlessly. Never read it.
	 */
	int fd;

	/* Only sender.c changes the rest. */
	struct feed_queue *queue;
	uint64_t written;
	bool is_socket, has_begun, is_finished;
};

/*
 * Opens the feed of a running task, of CIRCUIT:MEMBER, or of a circuit's one member that has a
 * feed. It needs the rights that `set` does. -EBUSY: it has another sender, or its last one broke
 * off. -EINVAL: the task has no feed, or loops, or the circuit has several. *@bus is as for
 * bus_call().
 */
int feed_sender_open(struct feed_sender *sender, sd_bus **bus, const char *task);

/* The same with a descriptor that the feed's keeper gave. It takes over @fd, even if it fails. */
int feed_sender_adopt(struct feed_sender *sender, int fd);

/*
 * Puts as many of @rows as there is room for, and returns how many that was. It never blocks. It
 * stops before a row with a NaN or an infinity, and returns -EDOM if that is the first.
 */
ssize_t feed_sender_put(struct feed_sender *sender, const uint64_t *words, size_t rows);

/* Lets the hyplet have the rows that were put, though the queue isn't full. There must be some. */
void feed_sender_begin(struct feed_sender *sender);

/* Says that the last row has been put, so that running dry is no underrun. It never blocks. */
int feed_sender_finish(struct feed_sender *sender);

/* Returns 1 if the hyplet has taken every row, even if the task has ended since, and 0 if not yet.
 */
int feed_sender_all_taken(struct feed_sender *sender);

/* Sleeps until `fd` is readable, or for @timeout_ms if that is not -1. A signal gives -EINTR. */
int feed_sender_wait(struct feed_sender *sender, int timeout_ms);

/*
 * Without a finish, this is just as if the process had died. The hyplet gets the rows that were put
 * if the feed had begun, and otherwise none of them. Either way an underrun follows; but a sender
 * that put none leaves no trace. It keeps failure().
 */
void feed_sender_close(struct feed_sender *sender);

static inline bool feed_sender_is_open(const struct feed_sender *sender)
{
	return sender->queue;
}

#endif
