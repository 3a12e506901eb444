// SPDX-License-Identifier: GPL-2.0-only
/*
 * On RISC-V a hyplet runs only on a held hart, which takes no device's interrupt. The two checks
 * refuse every task that would want more, so nothing reaches the rest of this file.
 */
#include <linux/bug.h>

#include "hart.h"
#include "support/support.h"

int arch_online_check(char *why)
{
	return refuse(
		why, -EOPNOTSUPP,
		"on RISC-V a hyplet can't run on a core that Linux uses, since offlet has no way yet to cut it off there; use a held core: a rate and a poller in place of `interrupt`, or HYP_ANY_CPU for a server");
}

int arch_routing_check(char *why)
{
	return refuse(
		why, -EOPNOTSUPP,
		"on RISC-V an interrupt can't be routed to a held core, since offlet has no driver yet for the PLIC or the APLIC; poll the device's line with a poller");
}

struct port_outcome arch_call_online(struct arch_frame *frame, long first, const long *args)
{
	WARN_ON_ONCE(true);
	return arch_outcome(0, EXC_INST_ILLEGAL, frame->entry, frame);
}

void arch_space_cut(struct arch_space *space)
{
	WARN_ON_ONCE(true);
}

void arch_space_restore(struct arch_space *space)
{
	WARN_ON_ONCE(true);
}

long arch_routable_irq(const struct arch_core *core, unsigned int irq, char *why)
{
	return arch_routing_check(why);
}
