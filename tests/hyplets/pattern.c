// SPDX-License-Identifier: MIT
/* Shows a poller's inputs, and gives its outputs whatever mask it is set to. */
#include <offlet/hyplet.h>

HYP_PARAM(long, outputs, 0);
HYP_VALUE(long, shown);
HYP_VALUE(long, inputs);

long step(long now_ns, long active, long changed, long unused)
{
	inputs = active;
	shown = outputs;
	return outputs;
}
