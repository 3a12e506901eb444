// SPDX-License-Identifier: GPL-2.0-only
#include "task_descriptor.h"

#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "driver/encrypted/decrypt.h"
#include "driver/notify.h"
#include "driver/seal.h"
#include "driver/task_end.h"
#include "driver/task_orders.h"
#include "driver/task_start.h"
#include "driver/task_swap.h"
#include "feed_descriptor.h"
#include "request.h"
#include "rpc_client.h"
#include "support/support.h"
#include "uapi/ring.h"

enum role {
	ROLE_OWNER, /* the task's own process */
	ROLE_WATCHER, /* it may only read and map */
	ROLE_CLIENT, /* it may also set parameters */
};

struct handle {
	struct task *task;
	enum role role;
	int seen; /* the task's `news` at the last read */
};

static int seal_hyplet(struct task *task, struct hyplet_seal *request)
{
	struct kept_feed *feed;
	struct image *image;
	int err;

	scoped_guard(mutex, &hyplet_lock) {
		if (task->state != HYPLET_STARTING)
			return -EALREADY;
		err = task_bind_to_caller(task);
	}
	if (err)
		return err;
	/* Taking the pages may block for long, so it is done between two holds of the lock. */
	if (task_is_encrypted(task))
		image = decrypt_image(request, &task->config);
	else
		image = image_create(request, task->config.memory_limit);
	if (IS_ERR(image))
		return PTR_ERR(image);
	feed = kept_feed_create(&task->config, request);
	if (IS_ERR(feed)) {
		image_free(image);
		return PTR_ERR(feed);
	}
	scoped_guard(mutex, &hyplet_lock)
		err = task_seal(task, request, image, feed);
	if (err) {
		image_free(image);
		kept_feed_put(feed);
	}
	return err;
}

static int start_task(struct task *task, struct hyplet_start *request)
{
	struct hyplet_link *links = NULL;
	int err;

	if (request->link_count > (HYPLET_IN_CIRCUIT(&task->config) ? HYPLET_MAX_LINKS : 0))
		return -EINVAL;
	if (request->link_count)
		links = request_copy_array(request->links, request->link_count, sizeof(*links));
	if (IS_ERR(links))
		return PTR_ERR(links);
	mutex_lock(&hyplet_lock);
	err = task_start(task, request, links);
	mutex_unlock(&hyplet_lock);
	memory_free(links);
	return err;
}

static int swap_hyplets(struct task *task, struct hyplet_swap *request)
{
	struct hyplet_replacement *replacements;
	int err;

	if (!request->count || request->count > task->head->part_count)
		return -EINVAL;
	replacements =
		request_copy_array(request->replacements, request->count, sizeof(*replacements));
	if (IS_ERR(replacements))
		return PTR_ERR(replacements);
	err = task_swap(task, request, replacements);
	memory_free(replacements);
	return err;
}

static int open_member(struct task *head, u32 part)
{
	if (!HYPLET_IS_HEAD(&head->config) || !part || part >= head->part_count)
		return -EINVAL;
	return task_open_descriptor(head->parts[part]);
}

/* Only the task's process can turn a fault's pc into a file and a line, so it tells us. */
static int record_fault_place(struct task *task, struct hyplet_place *place)
{
	place->symbol[sizeof(place->symbol) - 1] = '\0';
	place->file[sizeof(place->file) - 1] = '\0';
	place->assertion[sizeof(place->assertion) - 1] = '\0';
	task->place = *place;
	task->place_time_ns = task->job.fault.time_ns;
	notify_state_change();
	return 0;
}

/* Any number is harmless as a tail. Rows must not wait for hyplet_lock. */
static int set_tails(struct task *task, const struct hyplet_tails *tails)
{
	guard(mutex)(&task->memory_lock);
	if (!task->shared)
		return -ESRCH;
	ring_consume(&task->shared->rows, tails->rows);
	ring_consume(&task->shared->prints, tails->prints);
	return 0;
}

/* Let the task run on after its process has exited. */
static int outlive_process(struct task *task)
{
	if (task->state != HYPLET_RUNNING)
		return -ESRCH;
	if (HYPLET_IN_CIRCUIT(&task->config))
		return -EINVAL;
	owner_unbind(&task->owner);
	task->injected = true;
	notify_state_change();
	return 0;
}

static int view_part(struct task *head, struct hyplet_view *view)
{
	struct task *part;

	if (view->part >= head->part_count)
		return -EINVAL;
	part = head->parts[view->part];

	/* A loop that waited here for hyplet_lock would starve its dead man's switch. */
	guard(mutex)(&part->memory_lock);
	/* Pairs with the release in run(). The state changes again before the image is freed. */
	if (smp_load_acquire(&part->state) != HYPLET_RUNNING)
		return -ESRCH;
	job_view(&part->job, &part->snapshot, view);
	return 0;
}

/* A signal takes effect only after these, so a client that is stopped or killed holds no lock. */
static int client_request(struct task *task, unsigned int command, void *argument)
{
	switch (command) {
	case HYPLET_SET:
		return task_set(task, argument);
	case HYPLET_SET_CIRCUIT:
		return task_set_circuit(task, argument);
	case HYPLET_VIEW:
		return view_part(task->head, argument);
	default:
		return -ENOTTY;
	}
}

static long handle_request(struct file *file, unsigned int command, void *argument)
{
	const struct handle *handle = file->private_data;
	struct task *task = handle->task;

	if (command == HYPLET_STATUS)
		return request_status(task, argument);
	if (handle->role == ROLE_CLIENT)
		return client_request(task, command, argument);
	if (handle->role != ROLE_OWNER)
		return -ENOTTY;
	if (command == HYPLET_SEAL)
		return seal_hyplet(task, argument);
	if (command == HYPLET_START)
		return start_task(task, argument);
	if (command == HYPLET_SWAP)
		return swap_hyplets(task, argument);
	if (command == HYPLET_SET_TAILS)
		return set_tails(task, argument);
	if (command == HYPLET_STOP) {
		task_stop(task, HYPLET_OK);
		return 0;
	}

	guard(mutex)(&hyplet_lock);
	switch (command) {
	case HYPLET_OPEN_PART:
		return open_member(task, *(u32 *)argument);
	case HYPLET_KEEP_OUTPUTS:
		task_keep_outputs(task, ((struct hyplet_keep *)argument)->keep);
		return 0;
	case HYPLET_LOCATE:
		return record_fault_place(task, argument);
	case HYPLET_INJECT:
		return outlive_process(task);
	case HYPLET_OPEN_FEED:
		return feed_open_descriptor(task);
	case HYPLET_ADMIT:
		return rpc_client_open(task);
	default:
		return -ENOTTY;
	}
}

static long handle_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	return request_serve(file, command, argument, handle_request);
}

static int handle_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct handle *handle = file->private_data;
	struct task *task = handle->task;

	if (vma->vm_pgoff || !(vma->vm_flags & VM_MAYSHARE) || vma->vm_flags & VM_EXEC)
		return -EINVAL;
	vm_flags_mod(vma, VM_DONTCOPY, VM_MAYEXEC);

	guard(mutex)(&task->memory_lock);
	if (!task->shared)
		return -ESRCH;
	return remap_vmalloc_range(vma, task->shared, 0);
}

static __poll_t handle_poll(struct file *file, poll_table *table)
{
	struct handle *handle = file->private_data;
	struct task *task = handle->task;
	__poll_t events = news_poll(file, table, &task->wait, &task->news, &handle->seen);

	if (handle->role == ROLE_CLIENT && !task_is_live(task))
		events |= EPOLLHUP;
	return events;
}

static ssize_t handle_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	struct handle *handle = file->private_data;
	const struct job *job = &handle->task->job;
	struct hyplet_news news;

	if (size < sizeof(news))
		return -EINVAL;
	/*
	 * This takes no lock, so that a task's rows never wait for another task. The acquire pairs
	 * with the barrier in task_wake_readers().
	 */
	WRITE_ONCE(handle->seen, atomic_read_acquire(&handle->task->news));
	news = (struct hyplet_news){
		.state = READ_ONCE(handle->task->state),
		.started_ns = READ_ONCE(job->started_ns),
		.cycles = READ_ONCE(job->io.cycle),
		.mishaps = job_mishaps(job),
	};
	if (copy_to_user(buffer, &news, sizeof(news)))
		return -EFAULT;
	return (ssize_t)sizeof(news);
}

static int handle_release(struct inode *inode, struct file *file)
{
	struct handle *handle = file->private_data;

	if (handle->role == ROLE_OWNER && !handle->task->injected)
		task_stop(handle->task, HYPLET_PROCESS_GONE);
	task_put(handle->task);
	memory_free(handle);
	return 0;
}

static const struct file_operations handle_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = handle_ioctl,
	.mmap = handle_mmap,
	.poll = handle_poll,
	.read = handle_read,
	.release = handle_release,
};

static int open_handle(struct task *task, enum role role)
{
	/* No mapping of a read-only file can ever be made writable. */
	int access_mode = role == ROLE_OWNER && !task_is_encrypted(task) ? O_RDWR : O_RDONLY;
	struct handle *handle = memory_alloc(sizeof(*handle));
	int fd;

	if (!handle)
		return -ENOMEM;
	handle->task = task;
	handle->role = role;
	task_get(task);
	fd = anon_inode_getfd("hyplet-task", &handle_operations, handle, access_mode | O_CLOEXEC);
	if (fd < 0) {
		task_put(task);
		memory_free(handle);
	}
	return fd;
}

int task_open_descriptor(struct task *task)
{
	return open_handle(task, ROLE_OWNER);
}

int task_open_watcher(struct task *task)
{
	return open_handle(task, ROLE_WATCHER);
}

int task_open_client(struct task *task)
{
	return open_handle(task, ROLE_CLIENT);
}
