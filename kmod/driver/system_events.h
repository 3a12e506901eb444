/* SPDX-License-Identifier: GPL-2.0-only */
/* What happens to Linux while tasks run: suspend, reboot, panic, and a GPIO driver's unbinding. */
#ifndef DRIVER_SYSTEM_EVENTS_H
#define DRIVER_SYSTEM_EVENTS_H

int system_events_init(void);
void system_events_exit(void);

/* With hyplet_lock held: refuses while Linux is going to sleep or going down. */
int system_events_check(char *why);

#endif
