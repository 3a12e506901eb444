// SPDX-License-Identifier: MIT
/*
 * The GPIO drivers whose get and set have been read and found safe outside Linux. That a driver
 * doesn't sleep is not enough: it may take a lock that sleeps on PREEMPT_RT, or use RCU.
 */
#include <fnmatch.h>
#include <limits.h>

#include "machine.h"

/* What one access to a line is reckoned to cost */
#define ON_CHIP_NS GPIO_LEAST_COST_NS
#define SHARED_LOCK_NS 500
#define OVER_PCIE_NS 1500

#define LOCK_FREE .safe = true, .cost_ns = ON_CHIP_NS, .note = "plain register accesses"
#define RAW_LOCK                                 \
	.safe = true, .cost_ns = SHARED_LOCK_NS, \
	.note = "shares a raw spinlock with Linux, whose use of the same bank adds jitter"
#define NOT_KNOWN_SAFE \
	.safe = false, .cost_ns = SHARED_LOCK_NS, .note = "is not known to be safe on a held core"

/* A name here is a pattern for fnmatch(). */
static const struct gpio_driver known[] = {
	{ "pinctrl-bcm2835", LOCK_FREE, .bias = GPIO_BIAS_APPLIED },
	{ "pl061_gpio", LOCK_FREE, .bias = GPIO_BIAS_IGNORED },
	{ "davinci_gpio", LOCK_FREE, .bias = GPIO_BIAS_IGNORED },
	{ "offlet-rig", LOCK_FREE, .bias = GPIO_BIAS_APPLIED }, /* its inputs never float */
	{ "rockchip-gpio", RAW_LOCK, .bias = GPIO_BIAS_IGNORED },
	{ "basic-mmio-gpio", RAW_LOCK, .bias = GPIO_BIAS_IGNORED },
	{ "gpio-mxc", RAW_LOCK, .bias = GPIO_BIAS_IGNORED },
	{ "sun[0-9]*-pinctrl", RAW_LOCK, .bias = GPIO_BIAS_APPLIED },
	{ "tegra186-gpio", NOT_KNOWN_SAFE, .bias = GPIO_BIAS_IGNORED },
};

/* Two drivers have this name: Raspberry Pi's own, and from 6.18 mainline's, which uses regmap. */
static void judge_rp1(struct gpio_driver *driver, const struct machine *machine)
{
	char *end;
	unsigned long major = strtoul(machine->kernel, &end, 10);
	unsigned long minor = *end ? strtoul(end + 1, NULL, 10) : 0;
	bool may_be_mainline = major > 6 || (major == 6 && minor >= 18);

	driver->cost_ns = OVER_PCIE_NS;
	driver->bias = GPIO_BIAS_APPLIED;
	driver->safe = !may_be_mainline || !machine->realtime;
	if (!may_be_mainline)
		driver->note = "plain register accesses, each a trip over PCIe";
	else if (driver->safe)
		driver->note =
			"goes through regmap, so keep regmap's tracepoints off; each access is a trip over PCIe";
	else
		driver->note = "takes a lock that can sleep on PREEMPT_RT";
}

void gpio_driver_of(struct gpio_driver *driver, const struct machine *machine, const char *chip)
{
	char path[PATH_MAX], target[PATH_MAX] = "";
	const char *name = "unknown";

	snprintf(path, sizeof(path), "%s/sys/bus/gpio/devices/%s/../driver", machine->root, chip);
	if (readlink(path, target, sizeof(target) - 1) > 0)
		name = basename(target);

	*driver = (struct gpio_driver){ "", NOT_KNOWN_SAFE, .bias = GPIO_BIAS_UNKNOWN };
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!fnmatch(known[i].name, name, 0))
			*driver = known[i];
	if (!strcmp(name, "pinctrl-rp1"))
		judge_rp1(driver, machine);
	COPY_TEXT(driver->name, name);
}
