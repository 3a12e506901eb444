/* SPDX-License-Identifier: MIT */
/* How a hypRPC client finds a server: one message, with a descriptor, over an abstract socket. */
#ifndef API_RENDEZVOUS_H
#define API_RENDEZVOUS_H

#include <assert.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "api.h"

/*
 * The version of the welcome, and of the call and the mailbox that a client then uses. It is apart
 * from HYPLET_ABI, so that a server which runs on through an upgrade still serves new clients.
 */
#define RPC_VERSION 2

static_assert(HYPLET_CALL == 0xc030b870 && sizeof(struct hyplet_mailbox) == 160 &&
		      offsetof(struct hyplet_mailbox, answered) == 128,
	      "hypRPC's layouts have changed; raise RPC_VERSION");

/* The server's one message to a client that connects */
struct welcome {
	int version;
	int err; /* a negative errno, if the client is turned away */
	int has_mailbox;
};

/* A welcome, with all that sendmsg() and recvmsg() need to pass a descriptor along with it */
struct envelope {
	struct welcome welcome;
	struct iovec part;
	struct msghdr message;
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8)));
};

static inline void envelope_init(struct envelope *envelope)
{
	memset(envelope, 0, sizeof(*envelope));
	envelope->part = (struct iovec){ &envelope->welcome, sizeof(envelope->welcome) };
	envelope->message = (struct msghdr){ .msg_iov = &envelope->part,
					     .msg_iovlen = 1,
					     .msg_control = envelope->control,
					     .msg_controllen = sizeof(envelope->control) };
}

/* Returns a new socket, to be bound or connected to @address. */
static inline int rendezvous_socket(const char *name, struct sockaddr_un *address)
{
	int fd;

	*address = (struct sockaddr_un){ AF_UNIX };
	if (!*name || strlen(name) >= HYPLET_NAME_SIZE)
		return fail(-EINVAL, "that can't be a server's name; use 1 to 63 bytes");
	/* A leading zero byte makes the name abstract, so that it leaves no file behind. */
	snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "offlet/rpc/%s", name);
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return fail(-errno, "can't make a socket: %m");
	return fd;
}

/* Who is at the other end. If Linux won't say, it is no user at all, and above all not root. */
static inline struct ucred peer_of(int socket)
{
	struct ucred peer = { .pid = 0, .uid = -1, .gid = -1 };

	getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
	return peer;
}

#endif
