// SPDX-License-Identifier: MIT
/*
 * The GPIO drivers whose get and set have been read and found safe outside Linux. That a driver
 * doesn't sleep is not enough: it may take a lock that sleeps on PREEMPT_RT, or use RCU.
 */
#include <fnmatch.h>
#include <limits.h>

#include "machine.h"

#define ON_CHIP_NS 100
#define SHARED_LOCK_NS 500
#define OVER_PCIE_NS 1500

#define LOCK_FREE true, "plain register accesses", ON_CHIP_NS
#define RAW_LOCK                                                                          \
	true, "shares a raw spinlock with Linux, whose use of the same bank adds jitter", \
		SHARED_LOCK_NS
#define NOT_KNOWN_SAFE false, "is not known to be safe on a held core", SHARED_LOCK_NS

static const struct gpio_driver known[] = {
	{ "pinctrl-bcm2835", LOCK_FREE, GPIO_BIAS_APPLIED },
	{ "pl061_gpio", LOCK_FREE, GPIO_BIAS_IGNORED },
	{ "davinci_gpio", LOCK_FREE, GPIO_BIAS_IGNORED },
	{ "offlet-rig", LOCK_FREE, GPIO_BIAS_APPLIED }, /* its inputs never float */
	{ "rockchip-gpio", RAW_LOCK, GPIO_BIAS_IGNORED },
	{ "basic-mmio-gpio", RAW_LOCK, GPIO_BIAS_IGNORED },
	{ "gpio-mxc", RAW_LOCK, GPIO_BIAS_IGNORED },
	{ "sun[0-9]*-pinctrl", RAW_LOCK, GPIO_BIAS_APPLIED },
	{ "tegra186-gpio", NOT_KNOWN_SAFE, GPIO_BIAS_IGNORED },
};

/* Two drivers have this name: Raspberry Pi's own, and from 6.18 mainline's, which uses regmap. */
static void judge_rp1(struct gpio_driver *driver, const struct machine *machine)
{
	char *end;
	unsigned long major = strtoul(machine->kernel, &end, 10),
		      minor = strtoul(end + !!*end, NULL, 10);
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
	const char *name;

	snprintf(path, sizeof(path), "%s/sys/bus/gpio/devices/%s/../driver", machine->root, chip);
	name = readlink(path, target, sizeof(target) - 1) > 0 ? basename(target) : "unknown";

	*driver = (struct gpio_driver){ "", NOT_KNOWN_SAFE, GPIO_BIAS_UNKNOWN };
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!fnmatch(known[i].name, name, 0))
			*driver = known[i];
	if (!strcmp(name, "pinctrl-rp1"))
		judge_rp1(driver, machine);
	COPY_TEXT(driver->name, name);
}
