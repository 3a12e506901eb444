/* SPDX-License-Identifier: GPL-2.0-only */
/* /proc/offlet/stop: a way to stop a task that leads through no daemon, bus or service manager. */
#ifndef FILES_STOP_FILE_H
#define FILES_STOP_FILE_H

#include <linux/proc_fs.h>

extern const struct proc_ops stop_file_operations;

/* Let the members of this group write to it, as root may. */
int stop_file_allow(u32 gid);

#endif
