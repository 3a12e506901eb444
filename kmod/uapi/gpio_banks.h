/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The GPIO chips whose lines can be read or written several at a time. A *bank* is the lines that
 * one access reaches. The module drives them by this table, and `offletctl check` counts by it.
 */
#ifndef UAPI_GPIO_BANKS_H
#define UAPI_GPIO_BANKS_H

#include "include/freestanding.h"

#define GPIO_CHIP_BANKS 3

enum gpio_bank_kind {
	GPIO_BANK_SET_CLEAR, /* a 1 in one register raises a line, and a 1 in another lowers it */
	GPIO_BANK_MASKED, /* bits 2 and up of a write's address say which lines it changes */
	GPIO_BANK_BY_DRIVER, /* Linux keeps a copy of the output register, so only it may write */
};

/* Registers are offsets in the device's memory resource number `resource`, for the first bank. */
struct gpio_bank_layout {
	const char *driver;
	enum gpio_bank_kind kind;
	unsigned int lines[GPIO_CHIP_BANKS]; /* how many each bank has */
	unsigned int resource;
	unsigned int stride; /* from one bank's registers to the next's */
	unsigned int level, set, clear;
	bool needs_read_back; /* see banks_await_writes() */
};

/* NULL for a driver whose lines must be taken one at a time */
static inline const struct gpio_bank_layout *gpio_bank_layout_of(const char *driver)
{
	static const struct gpio_bank_layout layouts[] = {
		{ "pl061_gpio", GPIO_BANK_MASKED, { 8 }, .level = 0x3fc },
		{ "pinctrl-bcm2835",
		  GPIO_BANK_SET_CLEAR,
		  { 32, 26 },
		  .stride = 4,
		  .level = 0x34,
		  .set = 0x1c,
		  .clear = 0x28 },
		/* The second resource is its RIO block, whose output register has two aliases. */
		{ "pinctrl-rp1",
		  GPIO_BANK_SET_CLEAR,
		  { 28, 6, 20 },
		  .resource = 1,
		  .stride = 0x4000,
		  .level = 0x8,
		  .set = 0x2000,
		  .clear = 0x3000,
		  .needs_read_back = true },
		/* gpio-mmio gives these their calls for several lines; the last, after 6.12. */
		{ "gpio-mxc", GPIO_BANK_BY_DRIVER, { 32 } },
		{ "basic-mmio-gpio", GPIO_BANK_BY_DRIVER, { 32 } },
		{ "sifive_gpio", GPIO_BANK_BY_DRIVER, { 32 } },
		{ "gpio-vf610", GPIO_BANK_BY_DRIVER, { 32 } },
	};

	for (size_t i = 0; i < sizeof(layouts) / sizeof(layouts[0]); i++)
		if (!strcmp(layouts[i].driver, driver))
			return &layouts[i];
	return NULL;
}

struct gpio_bank_place {
	unsigned int bank; /* from 1, as in struct hyplet_pin; 0 if the line is in none */
	unsigned int bit;
};

/* @layout may be NULL. */
static inline struct gpio_bank_place gpio_bank_place_of(const struct gpio_bank_layout *layout,
							unsigned int offset)
{
	for (unsigned int i = 0; layout && i < GPIO_CHIP_BANKS; i++) {
		if (offset < layout->lines[i])
			return (struct gpio_bank_place){ .bank = i + 1, .bit = offset };
		offset -= layout->lines[i];
	}
	return (struct gpio_bank_place){};
}

#endif
