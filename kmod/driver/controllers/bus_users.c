// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who would lose a bus if its controller were taken from Linux. A device's driver may be what keeps
 * the board powered or cool. And Linux's I2C driver can't be unbound while a program has its file
 * open: it would wait for that program for ever.
 */
#include "bus_users.h"

#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/sched/signal.h>

#include "support/support.h"

struct search {
	const struct pi_controller *model;
	char *why;
};

static int is_file_of(const void *device, struct file *file, unsigned int fd)
{
	const struct inode *inode = file_inode(file);

	return S_ISCHR(inode->i_mode) && inode->i_rdev == ((const struct device *)device)->devt;
}

static int check_not_open(struct device *device, const struct search *search)
{
	struct task_struct *process;
	int err = 0;

	rcu_read_lock();
	for_each_process(process) {
		task_lock(process);
		if (iterate_fd(process->files, 0, is_file_of, device))
			err = refuse(
				search->why, HYPLET_CONTROLLER_REFUSED,
				"%s is in use: %s (pid %d) has /dev/%s open; stop that program",
				search->model->name, process->comm, task_pid_nr(process),
				dev_name(device));
		task_unlock(process);
		if (err)
			break;
	}
	rcu_read_unlock();
	return err;
}

/* spidev only passes on what programs ask for. */
static int check_has_no_driver(struct device *device, const struct search *search)
{
	int err = 0;

	device_lock(device);
	if (device->driver && strcmp(device->driver->name, "spidev") != 0)
		err = refuse(
			search->why, HYPLET_CONTROLLER_REFUSED,
			"%s is in use: Linux's driver %s has the device %s on it; remove that device's overlay or unbind it, or give %s on other lines in place of 'bus'",
			search->model->name, device->driver->name, dev_name(device),
			search->model->line_keys);
	device_unlock(device);
	return err;
}

static int check_with_children(struct device *device, void *search)
{
	int err = check_has_no_driver(device, search);

	if (!err && device->devt)
		err = check_not_open(device, search);
	if (err)
		return err;
	return device_for_each_child(device, search, check_with_children);
}

int bus_users_check(const struct pi_controller *model, struct device *device, char *why)
{
	struct search search = { .model = model, .why = why };

	return device_for_each_child(device, &search, check_with_children);
}
