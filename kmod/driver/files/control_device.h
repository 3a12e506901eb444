/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/hyplet, the daemon's way in. */
#ifndef FILES_CONTROL_DEVICE_H
#define FILES_CONTROL_DEVICE_H

int control_init(void);
void control_exit(void);

#endif
