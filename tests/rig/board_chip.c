// SPDX-License-Identifier: GPL-2.0-only
/*
 * RISC-V's virt board has no GPIO. This chip has the lines of the arm64 one's PL061, and behaves as
 * that does: an output reads as it was written, and an input reads low.
 *
 * So that QEMU's own trace shows the pins, each change is also written to a read-only register of
 * the board's RTC, which ignores it. tools/labkit/pin_trace.py reads that trace.
 */
#include <linux/gpio/driver.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_address.h>

#include "board_chip.h"

#define RTC_ALARM_STATUS 0x18
#define TRACED_PIN_SHIFT 4 /* so the trace has a hexadecimal digit for the pin, then its level */

/* As PL061_NAMES in tools/labkit/machines.py */
static const char *const pin_names[] = { "GPIO17", "GPIO4",  "GPIO18", "POWER_KEY",
					 "GPIO27", "GPIO22", "GPIO25", "GPIO26" };

static struct {
	bool output, level;
} pins[ARRAY_SIZE(pin_names)];

static void __iomem *rtc;

static void move_pin(unsigned int pin, bool level)
{
	if (level == pins[pin].level)
		return;
	pins[pin].level = level;
	writel_relaxed(pin << TRACED_PIN_SHIFT | level, rtc + RTC_ALARM_STATUS);
}

static int board_get(struct gpio_chip *chip, unsigned int pin)
{
	return pins[pin].level;
}

#ifdef SET_RETURNS
static int board_set(struct gpio_chip *chip, unsigned int pin, int level)
{
	move_pin(pin, level && pins[pin].output);
	return 0;
}
#else
static void board_set(struct gpio_chip *chip, unsigned int pin, int level)
{
	move_pin(pin, level && pins[pin].output);
}
#endif

static int board_input(struct gpio_chip *chip, unsigned int pin)
{
	pins[pin].output = false;
	move_pin(pin, false);
	return 0;
}

static int board_output(struct gpio_chip *chip, unsigned int pin, int level)
{
	pins[pin].output = true;
	move_pin(pin, level);
	return 0;
}

static int board_direction(struct gpio_chip *chip, unsigned int pin)
{
	if (pins[pin].output)
		return GPIO_LINE_DIRECTION_OUT;
	return GPIO_LINE_DIRECTION_IN;
}

void board_chip_describe(struct gpio_chip *chip)
{
	*chip = (struct gpio_chip){
		.label = "offlet-rig-board",
		.owner = THIS_MODULE,
		.base = -1,
		.ngpio = ARRAY_SIZE(pins),
		.names = pin_names,
		.get = board_get,
		.set = board_set,
		.get_direction = board_direction,
		.direction_input = board_input,
		.direction_output = board_output,
	};
}

/* The mapping stays for the guest's life, as the module does. */
int board_chip_init(void)
{
	struct device_node *node = of_find_compatible_node(NULL, NULL, "google,goldfish-rtc");

	if (!node)
		return -ENODEV;
	rtc = of_iomap(node, 0);
	of_node_put(node);
	if (!rtc)
		return -ENOMEM;
	return 0;
}
