/* SPDX-License-Identifier: GPL-2.0-only */
/* What Linux and one held core share. Each cache line has one writer. */
#ifndef NANOVISOR_NANOVISOR_H
#define NANOVISOR_NANOVISOR_H

#include "arch.h"
#include "engine/engine.h"

enum nanovisor_phase { NANOVISOR_BOOTING, NANOVISOR_UP, NANOVISOR_LEAVING };

struct nanovisor {
	struct arch_loaded loaded; /* just before the engine, where one instruction can reach it */
	struct engine engine;
	struct arch_core arch own_cache_line;
	u64 heartbeat_timeout; /* in ticks; with no beat for so long, Linux is taken for dead */

	u32 phase own_cache_line;
	bool can_preempt;
	u64 beat_seen;
	u64 beat_seen_at;

	/* Linux polls this to see that the core lives, so it changes far less often than any cycle.
	 */
	u64 sign_of_life own_cache_line;

	bool halt own_cache_line; /* fail every task and leave */
};

/* Milliseconds for which Linux has been seen to take interrupts */
extern u64 linux_heartbeat;

/* For engine->catch_up */
void nanovisor_catch_up(void);

/* Once its pins have their drivers: have a read that fails fail the job. */
void checked_reads_install(struct job *job);

/* Two offlets that stand for triggers. The state that each expects is set by its Linux side. */
extern const struct offlet_ops offlet_routed, offlet_mailbox;

/* The words of offlet_routed's io.state */
enum {
	ROUTED_NUMBER, /* of the interrupt, as the controller gives it */
	ROUTED_ACK_ADDRESS, /* the device's register to write to after each, or 0 */
	ROUTED_ACK_VALUE,
	ROUTED_GAP_NS, /* the least time between two cycles */
	ROUTED_NEXT_NS, /* when that time is up */
	ROUTED_HELD, /* the last poll came before then */
};

/* The words of offlet_mailbox's io.state */
enum {
	MAILBOX_PAGES, /* the address of the first client's page */
	MAILBOX_OPEN_MASK, /* a bit for each client; only Linux writes it */
	MAILBOX_CURRENT, /* the client that was looked at last */
	MAILBOX_ASKED, /* the number of the request that is being served */
};

#endif
