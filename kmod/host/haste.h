/* SPDX-License-Identifier: GPL-2.0-only */
/* Faster hotplug while a core changes hands. Callers hold hyplet_lock. */
#ifndef HOST_HASTE_H
#define HOST_HASTE_H

/* After a core's state may have changed. */
void haste_update(void);

/* The daemon has gone, so nothing is about to be plugged or unplugged. */
void haste_end(void);

#endif
