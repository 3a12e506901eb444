/* SPDX-License-Identifier: GPL-2.0-only */
/* /proc/offlet, which works with no daemon. */
#ifndef HOST_PROC_H
#define HOST_PROC_H

int proc_init(void);
void proc_exit(void);

#endif
