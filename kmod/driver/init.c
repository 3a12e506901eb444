// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading. Every claimed core, live task and held line keeps the module loaded. */
#include <linux/module.h>

#include "driver/controllers/controllers.h"
#include "driver/files/control_device.h"
#include "driver/files/proc.h"
#include "driver/partition/partition_regions.h"
#include "driver/triggers/routed_irq.h"
#include "monitor.h"
#include "support/support.h"
#include "system_events.h"
#include "task.h"

/* These start in this order, so /dev/hyplet appears when all else is up. They stop in reverse. */
static const struct part {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ .init = arch_init, .exit = arch_exit },
	{ .init = cores_init, .exit = cores_exit },
	{ .init = routes_init, .exit = routes_exit },
	{ .init = controllers_init, .exit = controllers_exit },
	{ .init = system_events_init, .exit = system_events_exit },
	{ .init = partition_init, .exit = partition_exit },
	{ .init = proc_init, .exit = proc_exit },
	{ .init = control_init, .exit = control_exit },
};

static void stop_parts(size_t count)
{
	while (count--)
		parts[count].exit();
}

static int __init hyplet_init(void)
{
	monitor_init();
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int err = -ENOMEM;

		if (!step_fails())
			err = parts[i].init();
		if (err) {
			stop_parts(i);
			return err;
		}
	}
	return 0;
}
module_init(hyplet_init);

static void __exit hyplet_exit(void)
{
	scoped_guard(mutex, &hyplet_lock)
		tasks_forget_all();
	monitor_exit();
	stop_parts(ARRAY_SIZE(parts));
}
module_exit(hyplet_exit);

MODULE_DESCRIPTION("Real-time tasks on a core that Linux has unplugged");
MODULE_LICENSE("GPL");
MODULE_VERSION(OFFLET_VERSION);
