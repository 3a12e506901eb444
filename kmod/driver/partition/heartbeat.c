// SPDX-License-Identifier: GPL-2.0-only
#include "heartbeat.h"

#include <linux/kthread.h>
#include <linux/panic_notifier.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

/* The partition doesn't watch the heartbeat of a Linux that says this. */
#define UNWATCHED 0

static struct partition_page *shared_page;
static struct task_struct *beater;
static bool has_panicked;
static bool may_be_restarted;
static unsigned long beaten_at; /* in jiffies */

/* It guards the next two, and every store to the page but a panic's. */
static DEFINE_MUTEX(beat_lock);
static u64 linux_state;
static bool is_rebooting;

/* A hart that a panic has failed to stop may still come here, and must not take back the news. */
static void write_state(void)
{
	/* Pairs with the release in on_panic(): whoever sees the news sees the flag. */
	u64 before = smp_load_acquire(&shared_page->linux_state);

	if (!READ_ONCE(has_panicked))
		cmpxchg(&shared_page->linux_state, before, linux_state);
}

/* The state is written each time, so a stray store to the page lasts for one beat at most. */
static void beat(void)
{
	WRITE_ONCE(shared_page->heartbeat, READ_ONCE(shared_page->heartbeat) + 1);
	write_state();
	WRITE_ONCE(beaten_at, jiffies);
}

bool heartbeat_is_overdue(void)
{
	return may_be_restarted &&
	       time_after(jiffies, READ_ONCE(beaten_at) + msecs_to_jiffies(2 * PARTITION_BEAT_MS));
}

static void change_state(u64 state)
{
	guard(mutex)(&beat_lock);
	linux_state = state;
	beat();
}

/* An ordinary thread, since a timer's interrupt would go on in a Linux that runs nothing else. */
static int keep_beating(void *unused)
{
	while (!kthread_should_stop()) {
		scoped_guard(mutex, &beat_lock) {
			if (!is_rebooting)
				beat();
		}
		schedule_timeout_idle(msecs_to_jiffies(PARTITION_BEAT_MS));
	}
	return 0;
}

static int on_suspend(struct notifier_block *block, unsigned long event, void *unused)
{
	bool is_going = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			event == PM_RESTORE_PREPARE;

	change_state(is_going ? UNWATCHED : PARTITION_LINUX_BEATS);
	return NOTIFY_OK;
}

static int on_reboot(struct notifier_block *block, unsigned long event, void *command)
{
	if (event != SYS_RESTART) {
		change_state(PARTITION_LINUX_POWERS_OFF);
	} else if (command && !strcmp(command, "kexec reboot")) {
		/* The next kernel may take long to load this module, or never do so. */
		change_state(UNWATCHED);
	} else {
		/* Linux stays watched, so a driver that hangs from here on counts as silence. */
		scoped_guard(mutex, &beat_lock)
			is_rebooting = true;
	}
	return NOTIFY_OK;
}

static int on_panic(struct notifier_block *block, unsigned long event, void *unused)
{
	WRITE_ONCE(has_panicked, true);
	/* Pairs with the acquire in write_state(). */
	smp_store_release(&shared_page->linux_state, PARTITION_LINUX_PANICKED);
	return NOTIFY_OK;
}

/* These two come last, so that held cores' outputs are safe before the partition stops Linux. */
static struct notifier_block reboot_block = { .notifier_call = on_reboot, .priority = INT_MIN };
static struct notifier_block panic_block = { .notifier_call = on_panic, .priority = INT_MIN };
static struct notifier_block suspend_block = { .notifier_call = on_suspend };

/* Taking away a notifier that was never added is harmless. */
void heartbeat_stop(void)
{
	unregister_pm_notifier(&suspend_block);
	unregister_reboot_notifier(&reboot_block);
	kthread_stop(beater);
	change_state(UNWATCHED);
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_block);
}

static int register_notifiers(void)
{
	int err = atomic_notifier_chain_register(&panic_notifier_list, &panic_block);

	if (err)
		return err;
	err = register_reboot_notifier(&reboot_block);
	if (err)
		return err;
	return register_pm_notifier(&suspend_block);
}

int heartbeat_start(struct partition_page *page, bool restarts_linux)
{
	int err;

	shared_page = page;
	may_be_restarted = restarts_linux;
	beater = kthread_run(keep_beating, NULL, "offlet-beat");
	if (IS_ERR(beater))
		return PTR_ERR(beater);
	change_state(PARTITION_LINUX_BEATS);
	err = register_notifiers();
	if (err)
		heartbeat_stop();
	return err;
}
