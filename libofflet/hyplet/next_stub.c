// SPDX-License-Identifier: MIT
/*
 * Admission must leave room for the calls that hyp_next() asks for. The stub has a file of its own,
 * so that the linker takes it, and the stamp beside it, only into a hyplet that may ask.
 */
#include <offlet/hyplet.h>

#include "services.h"

#ifndef HYP_IN_LIBRARY
static struct hyp_declaration next_stamp HYP_KEEP = {
	.abi = HYP_ABI,
	.kind = HYP_KIND_STAMP,
	.name = SERVICES_NEXT_STAMP,
};
#endif

void hyp_next(long at_ns)
{
	SERVICES->next(at_ns);
}
