/* SPDX-License-Identifier: MIT */
/* Inside a hypRPC client. A test includes this, to stop half-way through a call. */
#ifndef API_RPC_CALLER_H
#define API_RPC_CALLER_H

#include <sys/types.h>

#include "uapi/abi.h"

struct hyp_client {
	int fd;
	uid_t server_uid;
	struct hyplet_mailbox *mailbox; /* NULL if calls run on the caller's own core */
	int busy; /* a thread is using the mailbox */
};

#endif
