// SPDX-License-Identifier: GPL-2.0-only
#include "line_banks.h"

#include <linux/amba/bus.h>
#include <linux/gpio/driver.h>
#include <linux/platform_device.h>

static const struct resource *memory_of(struct device *device, unsigned int index)
{
	if (dev_is_platform(device))
		return platform_get_resource(to_platform_device(device), IORESOURCE_MEM, index);
#ifdef CONFIG_ARM_AMBA
	if (device->bus == &amba_bustype && !index)
		return &to_amba_device(device)->res;
#endif
	return NULL;
}

static size_t size_of_registers(const struct gpio_bank_layout *layout)
{
	unsigned int last_bank = 0;

	while (last_bank + 1 < GPIO_CHIP_BANKS && layout->lines[last_bank + 1])
		last_bank++;
	return last_bank * layout->stride + max3(layout->level, layout->set, layout->clear) +
	       sizeof(u32);
}

/* The driver has claimed the region and keeps it, so this only maps it again. */
static bank_register map_registers(const struct gpio_chip *gpio,
				   const struct gpio_bank_layout *layout)
{
	const struct resource *memory = memory_of(gpio->parent, layout->resource);
	size_t size = size_of_registers(layout);

	if (!memory || resource_size(memory) < size)
		return NULL;
	return ioremap(memory->start, size);
}

static void open_chip(struct bank_chip *chip, struct gpio_chip *gpio,
		      const struct gpio_bank_layout *layout)
{
	bool is_reached;

	chip->chip = gpio;
	if (layout->kind == GPIO_BANK_BY_DRIVER) {
		chip->get_several = (void *)gpio->get_multiple;
		/* It returns an int in later kernels, which a caller may ignore. */
		chip->set_several = gpio_chip_several_setter(gpio);
		/* Their masks are then one word. */
		is_reached = chip->get_several && chip->set_several && gpio->ngpio <= BITS_PER_LONG;
	} else {
		chip->registers = map_registers(gpio, layout);
		is_reached = chip->registers;
	}
	if (is_reached)
		chip->layout = layout;
}

static const struct bank_chip *find_or_open_chip(struct line_banks *banks, struct gpio_chip *gpio)
{
	static const struct bank_chip line_by_line;
	const struct gpio_bank_layout *layout = NULL;
	struct bank_chip *chip = banks->chips;

	for (; chip < banks->chips + banks->count; chip++)
		if (chip->chip == gpio)
			return chip;
	if (gpio->parent)
		layout = gpio_bank_layout_of(dev_driver_string(gpio->parent));
	if (!layout || banks->count == TASK_MAX_BANK_CHIPS)
		return &line_by_line;
	banks->count++;
	open_chip(chip, gpio, layout);
	return chip;
}

void line_banks_install(struct line_banks *banks, struct job *job, struct hyplet_config *config)
{
	for (u32 i = 0; i < config->input_count; i++)
		banks_add_input(job, i, &config->inputs[i],
				find_or_open_chip(banks, job->io.inputs[i].chip));
	for (u32 i = 0; i < config->output_count; i++)
		banks_add_output(job, i, &config->outputs[i],
				 find_or_open_chip(banks, job->io.outputs[i].chip));
	banks_finish(job);
}

void line_banks_release(struct line_banks *banks)
{
	for (unsigned int i = 0; i < banks->count; i++)
		if (banks->chips[i].registers)
			iounmap(banks->chips[i].registers);
}
