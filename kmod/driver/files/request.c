// SPDX-License-Identifier: GPL-2.0-only
#include "request.h"

#include <linux/uaccess.h>

#include "support/support.h"

long request_serve(struct file *file, unsigned int command, unsigned long argument,
		   request_handler handler)
{
	void __user *user = (void __user *)argument;
	size_t size = _IOC_SIZE(command);
	long result = -EFAULT;
	void *copy;

	if (_IOC_TYPE(command) != HYPLET_IOC)
		return -ENOTTY;
	/* The extra byte gives a request with no argument some memory too. */
	copy = memory_alloc(size + 1);
	if (!copy)
		return -ENOMEM;
	if (!(_IOC_DIR(command) & _IOC_WRITE) || !copy_from_user(copy, user, size))
		result = handler(file, command, copy);
	/* A new descriptor is the caller's whatever happens next, so report it. */
	if (_IOC_DIR(command) & _IOC_READ && result != -ENOTTY && copy_to_user(user, copy, size) &&
	    command != HYPLET_CREATE && command != HYPLET_CREATE_CIRCUIT)
		result = -EFAULT;
	memory_free(copy);
	return result;
}

void *request_copy_array(u64 address, size_t count, size_t size)
{
	/* The extra byte gives an empty array some memory too. */
	void *copy = memory_alloc(count * size + 1);

	if (!copy)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user(copy, u64_to_user_ptr(address), count * size)) {
		memory_free(copy);
		return ERR_PTR(-EFAULT);
	}
	return copy;
}

int request_status(struct task *task, const struct hyplet_query *query)
{
	struct hyplet_status *status = memory_alloc(sizeof(*status));
	int err = 0;

	if (!status)
		return -ENOMEM;
	mutex_lock(&hyplet_lock);
	if (!task && query->id <= U32_MAX)
		task = task_find(query->id);
	if (task)
		task_status(task, status);
	mutex_unlock(&hyplet_lock);
	if (!task)
		err = -ESRCH;
	else if (copy_to_user(u64_to_user_ptr(query->status), status, sizeof(*status)))
		err = -EFAULT;
	memory_free(status);
	return err;
}

__poll_t news_poll(struct file *file, poll_table *table, wait_queue_head_t *wait,
		   const atomic_t *news, const int *seen)
{
	poll_wait(file, wait, table);
	if (atomic_read(news) == READ_ONCE(*seen))
		return 0;
	return EPOLLIN | EPOLLRDNORM;
}
