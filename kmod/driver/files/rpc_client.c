// SPDX-License-Identifier: GPL-2.0-only
#include "rpc_client.h"

#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "driver/triggers/rpc_call.h"
#include "driver/triggers/rpc_mailbox.h"
#include "support/support.h"

/* A client of a server with no core of its own makes a system call instead. */
#define NO_MAILBOX (-1)

struct client {
	struct task *task;
	int mailbox; /* its index, or NO_MAILBOX */
};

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
	long result = 0;
	long args[5]; /* the function's id, and then its arguments */
	int err;

	if (command != HYPLET_CALL || client->mailbox != NO_MAILBOX)
		return -ENOTTY;
	if (!read_args(args, user))
		return -EFAULT;

	err = rpc_call(client->task, args[0], &args[1], &result);
	if (err)
		return err;
	/*
	 * read_args() has checked the range. On arm64 that is enough, except under software PAN,
	 * where such a server is refused. RISC-V refuses them all.
	 */
	unsafe_put_user(result, &user->result, fault);
	return 0;

fault:
	return -EFAULT;
}

static int client_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct client *client = file->private_data;

	if (client->mailbox == NO_MAILBOX)
		return -ENODEV;
	if (vma->vm_pgoff || vma_pages(vma) != 1 || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	return mailbox_map(client->task, client->mailbox, vma);
}

static void client_free(struct client *client)
{
	if (client->mailbox != NO_MAILBOX)
		mailbox_close(client->task, client->mailbox);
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

static int add_descriptor(struct client *client)
{
	if (client->task->core) {
		int index = mailbox_open(client->task);

		if (index < 0)
			return index;
		client->mailbox = index;
	}
	return anon_inode_getfd("hyplet-client", &client_operations, client, O_RDWR | O_CLOEXEC);
}

int rpc_client_open(struct task *task)
{
	struct client *client;
	int fd;

	if (!HYPLET_IS_RPC(task->config.trigger) || task->state != HYPLET_RUNNING)
		return -EPIPE;
	client = memory_alloc(sizeof(*client));
	if (!client)
		return -ENOMEM;
	task_get(task);
	client->task = task;
	client->mailbox = NO_MAILBOX;
	fd = add_descriptor(client);
	if (fd < 0)
		client_free(client);
	return fd;
}
