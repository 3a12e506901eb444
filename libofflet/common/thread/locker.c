// SPDX-License-Identifier: MIT
/* Fills a locker with one SCM_RIGHTS message, and peeks at that message to borrow from it. */
#include "locker.h"

#include <sys/socket.h>

union rights {
	struct cmsghdr header;
	char room[CMSG_SPACE(LOCKER_MAX_OUTPUTS * sizeof(int))];
};

int locker_make(const struct locker_contents *contents)
{
	size_t requests_size = contents->count * sizeof(int);
	union rights rights = { .header = { .cmsg_len = CMSG_LEN(requests_size),
					    .cmsg_level = SOL_SOCKET,
					    .cmsg_type = SCM_RIGHTS } };
	struct iovec outputs = { .iov_base = (void *)contents->outputs,
				 .iov_len = contents->count * sizeof(struct locker_output) };
	struct msghdr message = { .msg_iov = &outputs,
				  .msg_iovlen = 1,
				  .msg_control = &rights,
				  .msg_controllen = CMSG_SPACE(requests_size) };
	auto_close int locker = -1, sender = -1;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail(-errno, "can't make a socket: %m; raise `ulimit -n`");
	locker = ends[0];
	sender = ends[1];
	memcpy(CMSG_DATA(&rights.header), contents->requests, requests_size);
	if (contents->count && sendmsg(sender, &message, 0) < 0)
		return fail(-errno, "can't keep copies of the outputs: %m; raise `ulimit -n`");
	return take_fd(&locker);
}

int locker_borrow(int locker, struct locker_contents *contents)
{
	union rights rights = {};
	struct iovec outputs = { .iov_base = contents->outputs,
				 .iov_len = sizeof(contents->outputs) };
	struct msghdr message = { .msg_iov = &outputs,
				  .msg_iovlen = 1,
				  .msg_control = &rights,
				  .msg_controllen = sizeof(rights) };
	ssize_t size = recvmsg(locker, &message, MSG_PEEK | MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	contents->count = 0;
	if (size <= 0)
		return 0;
	if (CMSG_FIRSTHDR(&message) && rights.header.cmsg_type == SCM_RIGHTS)
		contents->count = (rights.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
	memcpy(contents->requests, CMSG_DATA(&rights.header), contents->count * sizeof(int));
	/* A process at its limit of descriptors is given fewer than the message has. */
	if ((size_t)size != contents->count * sizeof(struct locker_output)) {
		locker_contents_close(contents);
		return fail(-EIO, "can't get copies of a task's outputs; raise `ulimit -n`");
	}
	for (size_t i = 0; i < contents->count; i++) {
		struct locker_output *output = &contents->outputs[i];

		output->device[sizeof(output->device) - 1] = '\0';
		output->label[sizeof(output->label) - 1] = '\0';
	}
	return 0;
}

void locker_contents_close(struct locker_contents *contents)
{
	while (contents->count)
		close(contents->requests[--contents->count]);
}

bool locker_holds_outputs(int locker)
{
	return recv(locker, &(char){ 0 }, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
}

void locker_empty(int locker)
{
	/* Linux closes the descriptors of a message that is read with no room for them. */
	recv(locker, &(char){ 0 }, 1, MSG_DONTWAIT);
}
