// SPDX-License-Identifier: GPL-2.0-only
#include "stop_file.h"

#include <linux/cred.h>
#include <linux/uaccess.h>

#include "driver/running.h"
#include "driver/task_end.h"
#include "support/support.h"

static kgid_t operators = INVALID_GID;

int stop_file_allow(u32 gid)
{
	kgid_t group = make_kgid(current_user_ns(), gid);

	if (!gid_valid(group))
		return -EINVAL;
	WRITE_ONCE(operators.val, group.val);
	return 0;
}

/* The file's mode can't decide this, since the group is learnt only after the file is made. */
static int stop_file_open(struct inode *inode, struct file *file)
{
	kgid_t group = { READ_ONCE(operators.val) };

	if (uid_eq(current_euid(), GLOBAL_ROOT_UID))
		return 0;
	if (gid_valid(group) && in_egroup_p(group))
		return 0;
	return -EACCES;
}

/* A running task is found without hyplet_lock. One that is still starting drives nothing yet. */
static struct task *get_live_task(const char *name)
{
	struct task *task = running_get(name);

	if (task)
		return task;
	guard(mutex)(&hyplet_lock);
	task = task_find_named(name);
	if (!task || !task_is_live(task))
		return NULL;
	task_get(task);
	return task;
}

static ssize_t stop_file_write(struct file *file, const char __user *buffer, size_t size,
			       loff_t *offset)
{
	char name[HYPLET_NAME_SIZE + 1] = {}; /* with room for a newline */
	struct task *task;

	if (size >= sizeof(name))
		return -ESRCH;
	if (copy_from_user(name, buffer, size))
		return -EFAULT;
	name[strcspn(name, "\n")] = '\0';
	task = get_live_task(name);
	if (!task)
		return -ESRCH;
	task_stop(task, HYPLET_OK);
	task_put(task);
	return (ssize_t)size;
}

const struct proc_ops stop_file_operations = {
	.proc_open = stop_file_open,
	.proc_write = stop_file_write,
	.proc_lseek = noop_llseek,
};
