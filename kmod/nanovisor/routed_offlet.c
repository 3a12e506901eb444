// SPDX-License-Identifier: GPL-2.0-only
/* hypISR on a held core: take a device's interrupt between cycles, and quiet the device. */
#include <linux/io.h>

#include "nanovisor.h"

static unsigned int routed_poll(struct offlet_io *io, u64 now_ns)
{
	void __iomem *ack = (void __iomem *)io->state[ROUTED_ACK_ADDRESS];
	bool was_held = io->state[ROUTED_HELD];

	io->state[ROUTED_HELD] = now_ns < io->state[ROUTED_NEXT_NS];
	if (io->state[ROUTED_HELD] || !arch_irq_take(io->state[ROUTED_NUMBER]))
		return OFFLET_WAIT;
	if (ack) {
		writel_relaxed(io->state[ROUTED_ACK_VALUE], ack);
		readl_relaxed(ack); /* the write has reached the device before the line is let go */
	}
	arch_irq_done(io->state[ROUTED_NUMBER]);

	job_of(io)->counters.throttled += was_held;
	io->state[ROUTED_NEXT_NS] = now_ns + io->state[ROUTED_GAP_NS];
	io->args[0] = (long)io->cycle;
	return 0;
}

static void routed_finish(struct offlet_io *io, long result)
{
	if (result)
		job_wake(job_of(io));
}

const struct offlet_ops offlet_routed = {
	.name = "interrupt",
	.cost_ns = 1000,
	.columns = (const struct offlet_column[]){ {} },
	.poll = routed_poll,
	.finish = routed_finish,
};
