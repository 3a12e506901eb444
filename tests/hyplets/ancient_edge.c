// SPDX-License-Identifier: MIT
/* Queues an edge, and then gives it a time from before the counter began, as a stray write might.
 */
#include <offlet/hyplet.h>
#include <stddef.h>

#include "uapi/abi.h"

long step(long now_ns)
{
	struct hyplet_shared *shared =
		(void *)((char *)hyp_to_send() - offsetof(struct hyplet_shared, to_send));

	hyp_output_at(now_ns, 1);
	shared->edges.slots[0].at_ns = -1;
	return 0;
}
