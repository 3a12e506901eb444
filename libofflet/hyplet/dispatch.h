/* SPDX-License-Identifier: MIT */
/* The hyplet behind every hypRPC server, and how it finds that server's functions. */
#ifndef HYPLET_DISPATCH_H
#define HYPLET_DISPATCH_H

#include <offlet/offlet.h>

#include "uapi/abi.h"

/*
 * The dispatcher sees none of the library's variables, so the table's address has to be in the
 * shared page. A server declares no values, which leaves this entry of value_addresses free for it.
 */
#define RPC_TABLE_ENTRY 0

/* @table has HYP_RPC_FUNCTIONS entries, and must be mapped for the hyplet. */
static inline void rpc_table_set(struct hyplet_shared *shared, const hyp_function *table)
{
	shared->value_addresses[RPC_TABLE_ENTRY] = (unsigned long)table;
}

static inline const hyp_function *rpc_table_of(const struct hyplet_shared *shared)
{
	return (const hyp_function *)shared->value_addresses[RPC_TABLE_ENTRY];
}

/* Calls the function whose id is in the shared page, or leaves HYPLET_NO_FUNCTION there. */
long rpc_dispatch(long now_ns, long a, long b, long c, long d);

#endif
