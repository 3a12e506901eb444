// SPDX-License-Identifier: MIT
/*
 * The stub has a file of its own, so that the linker takes it only into a hyplet that calls it. Any
 * other stays free of floating point, and of the stamp below.
 */
#include <offlet/hyplet.h>

#include "services.h"

#ifndef HYP_IN_LIBRARY
/* An older offlet's table ends before this service, so the stamp makes it refuse the hyplet. */
static struct hyp_declaration period_stamp HYP_KEEP = {
	.abi = HYP_ABI_OF_PERIOD,
	.kind = HYP_KIND_STAMP,
};
#endif

double hyp_period_ns(void)
{
	struct hyp_period period = SERVICES->period();

	return (double)period.ns / (double)period.divisor;
}
