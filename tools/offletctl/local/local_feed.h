/* SPDX-License-Identifier: MIT */
/* Keeps the feed of a task that runs in this process. common/feed/sender.c is the other end. */
#ifndef LOCAL_LOCAL_FEED_H
#define LOCAL_LOCAL_FEED_H

#include "common/feed/sender.h"
#include "local_task.h"

/* Makes the queue, if the task's hyplet has a feed. @loop matters only if the feed repeats. */
int local_feed_create(struct local_task *task, const struct feed_loop *loop);

/*
 * The rest do nothing for a task with no feed, or refuse. Any thread but an engine's may call them.
 *
 * This admits the sender that has the other end of @socket, a stream. It takes over @socket, and
 * returns 0 or an error for feed_refusal().
 */
int local_feed_admit(struct local_task *task, int socket);

/* Opens it for this process itself. */
int local_feed_open(struct local_task *task, struct feed_sender *sender);

/* Wakes the sender if it is wanted, and notices if it has gone. Call this every few milliseconds.
 */
void local_feed_tend(struct local_task *task);

/* The task has ended: tell the sender, and admit no other. */
void local_feed_close(struct local_task *task);

/* Nothing may use the task afterwards. */
void local_feed_free(struct local_task *task);

#endif
