// SPDX-License-Identifier: GPL-2.0-only
#include "registry.h"

#include <linux/module.h>

#include "support/support.h"
#include "task_end.h"

struct offer {
	struct list_head link;
	const struct offlet_ops *ops;
	int cpu;
};

static LIST_HEAD(offers);

static struct offer *find_offer(const char *name, int cpu)
{
	struct offer *offer;

	list_for_each_entry(offer, &offers, link)
		if (!strcmp(offer->ops->name, name) &&
		    (offer->cpu == cpu || offer->cpu == OFFLET_ANY_CPU || cpu == OFFLET_ANY_CPU))
			return offer;
	return NULL;
}

int offlet_register(const struct offlet_ops *ops, int cpu)
{
	struct offer *offer;

	if (!ops->name || !*ops->name || strlen(ops->name) >= HYPLET_WORD_SIZE ||
	    cpu < OFFLET_ANY_CPU || cpu >= HYPLET_MAX_CPUS)
		return -EINVAL;

	guard(mutex)(&hyplet_lock);
	if (offlet_builtin(ops->name) || find_offer(ops->name, cpu))
		return -EEXIST;
	offer = memory_alloc(sizeof(*offer));
	if (!offer)
		return -ENOMEM;
	offer->ops = ops;
	offer->cpu = cpu;
	list_add_tail(&offer->link, &offers);
	return 0;
}
EXPORT_SYMBOL_GPL(offlet_register);

static struct task *part_that_uses(struct task *head, const struct offer *offer)
{
	struct task *part;

	for_each_part(part, head)
		if (part->outside_offlet == offer->ops &&
		    (offer->cpu == OFFLET_ANY_CPU || offer->cpu == part->config.cpu))
			return part;
	return NULL;
}

void offlet_unregister(const struct offlet_ops *ops, int cpu)
{
	struct offer *offer;
	struct task *head, *next;

	guard(mutex)(&hyplet_lock);
	offer = find_offer(ops->name, cpu);
	if (!offer || offer->ops != ops)
		return;
	list_for_each_entry_safe(head, next, &heads, head_link) {
		struct task *part = part_that_uses(head, offer);

		if (part)
			task_end(part, HYPLET_DEVICE_GONE);
	}
	list_del(&offer->link);
	memory_free(offer);
}
EXPORT_SYMBOL_GPL(offlet_unregister);

const struct offlet_ops *registry_get(const char *name, int cpu)
{
	const struct offer *offer = find_offer(name, cpu);

	if (!offer || !try_module_get(offer->ops->owner))
		return NULL;
	return offer->ops;
}

void registry_show(struct seq_file *file)
{
	const struct offer *offer;

	list_for_each_entry(offer, &offers, link)
		seq_printf(file, "%s\n", offer->ops->name);
}
