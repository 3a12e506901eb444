/* SPDX-License-Identifier: MIT */
/*
 * The listening side of BEACON_STOP and BEACON_GUARD. To connect is to ask for the stop, so the
 * listener never waits for a caller. The answer is one int: 0 once the outputs are safe, or a
 * negative errno.
 */
#ifndef THREAD_STOP_SOCKET_H
#define THREAD_STOP_SOCKET_H

#include "beacon.h"

struct stop_socket {
	int fd; /* polls readable when someone calls */
	uid_t owner;
	gid_t operators; /* (gid_t)-1 if there is no such group */
};

/* For a task that runs as the user @owner. */
int stop_socket_open(struct stop_socket *stop, const char *kind, const struct beacon *beacon,
		     uid_t owner);

/*
 * Returns the connection of a caller who may stop the task: root, the group offlet or its owner.
 * Returns -EACCES after refusing another, and -EAGAIN if nobody is calling.
 */
int stop_socket_accept(const struct stop_socket *stop);

/* That test by itself, of whoever has the other end of @caller; and what it needs, with no socket
 */
bool stop_socket_allows(const struct stop_socket *stop, int caller);
struct stop_socket stop_socket_rules(uid_t owner);

/* These close the connections. */
void stop_socket_answer(int caller, int result);
void stop_socket_answer_all(const struct stop_socket *stop, int result);

/* Who made the other end of @socket. Returns whether that is known. */
struct ucred;
bool socket_peer(int socket, struct ucred *peer);

#endif
