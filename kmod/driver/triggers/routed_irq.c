// SPDX-License-Identifier: GPL-2.0-only
#include "routed_irq.h"

#include <linux/amba/bus.h>
#include <linux/cpuhotplug.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/irq.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/platform_device.h>
#include <linux/security.h>

#include "all.h"
#include "held_core.h"
#include "routed_power.h"
#include "support/support.h"

struct route {
	struct hlist_node hotplug;
	unsigned int cpu;
	int irq;
	bool requested;
	void __iomem *ack;
	u32 ack_value;
	struct routed_power power;
};

static int hotplug_state;

/* Whenever Linux unplugs a core, it takes back every interrupt that is aimed at no online one. */
static int aim_again(unsigned int dead_cpu, struct hlist_node *node)
{
	const struct route *route = hlist_entry(node, struct route, hotplug);

	irq_force_affinity(route->irq, cpumask_of(route->cpu));
	return 0;
}

int routes_init(void)
{
	hotplug_state =
		cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "offlet:route", NULL, aim_again);
	return min(hotplug_state, 0);
}

void routes_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}

/* Runs only in the moments when the interrupt is ours but is aimed at Linux. */
static irqreturn_t stray_interrupt(int irq, void *data)
{
	const struct route *route = data;

	if (route->ack)
		writel(route->ack_value, route->ack);
	return IRQ_HANDLED;
}

static struct device *find_device(const char *name)
{
	struct device *device = bus_find_device_by_name(&platform_bus_type, NULL, name);

#ifdef CONFIG_ARM_AMBA
	if (!device)
		device = bus_find_device_by_name(&amba_bustype, NULL, name);
#endif
	return device;
}

static int take_from_device(struct route *route, struct device *device,
			    const struct hyplet_interrupt *wanted, char *why)
{
	struct resource registers;

	if (device->driver)
		return refuse(why, -EBUSY,
			      "a driver has %s; unbind it, or use `irq` to run beside it",
			      wanted->device);
	if (device->of_node && wanted->number <= INT_MAX)
		route->irq = of_irq_get(device->of_node, wanted->number);
	if (route->irq <= 0)
		return refuse(why, -ENXIO, "the device tree gives %s no interrupt with index %u",
			      wanted->device, wanted->number);
	if (!wanted->acknowledge && irq_get_trigger_type(route->irq) & IRQ_TYPE_LEVEL_MASK)
		return refuse(why, -EINVAL,
			      "%s keeps its interrupt raised until told; add `acknowledge`",
			      wanted->device);
	if (!wanted->acknowledge)
		return 0;

	/* Any value to any register is as good as /dev/mem: it could program a DMA controller. */
	if (security_locked_down(LOCKDOWN_DEV_MEM))
		return refuse(
			why, -EPERM,
			"the kernel is locked down, which forbids `acknowledge`'s write to a register; use `irq` beside the device's driver, or boot without lockdown");
	if (of_address_to_resource(device->of_node, 0, &registers) || wanted->ack_offset % 4 ||
	    wanted->ack_offset + 4ULL > resource_size(&registers))
		return refuse(why, -ERANGE, "%s has no 32-bit register at offset %#x",
			      wanted->device, wanted->ack_offset);
	route->ack_value = wanted->ack_value;
	if (!step_fails())
		route->ack = ioremap(registers.start + wanted->ack_offset, 4);
	if (!route->ack)
		return -ENOMEM;
	return 0;
}

/* Power comes last, so that a device which is refused has not been switched on and off. */
static int claim_device(struct task *task, struct device *device, char *why)
{
	const struct hyplet_interrupt *wanted = &task->config.interrupt;
	struct route *route = task->trigger_data;
	int err;

	err = held_admit(task, why);
	if (err)
		return err;
	err = take_from_device(route, device, wanted, why);
	if (err)
		return err;
	err = request_irq(route->irq, stray_interrupt, IRQF_NO_AUTOEN | IRQF_NO_THREAD,
			  task->config.name, route);
	if (err)
		return refuse(
			why, err,
			"%s's interrupt is in use; /proc/interrupts shows the task to stop or the driver to unbind",
			wanted->device);
	route->requested = true;
	return routed_power_on(&route->power, device, task->id, why);
}

static int routed_claim(struct task *task, char *why)
{
	const struct hyplet_interrupt *wanted = &task->config.interrupt;
	struct route *route = memory_alloc(sizeof(*route));
	struct device *device;
	int err;

	if (!route)
		return -ENOMEM;
	task->trigger_data = route;
	err = arch_routing_check(why);
	if (err)
		return err;
	device = find_device(wanted->device);
	if (!device)
		return refuse(why, -ENODEV, "there is no device %s on the platform or AMBA bus",
			      wanted->device);
	err = claim_device(task, device, why);
	put_device(device);
	return err;
}

static void take_back(struct route *route)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &route->hotplug);
	irq_set_affinity(route->irq, cpu_online_mask);
	irq_clear_status_flags(route->irq, IRQ_NO_BALANCING);
	disable_irq(route->irq);
}

static int routed_start(struct task *task, char *why)
{
	const struct core *core = core_find_held(task->config.cpu, why);
	struct route *route = task->trigger_data;
	u64 *state = task->job.io.state;
	long number;
	int err;

	if (!core)
		return -ENODEV;
	number = arch_routable_irq(&core->nanovisor->arch, route->irq, why);
	if (number < 0)
		return number;
	state[ROUTED_NUMBER] = number;
	state[ROUTED_ACK_ADDRESS] = (__force u64)route->ack;
	state[ROUTED_ACK_VALUE] = route->ack_value;
	state[ROUTED_GAP_NS] = task->config.interrupt.min_gap_ns;

	/* Enabling an interrupt aims it at an online core, so that comes before our own aim. */
	enable_irq(route->irq);
	/* Keep irqbalance from moving it. */
	irq_set_status_flags(route->irq, IRQ_NO_BALANCING);
	route->cpu = core->cpu;
	cpuhp_state_add_instance_nocalls(hotplug_state, &route->hotplug);
	err = irq_force_affinity(route->irq, cpumask_of(core->cpu));
	if (!err)
		err = held_start(task, why);
	if (err)
		take_back(route);
	return err;
}

static int routed_stop(struct task *task)
{
	int err = held_stop(task);

	take_back(task->trigger_data);
	return err;
}

static void routed_release(struct task *task)
{
	struct route *route = task->trigger_data;

	if (!route)
		return;
	if (route->requested)
		free_irq(route->irq, route);
	if (route->ack)
		iounmap(route->ack);
	/* Last, since until free_irq() returns, stray_interrupt() may write to the device. */
	routed_power_off(&route->power);
}

const struct trigger trigger_routed = {
	.offlet = &offlet_routed,
	.claim = routed_claim,
	.start = routed_start,
	.stop = routed_stop,
	.release = routed_release,
};
