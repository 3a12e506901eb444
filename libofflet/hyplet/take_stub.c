// SPDX-License-Identifier: MIT
/* It has a file of its own, so that only a hyplet that calls it gets the stamp below. */
#include <offlet/hyplet.h>

#include "services.h"

#ifndef HYP_IN_LIBRARY
/* An older offlet's table ends before this service, so the stamp makes it refuse the hyplet. */
static struct hyp_declaration feeds_stamp HYP_KEEP = {
	.abi = HYP_ABI_OF_FEEDS,
	.kind = HYP_KIND_STAMP,
};
#endif

int hyp_take(void)
{
	return SERVICES->take_row();
}

int hyp_can_take(void)
{
	return SERVICES->can_take();
}
