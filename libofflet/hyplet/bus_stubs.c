// SPDX-License-Identifier: MIT
/* These have a file of their own, so that only a hyplet that calls them gets the stamp below. */
#include <offlet/hyplet.h>

#include "services.h"

#ifndef HYP_IN_LIBRARY
/* An older offlet's table ends before these services, so the stamp makes it refuse the hyplet. */
static struct hyp_declaration buses_stamp HYP_KEEP = {
	.abi = HYP_ABI_OF_BUSES,
	.kind = HYP_KIND_STAMP,
};
#endif

const unsigned char *hyp_received(void)
{
	return SERVICES->received();
}

unsigned char *hyp_to_send(void)
{
	return SERVICES->to_send();
}
