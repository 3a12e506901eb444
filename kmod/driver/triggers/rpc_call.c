// SPDX-License-Identifier: GPL-2.0-only
#include "rpc_call.h"

#include "all.h"

static int call_start(struct task *task, char *why)
{
	online_begin(task);
	return 0;
}

static int call_stop(struct task *task)
{
	online_end(task);
	return 0;
}

static const struct offlet_ops offlet_call = { .name = "call" };

const struct trigger trigger_call = {
	.offlet = &offlet_call,
	.claim = online_claim,
	.start = call_start,
	.stop = call_stop,
	.release = online_release,
};
