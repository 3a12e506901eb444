/* SPDX-License-Identifier: GPL-2.0-only */
/* /proc/offlet, which works with no daemon. */
#ifndef FILES_PROC_H
#define FILES_PROC_H

int proc_init(void);
void proc_exit(void);

#endif
