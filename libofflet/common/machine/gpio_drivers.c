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
#define TWO_TRIPS_NS 500
#define SHARED_LOCK_NS 500
#define OVER_PCIE_NS 1500

#define LOCK_FREE .safe = true, .cost_ns = ON_CHIP_NS, .note = "plain register accesses"
#define TWO_TRIPS \
	.safe = true, .cost_ns = TWO_TRIPS_NS, .note = "plain register accesses, two at a time"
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
	{ "sifive_gpio", RAW_LOCK, .bias = GPIO_BIAS_IGNORED },
	/* Its set reads a register of four lines, and writes it back, all under the lock. */
	{ "starfive-jh7110-*-pinctrl", .safe = true, .cost_ns = SHARED_LOCK_NS,
	  .bias = GPIO_BIAS_APPLIED,
	  .note = "shares a raw spinlock with Linux, whose use of the same chip adds jitter; it has only been read, and never run" },
	/* It has no lock up to Linux 6.12. Later it is built on gpio-mmio, whose set takes one. */
	{ "gpio-vf610", RAW_LOCK, .bias = GPIO_BIAS_IGNORED },
	/* These two read a line's direction before its level. */
	{ "tegra186-gpio", TWO_TRIPS, .bias = GPIO_BIAS_IGNORED },
	{ "tegra-gpio", TWO_TRIPS, .bias = GPIO_BIAS_IGNORED },
	/*
	 * Two drivers have this name: Raspberry Pi's own, which has no lock, and mainline's, which
	 * uses regmap. sysfs can't tell them apart, so the module's line_driver_check() does.
	 */
	{ "pinctrl-rp1", .safe = true, .cost_ns = OVER_PCIE_NS, .bias = GPIO_BIAS_APPLIED,
	  .note = "each access is a trip over PCIe; if it is mainline's driver and not Raspberry Pi's, keep regmap's tracepoints off, and PREEMPT_RT and nr_cpus= are refused" },
};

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
	COPY_TEXT(driver->name, name);
}
