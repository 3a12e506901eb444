/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A task belongs to an address space rather than to a descriptor, which a forked child could keep
 * open. Callers hold hyplet_lock.
 */
#ifndef RESOURCES_OWNER_H
#define RESOURCES_OWNER_H

#include <linux/mmu_notifier.h>

#include "image.h"

struct owner {
	struct mmu_notifier notifier;
	struct mm_struct *mm;
	const struct image *image;
	void (*on_exit)(struct owner *owner);
	bool gone; /* the process has exited */
	bool unbinding;
	bool may_be_unmapped; /* a mapping of the hyplet's data has changed since the last check */
};

/*
 * Bind to the calling process, or return -EPERM if bound to another. @on_exit is called as that
 * process's memory is torn down, without hyplet_lock.
 */
int owner_bind(struct owner *owner, void (*on_exit)(struct owner *owner));

void owner_watch(struct owner *owner, const struct image *image);
void owner_unbind(struct owner *owner);

/* HYPLET_OK, or why the task must end. */
enum hyplet_reason owner_check(struct owner *owner);

#endif
