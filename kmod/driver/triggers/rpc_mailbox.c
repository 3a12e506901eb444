// SPDX-License-Identifier: GPL-2.0-only
#include "rpc_mailbox.h"

#include <linux/vmalloc.h>

#include "all.h"
#include "held_core.h"
#include "support/support.h"

/* A held server's trigger_data. A client maps only its own page. */
struct mailboxes {
	u8 pages[HYPLET_MAX_CLIENTS][PAGE_SIZE];
	unsigned long orphans; /* a bit for each whose client left with a question unanswered */
};

static struct hyplet_mailbox *mailbox_of(const struct task *task, int index)
{
	return task->trigger_data + index * PAGE_SIZE;
}

static unsigned long *open_mask(struct task *task)
{
	return (unsigned long *)&task->job.io.state[MAILBOX_OPEN_MASK];
}

static unsigned long *orphan_mask(struct task *task)
{
	struct mailboxes *mailboxes = task->trigger_data;

	return &mailboxes->orphans;
}

static int mailbox_claim(struct task *task, char *why)
{
	task->trigger_data = memory_alloc_mappable(sizeof(struct mailboxes));
	if (!task->trigger_data)
		return -ENOMEM;
	task->job.io.state[MAILBOX_PAGES] = (u64)task->trigger_data;
	return held_admit(task, why);
}

static int mailbox_stop(struct task *task)
{
	int err = held_stop(task);

	/* Pairs with the acquire in ask_held_core(): any last answer is seen before this. */
	for (int i = 0; i < HYPLET_MAX_CLIENTS; i++)
		smp_store_release(&mailbox_of(task, i)->closed, true);
	return err;
}

const struct trigger trigger_mailbox = {
	.offlet = &offlet_mailbox,
	.claim = mailbox_claim,
	.start = held_start,
	.stop = mailbox_stop,
};

static bool is_answered(const struct hyplet_mailbox *mailbox)
{
	/* Pairs with the release in answer_client(): the core is done with the page. */
	return smp_load_acquire(&mailbox->answered) == READ_ONCE(mailbox->asked);
}

/*
 * The core may be about to read a question that a dead client left. If the mailbox changed hands
 * now, the core could run the next client's arguments for that question, and again for their own.
 * So the mailbox stays open, and nobody's, until the core has answered.
 */
void mailbox_close(struct task *task, int index)
{
	if (is_answered(mailbox_of(task, index)))
		clear_bit(index, open_mask(task));
	else
		set_bit(index, orphan_mask(task));
}

static void close_answered_orphans(struct task *task)
{
	for (int index = 0; index < HYPLET_MAX_CLIENTS; index++)
		if (test_and_clear_bit(index, orphan_mask(task)))
			mailbox_close(task, index);
}

int mailbox_open(struct task *task)
{
	struct hyplet_mailbox *mailbox;
	int index;

	close_answered_orphans(task);
	index = ffz(READ_ONCE(*open_mask(task)));
	if (index >= HYPLET_MAX_CLIENTS)
		return -EUSERS;
	mailbox = mailbox_of(task, index);
	memset(mailbox->args, 0, sizeof(mailbox->args));
	mailbox->args[0] = HYPLET_NO_FUNCTION;
	mailbox->result = 0;
	mailbox->closed = false;
	/* Pairs with the acquire in mailbox_poll(). */
	smp_mb__before_atomic();
	set_bit(index, open_mask(task));
	return index;
}

int mailbox_map(struct task *task, int index, struct vm_area_struct *vma)
{
	return remap_vmalloc_range(vma, task->trigger_data, index);
}
