// SPDX-License-Identifier: GPL-2.0-only
/* The pages are pinned, so the notifiers need not wait for anything; they only raise flags. */
#include "owner.h"

#include <linux/sched/mm.h>

#include "driver/notify.h"
#include "support/support.h"

static void owner_released(struct mmu_notifier *notifier, struct mm_struct *mm)
{
	struct owner *owner = container_of(notifier, struct owner, notifier);

	WRITE_ONCE(owner->gone, true);
	/* Unregistering calls this too, and then the process has not exited. */
	if (!READ_ONCE(owner->unbinding))
		owner->on_exit(owner);
	notify_monitor();
}

static void owner_changed(struct mmu_notifier *notifier, const struct mmu_notifier_range *range)
{
	struct owner *owner = container_of(notifier, struct owner, notifier);
	/* Pairs with the release in owner_watch(). */
	const struct image *image = smp_load_acquire(&owner->image);

	if (image && image_shares_range(image, range->start, range->end)) {
		WRITE_ONCE(owner->may_be_unmapped, true);
		notify_monitor();
	}
}

static const struct mmu_notifier_ops owner_ops = {
	.release = owner_released,
	.invalidate_range_end = owner_changed,
};

int owner_bind(struct owner *owner, void (*on_exit)(struct owner *owner))
{
	int err;

	if (owner->mm && owner->mm != current->mm)
		return -EPERM;
	if (owner->mm)
		return 0;
	owner->on_exit = on_exit;
	owner->notifier.ops = &owner_ops;
	if (step_fails())
		return -ENOMEM;
	err = mmu_notifier_register(&owner->notifier, current->mm);
	if (!err)
		owner->mm = current->mm;
	return err;
}

void owner_watch(struct owner *owner, const struct image *image)
{
	/* Pairs with the acquire in owner_changed(): the image is whole before it is seen. */
	smp_store_release(&owner->image, image);
}

void owner_unbind(struct owner *owner)
{
	WRITE_ONCE(owner->unbinding, true);
	if (owner->mm)
		mmu_notifier_unregister(&owner->notifier, owner->mm);
	*owner = (struct owner){};
}

/* Most changes, such as a fork's, leave pinned pages in place. So look before failing the task. */
enum hyplet_reason owner_check(struct owner *owner)
{
	bool shared = true;

	if (!owner->mm)
		return HYPLET_OK;
	if (READ_ONCE(owner->gone))
		return HYPLET_PROCESS_GONE;
	if (!READ_ONCE(owner->may_be_unmapped) || !mmget_not_zero(owner->mm))
		return HYPLET_OK;
	/* The process must not be able to hold up hyplet_lock. The monitor will be back. */
	if (mmap_read_trylock(owner->mm)) {
		WRITE_ONCE(owner->may_be_unmapped, false);
		shared = image_is_still_shared(owner->image, owner->mm);
		mmap_read_unlock(owner->mm);
	}
	mmput(owner->mm);
	return shared ? HYPLET_OK : HYPLET_UNMAPPED;
}
