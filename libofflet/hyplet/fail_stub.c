// SPDX-License-Identifier: MIT
/* This has a file of its own, so that only a hyplet that calls it gets the stamp below. */
#include <offlet/hyplet.h>

#include "services.h"

#ifndef HYP_IN_LIBRARY
static struct hyp_declaration fail_stamp HYP_KEEP = {
	.abi = HYP_ABI_OF_EDGES,
	.kind = HYP_KIND_STAMP,
};
#endif

void hyp_fail(void)
{
	SERVICES->fail();
}
