// SPDX-License-Identifier: GPL-2.0-only
/*
 * Crowds the lock that a GPIO driver takes to change a line's direction, from two of Linux's CPUs:
 *
 *   modprobe offlet_crowd chip=LABEL line=OFFSET
 *
 * Until the module is removed, each CPU makes that line an input over and over.
 */
#include <linux/delay.h>
#include <linux/gpio/consumer.h>
#include <linux/gpio/driver.h>
#include <linux/gpio/machine.h>
#include <linux/kthread.h>
#include <linux/module.h>

#define CPUS 2
#define BURST 500

static char *chip_label = "";
module_param_named(chip, chip_label, charp, 0400);
static unsigned int offset;
module_param_named(line, offset, uint, 0400);

static struct gpio_desc *desc;
static struct task_struct *threads[CPUS];

static int crowd(void *unused)
{
	struct gpio_chip *chip = gpiod_to_chip(desc);

	while (!kthread_should_stop()) {
		for (unsigned int i = 0; i < BURST; i++)
			chip->direction_input(chip, offset);
		usleep_range(200, 1000);
	}
	return 0;
}

static void crowd_exit(void)
{
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		if (!IS_ERR_OR_NULL(threads[cpu]))
			kthread_stop(threads[cpu]);
	gpiod_put(desc);
}
module_exit(crowd_exit);

static int __init crowd_init(void)
{
	static struct gpiod_lookup_table table = { .table = { {}, {} } };

	table.table[0] = GPIO_LOOKUP(chip_label, offset, "crowd", 0);
	gpiod_add_lookup_table(&table);
	desc = gpiod_get(NULL, "crowd", GPIOD_IN);
	gpiod_remove_lookup_table(&table);
	if (IS_ERR(desc))
		return PTR_ERR(desc);
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		threads[cpu] = kthread_run_on_cpu(crowd, NULL, cpu, "offlet_crowd/%u");
		if (IS_ERR(threads[cpu])) {
			crowd_exit();
			return PTR_ERR(threads[cpu]);
		}
	}
	return 0;
}
module_init(crowd_init);

MODULE_DESCRIPTION("Contention for a GPIO driver's lock, for offlet's tests");
MODULE_LICENSE("GPL");
