/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/hyplet, the daemon's way in. */
#ifndef HOST_CONTROL_H
#define HOST_CONTROL_H

int control_init(void);
void control_exit(void);

#endif
