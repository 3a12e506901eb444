// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's own build of the services, which it maps for encrypted hyplets. This runs in user
 * mode and is no part of the module's text: Kbuild links it by itself, at SERVICES_ADDRESS, and
 * module_services_bytes.S stores the result. Such a hyplet is never local, so that half does
 * nothing.
 */
#include "services/arch/processor.h"
#include "own_addresses.h"
#include "services/table.h"

/* This tells the compiler that there always is a task, so that it drops the tests for one. */
static __always_inline struct hyplet_shared *any_calling_task(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (!shared)
		__builtin_unreachable();
	return shared;
}
#define arch_calling_task any_calling_task

static struct hyplet_shared *task_locally(void)
{
	return NULL;
}

static struct hyplet_shared *local_task_with_room(void)
{
	return NULL;
}

static struct hyplet_shared *local_task_with_rows(void)
{
	return NULL;
}

static long gettime_locally(void)
{
	return 0;
}

static void leave_assertion_locally(u64 pc)
{
}

/* The process can read the rings, and the line is for the maker alone. */
static struct hyplet_assertion *place_for_assertion(struct hyplet_shared *shared)
{
	return (struct hyplet_assertion *)ENCRYPTED_ASSERTION_ADDRESS;
}

/* module_services.ld puts the table first, where the module finds it. */
extern const struct hyp_services hyp_own_services __section(".services_table");

#include "services/own_services.h"
