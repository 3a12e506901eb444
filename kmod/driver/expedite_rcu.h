/* SPDX-License-Identifier: GPL-2.0-only */
/* Faster hotplug while a core changes hands. Callers hold hyplet_lock. */
#ifndef DRIVER_EXPEDITE_RCU_H
#define DRIVER_EXPEDITE_RCU_H

/* Call this whenever a core's state may have changed. */
void expedite_rcu_update(void);

/* The daemon has gone, so nothing is about to be plugged or unplugged. */
void expedite_rcu_end(void);

#endif
