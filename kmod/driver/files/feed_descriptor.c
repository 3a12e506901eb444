// SPDX-License-Identifier: GPL-2.0-only
/* The descriptor of a feed's sender. Whoever has it open, or its queue mapped, is the sender. */
#include "feed_descriptor.h"

#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/vmalloc.h>

static int sender_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct kept_feed *feed = file->private_data;

	if (vma->vm_pgoff || !(vma->vm_flags & VM_MAYSHARE) || vma->vm_flags & VM_EXEC)
		return -EINVAL;
	vm_flags_mod(vma, 0, VM_MAYEXEC);
	return remap_vmalloc_range(vma, feed->keeper.queue, 0);
}

static __poll_t sender_poll(struct file *file, poll_table *table)
{
	struct kept_feed *feed = file->private_data;

	poll_wait(file, &feed->wait, table);
	if (READ_ONCE(feed->is_closed))
		return EPOLLIN | EPOLLRDNORM | EPOLLHUP;
	if (feed_queue_wants_sender(feed->keeper.queue, feed->keeper.capacity))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static void dismiss_sender(struct kept_feed *feed)
{
	feed_keeper_lose_sender(&feed->keeper);
	kept_feed_put(feed);
}

static int sender_release(struct inode *inode, struct file *file)
{
	dismiss_sender(file->private_data);
	return 0;
}

static const struct file_operations sender_operations = {
	.owner = THIS_MODULE,
	.mmap = sender_mmap,
	.poll = sender_poll,
	.release = sender_release,
};

int feed_open_descriptor(struct task *task)
{
	struct kept_feed *feed = task->feed;
	int result;

	if (task->state != HYPLET_RUNNING)
		return -ESRCH;
	if (!feed)
		return -ENODATA;
	result = feed_keeper_admit(&feed->keeper);
	if (result)
		return result;
	kref_get(&feed->refs);
	result = anon_inode_getfd("hyplet-feed", &sender_operations, feed, O_RDWR | O_CLOEXEC);
	if (result < 0)
		dismiss_sender(feed);
	return result;
}
