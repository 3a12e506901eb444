// SPDX-License-Identifier: MIT
/* hyp_lock() as a hyplet runs it: no libc, no variables of the library's, no floating point. */
#include "lock.h"

#include "services/arch/processor.h"
#include "include/freestanding.h"
#include "services.h"
#include "uapi/abi.h"

int hyp_lock(hyp_spinlock *lock)
{
	const struct hyplet_shared *task = arch_calling_task();
	unsigned int own, holder = 0;

	if (!task)
		return lock_from_thread(lock);
	own = lock_mark(task->id, task->mishaps);
	/* Pairs with the release in hyp_unlock(). */
	while (!__atomic_compare_exchange_n(&lock->holder, &holder, own, false, __ATOMIC_ACQUIRE,
					    __ATOMIC_RELAXED)) {
		if (holder == own)
			return -EDEADLK;
		/*
		 * The holder is an earlier call of this task, which has failed. Trying again with
		 * its mark as the expected value takes the lock over.
		 */
		if (!((holder ^ own) & ~LOCK_MISHAPS_MASK))
			continue;
		if (hyp_own_services.gettime() - task->now_ns >= task->budget_ns / 2)
			return -EBUSY;
		holder = 0;
	}
	/* 1 tells the caller that the lock was taken over, so its data may be half written. */
	return holder != 0;
}

void hyp_unlock(hyp_spinlock *lock)
{
	/* Pairs with the acquires in hyp_lock() and lock_from_thread(). */
	smp_store_release(&lock->holder, 0);
}
