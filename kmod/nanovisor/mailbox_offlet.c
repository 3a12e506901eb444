// SPDX-License-Identifier: GPL-2.0-only
/*
 * hypRPC on a held core: look in each client's mailbox in turn. A client can write to all of its
 * own mailbox, so nothing in one is trusted.
 */
#include "nanovisor.h"

static struct hyplet_mailbox *mailbox_at(const struct offlet_io *io, u64 client)
{
	return (void *)io->state[MAILBOX_PAGES] + client * PAGE_SIZE;
}

/*
 * The first open mailbox after @current_client, going round, so that no client can starve the
 * others.
 */
static u64 next_client(u64 open, u64 current_client)
{
	u64 later = open & (~1ULL << current_client);

	if (later)
		return __builtin_ctzll(later);
	return __builtin_ctzll(open);
}

static unsigned int mailbox_poll(struct offlet_io *io, u64 now_ns)
{
	/* Pairs with the barrier in mailbox_open(): a mailbox is cleared before it is opened. */
	u64 open = smp_load_acquire(&io->state[MAILBOX_OPEN_MASK]);
	struct hyplet_mailbox *mailbox;
	u64 asked;

	if (!open)
		return OFFLET_WAIT;
	io->state[MAILBOX_CURRENT] = next_client(open, io->state[MAILBOX_CURRENT]);
	mailbox = mailbox_at(io, io->state[MAILBOX_CURRENT]);
	/* Pairs with the release in ask_held_core(): the arguments are in place. */
	asked = smp_load_acquire(&mailbox->asked);
	if (asked == READ_ONCE(mailbox->answered))
		return OFFLET_WAIT;
	io->state[MAILBOX_ASKED] = asked;
	for (int i = 0; i < 4; i++)
		io->args[i] = READ_ONCE(mailbox->args[i + 1]);
	WRITE_ONCE(job_of(io)->shared->function, READ_ONCE(mailbox->args[0]));
	return 0;
}

static void answer_client(struct offlet_io *io, long result, long error)
{
	struct hyplet_mailbox *mailbox = mailbox_at(io, io->state[MAILBOX_CURRENT]);

	WRITE_ONCE(mailbox->result, result);
	WRITE_ONCE(mailbox->error, error);
	/* Pairs with the acquire in ask_held_core(): the result is in place. */
	smp_store_release(&mailbox->answered, io->state[MAILBOX_ASKED]);
}

static void mailbox_finish(struct offlet_io *io, long result)
{
	const struct hyplet_shared *shared = job_of(io)->shared;

	answer_client(io, result, READ_ONCE(shared->function) == HYPLET_NO_FUNCTION ? -ENOENT : 0);
}

static void mailbox_abandon(struct offlet_io *io, int error)
{
	answer_client(io, 0, error);
}

const struct offlet_ops offlet_mailbox = {
	.name = "mailbox",
	.columns = (const struct offlet_column[]){ {} },
	.poll = mailbox_poll,
	.finish = mailbox_finish,
	.abandon = mailbox_abandon,
};
