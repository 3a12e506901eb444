// SPDX-License-Identifier: MIT
/* Accepts requests to stop a thread task, and checks each caller's credentials. */
#include "stop_socket.h"

#include <grp.h>
#include <sys/socket.h>

#include "common/bus/bus.h"

#define MOST_GROUPS 4096

struct stop_socket stop_socket_rules(uid_t owner)
{
	/* Looked up now, since a stop must not wait for a name service. */
	const struct group *group = getgrnam(BUS_GROUP);
	gid_t operators = group ? group->gr_gid : (gid_t)-1;

	return (struct stop_socket){ .fd = -1, .owner = owner, .operators = operators };
}

int stop_socket_open(struct stop_socket *stop, const char *kind, const struct beacon *beacon,
		     uid_t owner)
{
	struct stop_socket rules = stop_socket_rules(owner);
	int fd = beacon_open(kind, beacon);

	if (fd < 0)
		return fd;
	*stop = rules;
	stop->fd = fd;
	return 0;
}

bool socket_peer(int socket, struct ucred *peer)
{
	return !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, peer, &(socklen_t){ sizeof(*peer) });
}

bool stop_socket_allows(const struct stop_socket *stop, int caller)
{
	gid_t groups[MOST_GROUPS];
	socklen_t size = sizeof(groups);
	struct ucred peer;

	if (!socket_peer(caller, &peer))
		return false;
	if (peer.uid == 0 || peer.uid == stop->owner || peer.gid == stop->operators)
		return true;
	if (getsockopt(caller, SOL_SOCKET, SO_PEERGROUPS, groups, &size))
		return false;
	for (size_t i = 0; i < size / sizeof(*groups); i++)
		if (groups[i] == stop->operators)
			return true;
	return false;
}

int stop_socket_accept(const struct stop_socket *stop)
{
	int caller = accept4(stop->fd, NULL, NULL, SOCK_CLOEXEC);

	if (caller < 0)
		return -EAGAIN;
	if (stop_socket_allows(stop, caller))
		return caller;
	stop_socket_answer(caller, -EACCES);
	return -EACCES;
}

void stop_socket_answer(int caller, int result)
{
	send(caller, &result, sizeof(result), MSG_DONTWAIT | MSG_NOSIGNAL);
	close(caller);
}

void stop_socket_answer_all(const struct stop_socket *stop, int result)
{
	/* At most SOMAXCONN can be waiting. The bound stops a flood from delaying the exit. */
	for (int i = 0; i < SOMAXCONN; i++) {
		int caller = stop_socket_accept(stop);

		if (caller == -EAGAIN)
			return;
		if (caller >= 0)
			stop_socket_answer(caller, result);
	}
}
