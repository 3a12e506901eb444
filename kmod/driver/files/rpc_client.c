// SPDX-License-Identifier: GPL-2.0-only
/* hypRPC's clients. Each has a descriptor that reaches one server and nothing else. */
#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "driver/triggers/online_guard.h"
#include "support/support.h"

/* A held server's trigger_data. A client maps only its own page. */
struct mailboxes {
	u8 pages[HYPLET_MAX_CLIENTS][PAGE_SIZE];
	unsigned long orphans; /* a bit for each whose client left with a question unanswered */
};

struct client {
	struct task *task;
	int mailbox; /* -1 for a server on the online cores */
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
	task->job.io.state[MAILBOX_PAGES] = (u64)task->trigger_data;
	return task->trigger_data ? held_admit(task, why) : -ENOMEM;
}

static int mailbox_stop(struct task *task)
{
	int err = held_stop(task);

	/* Pairs with the acquire in the client's ask(): any last answer is seen before this. */
	for (int i = 0; i < HYPLET_MAX_CLIENTS; i++)
		smp_store_release(&mailbox_of(task, i)->closed, true);
	return err;
}

const struct trigger trigger_mailbox = { &offlet_mailbox, mailbox_claim, held_start, mailbox_stop };

static int call_start(struct task *task, char *why)
{
	online_begin(task);
	return 0;
}

static int call_stop(struct task *task)
{
	online_end(task);
	return 0;
}

static const struct offlet_ops offlet_call = { .name = "call" };

const struct trigger trigger_call = { &offlet_call, online_claim, call_start, call_stop,
				      online_release };

/* For five words, copy_from_user() spends more on getting started than on copying. */
static __always_inline bool read_args(long *args, const struct hyplet_call __user *user)
{
	if (!user_access_begin(user, sizeof(*user)))
		return false;
	unsafe_get_user(args[0], &user->args[0], fault);
	unsafe_get_user(args[1], &user->args[1], fault);
	unsafe_get_user(args[2], &user->args[2], fault);
	unsafe_get_user(args[3], &user->args[3], fault);
	unsafe_get_user(args[4], &user->args[4], fault);
	user_access_end();
	return true;

fault:
	user_access_end();
	return false;
}

static long client_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	const struct client *client = file->private_data;
	struct hyplet_call __user *user = (void __user *)argument;
	struct task *task = client->task;
	struct job *job = &task->job;
	unsigned long flags;
	long result = 0;
	int err = -EPIPE;
	long args[5];

	if (command != HYPLET_CALL || client->mailbox >= 0)
		return -ENOTTY;
	if (!read_args(args, user))
		return -EFAULT;

	flags = online_lock();
	if (job->phase == JOB_WAITING && !READ_ONCE(task->owner.gone)) {
		u64 now = arch_counter();

		WRITE_ONCE(job->shared->function, args[0]);
		err = online_call(task, now, clock_time_ns(&job->clock, now), &args[1], &result);
		if (!err && READ_ONCE(job->shared->function) == HYPLET_NO_FUNCTION)
			err = -ENOENT;
		job->io.cycle++;
	}
	online_unlock(flags);
	if (err)
		return err;
	/* read_args() has checked the range, and software PAN, which would need more, is refused.
	 */
	unsafe_put_user(result, &user->result, fault);
	return 0;

fault:
	return -EFAULT;
}

static int client_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct client *client = file->private_data;

	if (client->mailbox < 0)
		return -ENODEV;
	if (vma->vm_pgoff || vma_pages(vma) != 1 || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	return remap_vmalloc_range(vma, client->task->trigger_data, client->mailbox);
}

static bool is_answered(const struct hyplet_mailbox *mailbox)
{
	/* Pairs with the release in the mailbox offlet's answer(): the core is done with the page.
	 */
	return smp_load_acquire(&mailbox->answered) == READ_ONCE(mailbox->asked);
}

/*
 * The core may be about to read a question that a dead client left. If the mailbox changed hands
 * now, the core could run the next client's arguments for that question, and again for their own.
 * So the mailbox stays open, and nobody's, until the core has answered.
 */
static void close_mailbox(struct task *task, int index)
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
			close_mailbox(task, index);
}

static void client_free(struct client *client)
{
	if (client->mailbox >= 0)
		close_mailbox(client->task, client->mailbox);
	task_put(client->task);
	memory_free(client);
}

static int client_release(struct inode *inode, struct file *file)
{
	client_free(file->private_data);
	return 0;
}

static const struct file_operations client_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = client_ioctl,
	.mmap = client_mmap,
	.release = client_release,
};

static int open_mailbox(struct task *task)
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

int rpc_admit(struct task *task)
{
	struct client *client;
	int fd;

	if (!HYPLET_IS_RPC(task->config.trigger) || task->state != HYPLET_RUNNING)
		return -EPIPE;
	client = memory_alloc(sizeof(*client));
	if (!client)
		return -ENOMEM;
	kref_get(&task->refs);
	client->task = task;
	client->mailbox = task->core ? open_mailbox(task) : -1;
	if (task->core && client->mailbox < 0)
		fd = client->mailbox;
	else
		fd = anon_inode_getfd("hyplet-client", &client_operations, client,
				      O_RDWR | O_CLOEXEC);
	if (fd < 0)
		client_free(client);
	return fd;
}
