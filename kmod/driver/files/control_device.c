// SPDX-License-Identifier: GPL-2.0-only
/* /dev/hyplet, through which the daemon holds cores and makes tasks. */
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "control_device.h"
#include "driver/config_check.h"
#include "driver/controllers/controllers.h"
#include "driver/encrypted/kept_key.h"
#include "driver/expedite_rcu.h"
#include "driver/notify.h"
#include "driver/partition/partition_regions.h"
#include "driver/raw_clock.h"
#include "driver/system_events.h"
#include "driver/task_create.h"
#include "driver/task_end.h"
#include "driver/task_orders.h"
#include "driver/task_trace.h"
#include "feed_descriptor.h"
#include "request.h"
#include "stop_file.h"
#include "support/support.h"
#include "task_descriptor.h"
#include "uapi/partition_requests.h"

static int describe_module(struct hyplet_info *info)
{
	const struct task *task;
	const struct core *core;
	unsigned int cpu;

	info->abi = HYPLET_ABI;
	info->counter_hz = arch_counter_hz();
	list_for_each_entry(task, &tasks, link)
		if (!task->hidden && info->task_count < HYPLET_MAX_TASKS)
			info->tasks[info->task_count++] = task->id;
	for_each_core(core, cpu)
		info->cores[cpu] = core->state;
	return 0;
}

static int create_checked(struct hyplet_config *configs, unsigned int parts, u32 *culprit,
			  char *why)
{
	struct task_request request = { .configs = configs, .part_count = parts };
	struct task *head;
	int err, fd;

	guard(mutex)(&hyplet_lock);
	err = system_events_check(why);
	if (err)
		return err;
	head = task_create(&request, why);
	*culprit = request.culprit;
	if (IS_ERR(head))
		return PTR_ERR(head);
	fd = task_open_descriptor(head);
	if (fd < 0)
		task_end(head, HYPLET_OK);
	return fd;
}

/* Returns the head's descriptor. A controller must be taken before the lock is. */
static int create_parts(struct hyplet_config *configs, unsigned int parts, u32 *culprit, char *why)
{
	int result = configs_check(configs, parts, why);

	if (result)
		return result;
	for (unsigned int part = 0; part < parts; part++)
		configs[part].clock_costs = clock_costs;
	result = controllers_reserve(configs, parts, culprit, why);
	if (!result)
		result = create_checked(configs, parts, culprit, why);
	controllers_end_reservation(configs, parts);
	return result;
}

static int create_task(struct hyplet_create *request)
{
	u32 culprit;

	return create_parts(&request->config, 1, &culprit, request->why);
}

static int create_circuit(struct hyplet_create_circuit *request)
{
	struct hyplet_config *configs;
	int fd;

	request->culprit = 0;
	if (request->parts < 2 || request->parts > HYPLET_MAX_PARTS)
		return -EINVAL;
	configs = request_copy_array(request->configs, request->parts, sizeof(*configs));
	if (IS_ERR(configs))
		return PTR_ERR(configs);
	fd = create_parts(configs, request->parts, &request->culprit, request->why);
	memory_free(configs);
	return fd;
}

static int core_request(unsigned int command, struct hyplet_core *request)
{
	struct core *core = core_find(request->cpu);
	int err;

	request->why[sizeof(request->why) - 1] = '\0';
	if (!core && command != HYPLET_CORE_GET && command != HYPLET_CORE_CLAIM)
		return refuse(request->why, -ENODEV, "CPU %u is not held", request->cpu);

	switch (command) {
	case HYPLET_CORE_GET:
		core_describe(request);
		return 0;
	case HYPLET_CORE_CLAIM:
		err = system_events_check(request->why);
		if (err)
			return err;
		return core_claim(request);
	case HYPLET_CORE_START:
		err = system_events_check(request->why);
		if (err)
			return err;
		return core_start(core, request->why);
	case HYPLET_CORE_STOP:
		return core_stop(core, request->why);
	case HYPLET_CORE_FORGET:
		return core_forget(core, request->why);
	case HYPLET_CORE_STRAND:
		/* The daemon says this of a core that Linux has failed to take back. */
		if (core->nanovisor)
			return -EBUSY;
		core_strand(core, request->why);
		return 0;
	default:
		return -ENOTTY;
	}
}

/* The id comes first in each of these requests. */
static int quick_task_request(unsigned int command, void *argument)
{
	struct task *task = task_find(*(u32 *)argument);

	if (!task)
		return -ESRCH;
	switch (command) {
	case HYPLET_FORGET:
		return task_forget(task);
	case HYPLET_WATCH:
		return task_open_watcher(task);
	case HYPLET_OPEN_FEED:
		return feed_open_descriptor(task);
	case HYPLET_CONNECT:
		return task_open_client(task);
	case HYPLET_KEEP_OUTPUTS:
		task_keep_outputs(task, ((struct hyplet_keep *)argument)->keep);
		return 0;
	default:
		return -ENOTTY;
	}
}

/* As quick_task_request(), but these wait for the task's core, so they run without the lock. */
static int slow_task_request(unsigned int command, void *argument)
{
	struct task *task;
	int err = 0;

	scoped_guard(mutex, &hyplet_lock) {
		task = task_find(*(u32 *)argument);
		if (!task)
			return -ESRCH;
		task_get(task);
	}
	if (command == HYPLET_SET)
		err = task_set(task, argument);
	else if (command == HYPLET_SET_CIRCUIT)
		err = task_set_circuit(task, argument);
	else if (command == HYPLET_CLEAR_STATS)
		err = task_clear_stats(task);
	else
		task_stop(task, HYPLET_OK);
	task_put(task);
	return err;
}

static int read_trace(const struct hyplet_trace_query *query, struct hyplet_trace *trace)
{
	const struct task *task;

	guard(mutex)(&hyplet_lock);
	task = task_find(query->id);
	if (!task)
		return -ESRCH;
	task_trace(task, query->choice, trace);
	return 0;
}

static int request_trace(const struct hyplet_trace_query *query)
{
	struct hyplet_trace *trace;
	int err;

	if (query->choice > HYPLET_TRACE_WORST)
		return -EINVAL;
	trace = memory_alloc(HYPLET_TRACE_MOST_BYTES);
	if (!trace)
		return -ENOMEM;
	err = read_trace(query, trace);
	if (!err && copy_to_user(u64_to_user_ptr(query->trace), trace,
				 hyplet_trace_bytes(&trace->layout, trace->count)))
		err = -EFAULT;
	memory_free(trace);
	return err;
}

static long control_request(struct file *file, unsigned int command, void *argument)
{
	int err;

	if (command == HYPLET_STATUS)
		return request_status(NULL, argument);
	if (command == HYPLET_TRACE)
		return request_trace(argument);
	if (command == HYPLET_CREATE)
		return create_task(argument);
	if (command == HYPLET_CREATE_CIRCUIT)
		return create_circuit(argument);
	if (command == HYPLET_SET || command == HYPLET_SET_CIRCUIT ||
	    command == HYPLET_CLEAR_STATS || command == HYPLET_STOP)
		return slow_task_request(command, argument);

	guard(mutex)(&hyplet_lock);
	switch (command) {
	case HYPLET_INFO:
		return describe_module(argument);
	case HYPLET_CORE_GET:
	case HYPLET_CORE_CLAIM:
	case HYPLET_CORE_START:
	case HYPLET_CORE_STOP:
	case HYPLET_CORE_STRAND:
	case HYPLET_CORE_FORGET:
		err = core_request(command, argument);
		expedite_rcu_update();
		return err;
	case HYPLET_LOAD_KEY:
		return key_load(argument);
	case HYPLET_OPERATORS:
		return stop_file_allow(*(u32 *)argument);
	case HYPLET_FORGET:
	case HYPLET_WATCH:
	case HYPLET_OPEN_FEED:
	case HYPLET_CONNECT:
	case HYPLET_KEEP_OUTPUTS:
		return quick_task_request(command, argument);
	case HYPLET_PARTITION_SIZE:
	case HYPLET_PARTITION_OPEN:
	case HYPLET_PARTITION_ORDER:
		return partition_request(command, argument);
	default:
		return -ENOTTY;
	}
}

static long control_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	return request_serve(file, command, argument, control_request);
}

/* Whoever can run a core outside Linux could as well load a module. */
static int control_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_MODULE))
		return -EPERM;
	/* This holds the value of state_changes at the last read. */
	file->private_data = memory_alloc(sizeof(int));
	if (!file->private_data)
		return -ENOMEM;
	return 0;
}

static int control_release(struct inode *inode, struct file *file)
{
	guard(mutex)(&hyplet_lock);
	expedite_rcu_end();
	memory_free(file->private_data);
	return 0;
}

static __poll_t control_poll(struct file *file, poll_table *table)
{
	return news_poll(file, table, &state_change_wait, &state_changes, file->private_data);
}

static ssize_t control_read(struct file *file, char __user *buffer, size_t size, loff_t *offset)
{
	WRITE_ONCE(*(int *)file->private_data, atomic_read(&state_changes));
	return 0;
}

static const struct file_operations control_operations = {
	.owner = THIS_MODULE,
	.open = control_open,
	.release = control_release,
	.unlocked_ioctl = control_ioctl,
	.poll = control_poll,
	.read = control_read,
};

static struct miscdevice control = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "hyplet",
	.mode = 0600,
	.fops = &control_operations,
};

int control_init(void)
{
	int err;

	guard(mutex)(&hyplet_lock);
	err = misc_register(&control);
	if (!err)
		lines_init(control.this_device);
	return err;
}

void control_exit(void)
{
	misc_deregister(&control);
}
