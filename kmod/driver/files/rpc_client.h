/* SPDX-License-Identifier: GPL-2.0-only */
/* hypRPC's clients. Each has a descriptor that reaches one server and nothing else. */
#ifndef FILES_RPC_CLIENT_H
#define FILES_RPC_CLIENT_H

#include "driver/task.h"

/* With hyplet_lock held. Returns a new client's descriptor, or a negative errno. */
int rpc_client_open(struct task *task);

#endif
