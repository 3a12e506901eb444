// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linux's hotplug is mostly a wait for RCU's grace periods. While a core changes hands they are
 * expedited, as Linux does for the hotplug of a suspend. That interrupts the busy cores, but less
 * than the unplugging itself, which stops them all. A kernel with rcu_normal set ignores it.
 */
#include "expedite_rcu.h"

#include <linux/module.h>

#include "core.h"

/* Exported, but in no public header. They are looked up, so the module loads without them. */
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);

static void set_expedited(bool wanted)
{
	static bool is_expedited;
	void (*change)(void);

	if (wanted == is_expedited)
		return;
	is_expedited = wanted;
	if (wanted)
		change = symbol_get(rcu_expedite_gp);
	else
		change = symbol_get(rcu_unexpedite_gp);
	if (!change)
		return;
	change();
	symbol_put_addr(change);
}

void expedite_rcu_update(void)
{
	const struct core *core;
	bool changing = false;
	unsigned int cpu;

	for_each_core(core, cpu)
		changing |= core->state == HYPLET_CORE_CLAIMED;
	set_expedited(changing);
}

void expedite_rcu_end(void)
{
	set_expedited(false);
}
