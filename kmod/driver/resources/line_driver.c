// SPDX-License-Identifier: GPL-2.0-only
#include "line_driver.h"

#include <linux/cpumask.h>
#include <linux/device.h>
#include <linux/regmap.h>

#include "nanovisor/open_drain.h"
#include "support/support.h"

static int refuse_sleeping(const struct gpio_chip *chip, char *why)
{
	/* These are the SoC's own lines, so the usual advice would be of no use. */
	if (chip->parent && !strcmp(dev_driver_string(chip->parent), "rockchip-gpio"))
		return refuse(
			why, -EOPNOTSUPP,
			"this kernel marks the driver of %s as sleeping, as Linux 6.1.161, 6.6.121 to 6.6.122, 6.12.66 to 6.12.68 and 6.18.6 to 6.18.8 do; upgrade to a later release of its series, or use `runtime: thread`",
			chip->label);
	return refuse(why, -EOPNOTSUPP,
		      "the driver of %s sleeps; use a line of the SoC, or `runtime: thread`",
		      chip->label);
}

/* Linux has no per-CPU data for a core that nr_cpus= hides from it. */
static bool lacks_per_cpu_data(const struct hyplet_config *config)
{
	return !HYPLET_IS_ONLINE(config->trigger) && (unsigned int)config->cpu >= nr_cpu_ids;
}

/*
 * A regmap takes a spinlock_t around each access. Having one is what tells mainline's driver for
 * the Pi 5's RP1 from Raspberry Pi's own, which has the same name and no lock.
 */
static int check_regmap(const struct gpio_chip *chip, const struct hyplet_config *config, char *why)
{
	if (!chip->parent || !dev_get_regmap(chip->parent, NULL))
		return 0;
	/* SiFive's driver has a regmap with no lock, and uses it only for interrupts. */
	if (!strcmp(dev_driver_string(chip->parent), "sifive_gpio"))
		return 0;
	/* Neither a held core nor an online hyplet's interrupt handler may sleep. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return refuse(
			why, -EOPNOTSUPP,
			"the driver of %s uses regmap, whose lock can sleep on PREEMPT_RT; boot a kernel without PREEMPT_RT, or use `runtime: thread`",
			chip->label);
	/* A core queues for a busy spinlock in its per-CPU data, so the task would fail at random.
	 */
	if (lacks_per_cpu_data(config))
		return refuse(
			why, -EOPNOTSUPP,
			"the driver of %s uses regmap, whose lock needs per-CPU data, and nr_cpus= has left CPU %d with none; reserve it with maxcpus= instead, or use `runtime: thread`",
			chip->label, config->cpu);
	return 0;
}

int line_driver_check(const struct gpio_chip *chip, const struct hyplet_config *config, char *why)
{
	if (chip->can_sleep)
		return refuse_sleeping(chip, why);
	if (!chip->get || !gpio_chip_setter(chip))
		return refuse(
			why, -EOPNOTSUPP,
			"the driver of %s lacks get or set; use a line of another chip, or `runtime: thread`",
			chip->label);
	/* Whoever has read the driver may know that its get and set avoid the regmap, or its lock.
	 */
	if (config->flags & HYPLET_TASK_ANY_DRIVER)
		return 0;
	return check_regmap(chip, config, why);
}

int line_driver_use_open_drain(struct offlet_pin *pin, const struct hyplet_config *config,
			       char *why)
{
	const struct gpio_chip *chip = pin->chip;

	if (!chip->direction_input || !chip->direction_output)
		return refuse(
			why, -EOPNOTSUPP,
			"the driver of %s can't change a line's direction, which open drain needs; use two pins, one that pulls the wire low through a diode and one that reads it",
			chip->label);
	pin->set = lacks_per_cpu_data(config) ? open_drain_set_with_retries : open_drain_set;
	return 0;
}
