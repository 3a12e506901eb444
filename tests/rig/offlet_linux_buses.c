// SPDX-License-Identifier: GPL-2.0-only
/*
 * Puts Linux's own spi-gpio and i2c-gpio on the rig's buses, as a board's device tree would.
 * Load those two first. The ADC becomes spi9.0, for mcp320x or spidev, and the I2C bus is i2c-9.
 */
#include <linux/gpio/machine.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/spi/spi.h>
#include <linux/spi/spi_gpio.h>

#include "buses/bus_chip.h"

#define BUS_NUMBER 9

/* The benchmark moves SPI to lines that have a real driver, and no device. */
static char *spi_names[] = { "RIG64", "RIG65", "RIG66", "RIG67" };
module_param_array(spi_names, charp, NULL, 0);

/* Linux takes a key for a line's name if it has this in place of an offset. */
#define BY_NAME U16_MAX

static struct gpiod_lookup_table spi_lines = {
	.dev_id = "spi_gpio.9",
	.table = {
		GPIO_LOOKUP(NULL, BY_NAME, "sck", GPIO_ACTIVE_HIGH),
		GPIO_LOOKUP(NULL, BY_NAME, "mosi", GPIO_ACTIVE_HIGH),
		GPIO_LOOKUP(NULL, BY_NAME, "miso", GPIO_ACTIVE_HIGH),
		GPIO_LOOKUP(NULL, BY_NAME, "cs", GPIO_ACTIVE_HIGH),
		{},
	},
};

static struct gpiod_lookup_table i2c_lines = {
	.dev_id = "i2c-gpio.9",
	.table = {
		GPIO_LOOKUP_IDX(BUS_CHIP_LABEL, PIN_SDA, NULL, 0, GPIO_OPEN_DRAIN),
		GPIO_LOOKUP_IDX(BUS_CHIP_LABEL, PIN_SCL, NULL, 1, GPIO_OPEN_DRAIN),
		{},
	},
};

static struct platform_device *spi_host, *i2c_host;

static int is_spi_controller(struct device *child, void *found)
{
	if (strcmp(dev_name(child), "spi9") != 0)
		return 0;
	*(struct spi_controller **)found = container_of(child, struct spi_controller, dev);
	return 1;
}

/* The ADC goes away with its controller. */
static int add_adc(void)
{
	struct spi_board_info adc = { .modalias = "mcp3208", .max_speed_hz = 1000000 };
	struct spi_controller *controller;

	/* Some kernels that the lab builds have no SPI, and this must still link. */
	if (!IS_ENABLED(CONFIG_SPI_MASTER))
		return -ENODEV;
	if (!device_for_each_child(&spi_host->dev, &controller, is_spi_controller))
		return -ENODEV;
	return spi_new_device(controller, &adc) ? 0 : -ENODEV;
}

static void remove_buses(void)
{
	/* These take NULL and error pointers. */
	platform_device_unregister(i2c_host);
	platform_device_unregister(spi_host);
	gpiod_remove_lookup_table(&i2c_lines);
	gpiod_remove_lookup_table(&spi_lines);
}

static int add_buses(void)
{
	const struct spi_gpio_platform_data one_select = { .num_chipselect = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(spi_names); i++)
		spi_lines.table[i].key = spi_names[i];
	gpiod_add_lookup_table(&spi_lines);
	gpiod_add_lookup_table(&i2c_lines);
	spi_host = platform_device_register_data(NULL, "spi_gpio", BUS_NUMBER, &one_select,
						 sizeof(one_select));
	if (IS_ERR(spi_host))
		return PTR_ERR(spi_host);
	i2c_host = platform_device_register_simple("i2c-gpio", BUS_NUMBER, NULL, 0);
	if (IS_ERR(i2c_host))
		return PTR_ERR(i2c_host);
	return add_adc();
}

static int __init linux_buses_init(void)
{
	int err = add_buses();

	if (err)
		remove_buses();
	return err;
}
module_init(linux_buses_init);

static void __exit linux_buses_exit(void)
{
	remove_buses();
}
module_exit(linux_buses_exit);

MODULE_DESCRIPTION("Linux's own SPI and I2C hosts, on the rig of offlet's tests");
MODULE_LICENSE("GPL");
