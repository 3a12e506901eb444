// SPDX-License-Identifier: GPL-2.0-only
#include "partition_regions.h"

#include <linux/io.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/of_address.h>

#include "heartbeat.h"
#include "reports_window.h"
#include "uapi/partition_requests.h"

/* The entries of the node's `reg` */
enum { SHARED_PAGE, REPORTS };

static struct partition_page *shared_page; /* NULL with no partition */
static phys_addr_t reports_start;
static u64 reports_size;

/* With this udev loads the module, so the heartbeat begins without waiting for the daemon. */
static const struct of_device_id partition_ids[] = {
	{ .compatible = PARTITION_COMPATIBLE },
	{},
};
MODULE_DEVICE_TABLE(of, partition_ids);

/* If the region were Linux's own memory, the heartbeat would spoil it, or a watcher read it. */
static bool is_set_aside(const struct resource *region)
{
	return PAGE_ALIGNED(region->start) && PAGE_ALIGNED(resource_size(region)) &&
	       region_intersects(region->start, resource_size(region), IORESOURCE_SYSTEM_RAM,
				 IORES_DESC_NONE) == REGION_DISJOINT;
}

static bool read_regions(struct device_node *node, struct resource *page)
{
	struct resource reports;

	if (of_address_to_resource(node, SHARED_PAGE, page) || !resource_size(page) ||
	    !is_set_aside(page))
		return false;
	/* A user's own payload has no reports. */
	if (of_address_to_resource(node, REPORTS, &reports))
		return true;
	reports_start = reports.start;
	reports_size = resource_size(&reports);
	return is_set_aside(&reports);
}

int partition_init(void)
{
	struct device_node *node = of_find_matching_node(NULL, partition_ids);
	struct resource page;
	bool is_usable, restarts_linux;
	int err;

	if (!node)
		return 0;
	is_usable = read_regions(node, &page);
	restarts_linux = of_property_read_bool(node, "offlet,restarts-linux");
	of_node_put(node);
	/* Held cores have nothing to do with the partition, so the module still loads. */
	if (!is_usable) {
		pr_warn("ignoring the partition, whose regions are not whole pages outside Linux's memory; boot with the linux.dtb of `offletctl partition`\n");
		return 0;
	}

	/* The payload caches the page, and two mappings that differ in that aren't coherent. */
	shared_page = memremap(page.start, PARTITION_PAGE_BYTES, MEMREMAP_WB);
	if (!shared_page)
		return -ENOMEM;
	err = heartbeat_start(shared_page, restarts_linux);
	if (err)
		memunmap(shared_page);
	return err;
}

void partition_exit(void)
{
	if (!shared_page)
		return;
	heartbeat_stop();
	memunmap(shared_page);
}

static int open_window(const struct hyplet_window *window)
{
	if (!PAGE_ALIGNED(window->offset) || !PAGE_ALIGNED(window->size) ||
	    window->offset > reports_size || window->size > reports_size - window->offset)
		return -EINVAL;
	return reports_window_open(reports_start + window->offset, window->size);
}

static void post_order(const struct partition_order *order)
{
	struct partition_order *posted = &shared_page->order;

	posted->checksum = order->checksum;
	posted->verb = order->verb;
	posted->task = order->task;
	posted->change_count = order->change_count;
	memcpy(posted->changes, order->changes, sizeof(posted->changes));
	/* Pairs with the acquire in copy_head(): the order is whole before it is seen. */
	smp_store_release(&posted->number, order->number);
}

int partition_request(unsigned int command, void *argument)
{
	if (!shared_page)
		return -ENODEV;
	switch (command) {
	case HYPLET_PARTITION_SIZE:
		*(u64 *)argument = reports_size;
		return 0;
	case HYPLET_PARTITION_OPEN:
		return open_window(argument);
	case HYPLET_PARTITION_ORDER:
		post_order(argument);
		return 0;
	default:
		return -ENOTTY;
	}
}
