// SPDX-License-Identifier: GPL-2.0-only
#include "system_events.h"

#include <linux/amba/bus.h>
#include <linux/delay.h>
#include <linux/panic_notifier.h>
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "driver/controllers/controllers.h"
#include "driver/encrypted/kept_key.h"
#include "raw_clock.h"
#include "running.h"
#include "support/support.h"
#include "task_end.h"

/* A held core reads its orders every millisecond or two. */
#define PANIC_WAIT_MS 50

static bool going_away;

int system_events_check(char *why)
{
	if (going_away)
		return refuse(why, -ESHUTDOWN, "the system is suspending or shutting down");
	return 0;
}

static bool is_in_use(void)
{
	const struct task *task;
	const struct core *core;
	unsigned int cpu;

	list_for_each_entry(task, &tasks, link)
		if (task_is_live(task))
			return true;
	for_each_core(core, cpu)
		return true;
	return false;
}

static int on_suspend(struct notifier_block *block, unsigned long event, void *unused)
{
	guard(mutex)(&hyplet_lock);
	if (event == PM_HIBERNATION_PREPARE && key_is_loaded()) {
		pr_notice("refusing to hibernate: that would write the hyplets' key to the disk\n");
		return notifier_from_errno(-EPERM);
	}
	going_away = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		     event == PM_RESTORE_PREPARE;
	if (!is_in_use()) {
		/* The counter runs on through a suspend, and the raw clock doesn't. */
		timebase_measure();
		return NOTIFY_OK;
	}
	if (!going_away)
		return NOTIFY_OK;
	going_away = false;
	pr_notice("refusing to suspend: stop all tasks and release all cores first\n");
	return notifier_from_errno(-EBUSY);
}

/* For power-off and kexec too. Linux stops only the cores that it knows to be on. */
static int on_reboot(struct notifier_block *block, unsigned long event, void *command)
{
	static char why[HYPLET_WHY_SIZE];
	struct task *task, *next;
	struct core *core;
	unsigned int cpu;

	guard(mutex)(&hyplet_lock);
	going_away = true;
	/* All are halted first, so that no task's outputs wait for another's core. */
	list_for_each_entry(task, &tasks, link)
		task_halt(task, HYPLET_LINUX_GONE);
	list_for_each_entry_safe(task, next, &heads, head_link)
		task_end(task, HYPLET_LINUX_GONE);
	for_each_core(core, cpu)
		core_stop(core, why);
	key_wipe();
	/* A reset ends a parked core anyway, and a Pi 5's may not come back from being powered off.
	 */
	if (command && !strcmp(command, "kexec reboot"))
		arch_power_off_parked();
	return NOTIFY_OK;
}

/* kdump runs before this. Held cores then notice that the heartbeat has stopped. */
static int on_panic(struct notifier_block *block, unsigned long event, void *unused)
{
	cores_halt();
	mdelay(PANIC_WAIT_MS);
	running_make_all_safe();
	key_wipe();
	return NOTIFY_OK;
}

static bool depends_on(const struct task *task, const struct device *device)
{
	return lines_depend_on(&task->lines, device) || controller_is_used_by(task, device);
}

static struct task *part_on_device(struct task *head, const struct device *device)
{
	struct task *part;

	for_each_part(part, head)
		if (depends_on(part, device))
			return part;
	return NULL;
}

/* A request for a line keeps its driver's module loaded, but doesn't stop an unbind. */
static int on_device(struct notifier_block *block, unsigned long event, void *device)
{
	struct task *task, *next;

	if (event != BUS_NOTIFY_UNBIND_DRIVER)
		return NOTIFY_DONE;
	guard(mutex)(&hyplet_lock);
	list_for_each_entry(task, &tasks, link)
		if (depends_on(task, device))
			task_halt(task, HYPLET_DEVICE_GONE);
	list_for_each_entry_safe(task, next, &heads, head_link) {
		struct task *part = part_on_device(task, device);

		if (part)
			task_end(part, HYPLET_DEVICE_GONE);
	}
	/* Last, since a run that never started has now returned the lines that it borrowed. */
	list_for_each_entry(task, &tasks, link)
		if (lines_depend_on(&task->lines, device))
			lines_release(&task->lines);
	controllers_note_unbind(device);
	return NOTIFY_OK;
}

static struct notifier_block suspend_block = { .notifier_call = on_suspend };
static struct notifier_block reboot_block = { .notifier_call = on_reboot, .priority = INT_MAX };
static struct notifier_block panic_block = { .notifier_call = on_panic, .priority = INT_MAX };

static BUS_CONST struct bus_type *const buses[] = {
	&platform_bus_type,
#ifdef CONFIG_ARM_AMBA
	&amba_bustype,
#endif
#ifdef CONFIG_PCI
	&pci_bus_type,
#endif
};
static struct notifier_block bus_blocks[ARRAY_SIZE(buses)];

static int register_notifiers(void)
{
	int err;

	err = register_pm_notifier(&suspend_block);
	if (err)
		return err;
	err = register_reboot_notifier(&reboot_block);
	if (err)
		return err;
	err = atomic_notifier_chain_register(&panic_notifier_list, &panic_block);
	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(buses); i++) {
		bus_blocks[i].notifier_call = on_device;
		err = bus_register_notifier(buses[i], &bus_blocks[i]);
		if (err)
			return err;
	}
	return 0;
}

int system_events_init(void)
{
	int err = register_notifiers();

	if (err)
		system_events_exit();
	return err;
}

/* Taking away a notifier that was never added is harmless. */
void system_events_exit(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(buses); i++)
		bus_unregister_notifier(buses[i], &bus_blocks[i]);
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_block);
	unregister_reboot_notifier(&reboot_block);
	unregister_pm_notifier(&suspend_block);
}
