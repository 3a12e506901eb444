// SPDX-License-Identifier: MIT
/*
 * The hyplet behind a hypRPC server. Its table is ordinary data, so the server can replace a
 * function with one store, while calls go on.
 */
#include "dispatch.h"

#include "services/arch/processor.h"
#include "include/freestanding.h"

long rpc_dispatch(long now_ns, long a, long b, long c, long d)
{
	struct hyplet_shared *task = arch_calling_task();
	const hyp_function *table = rpc_table_of(task);

	if (task->function < HYP_RPC_FUNCTIONS) {
		/* Pairs with the release in hyp_server_publish(): the function's data is ready. */
		hyp_function function = smp_load_acquire(&table[task->function]);

		if (function)
			return function(a, b, c, d);
	}
	task->function = HYPLET_NO_FUNCTION;
	return 0;
}
