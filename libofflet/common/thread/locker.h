/* SPDX-License-Identifier: MIT */
/*
 * Linux keeps a GPIO line claimed for as long as any copy of its request's descriptor exists. A
 * locker is a socket with one unread message, which carries such copies for a task's outputs.
 *
 * The task, the daemon and systemd all have the same locker, so the lines outlast any of them.
 * Each can borrow the requests, and each can release them with no help from the others.
 */
#ifndef THREAD_LOCKER_H
#define THREAD_LOCKER_H

#include "common/machine/machine.h"

#define LOCKER_HOLD_LEVEL (-1)

/* Linux passes no more descriptors than this in one message. */
#define LOCKER_MAX_OUTPUTS 253

struct locker_output {
	char device[32]; /* as in struct gpio_line */
	char label[HYPLET_NAME_SIZE];
	__u32 offset;
	__s32 safe_level; /* electrical, or LOCKER_HOLD_LEVEL to leave it as it is */
};

/*
 * In the order in which they are made safe. Each request is for one line. A line that the members
 * of a bus share is here once for each of them.
 */
struct locker_contents {
	size_t count;
	struct locker_output outputs[LOCKER_MAX_OUTPUTS];
	int requests[LOCKER_MAX_OUTPUTS];
};

/* Returns a locker with copies of the requests. */
int locker_make(const struct locker_contents *contents);

/* Get copies, and leave the locker as it is. A @locker of -1 counts as an empty one. */
int locker_borrow(int locker, struct locker_contents *contents);
void locker_contents_close(struct locker_contents *contents);
#define auto_borrowed cleanup(locker_contents_close)

bool locker_holds_outputs(int locker);

/* Releases the locker's copies, for everyone who has it. This is safe in a signal handler. */
void locker_empty(int locker);

#endif
