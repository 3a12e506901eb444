// SPDX-License-Identifier: MIT
/* The hyplet behind a hypRPC server. Its table is ordinary data, so one store replaces a function.
 */
#include "api/api.h"
#include "include/freestanding.h"
#include "services.h"

long rpc_dispatch(long now_ns, long a, long b, long c, long d)
{
	struct hyplet_shared *task = hyp_offline_task();
	const hyp_function *table = (const hyp_function *)task->value_addresses[0];
	/* Pairs with the release in hyp_server_publish(): the function's data is ready. */
	hyp_function function = task->function < HYP_RPC_FUNCTIONS ?
					smp_load_acquire(&table[task->function]) :
					NULL;

	if (function)
		return function(a, b, c, d);
	task->function = HYPLET_NO_FUNCTION;
	return 0;
}
