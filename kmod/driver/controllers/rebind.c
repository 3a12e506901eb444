// SPDX-License-Identifier: GPL-2.0-only
/*
 * To lock a bus and leave Linux's driver bound would not do. All of a Pi's BSCs share one
 * interrupt, and that driver's handler aborts the transfer of any that it finds finished.
 *
 * Our driver matches no device, and is attached directly. So there is no driver_override to leave
 * behind, and to give a controller back is to let Linux probe it afresh.
 */
#include "rebind.h"

#include <linux/clk.h>
#include <linux/gpio/consumer.h>
#include <linux/iopoll.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_platform.h>

#include "bus_users.h"
#include "driver/resources/lines.h"
#include "support/support.h"

#define DRIVER_NAME "offlet"

/* Two frames at the slowest clock. It goes on for longer only if a device holds the clock. */
#define ABORT_WAIT_US 10000
#define ABORT_POLL_US 100

struct binding bindings[PI_CONTROLLERS];

/* A BSC's flags are cleared too, or Linux's handler would see them at another bus's interrupt. */
static void reset_block(const struct binding *binding)
{
	bool is_active;

	if (binding->model->protocol == HYPLET_SPI) {
		pi_spi_reset(binding->registers);
		return;
	}
	if (pi_i2c_is_active(binding->registers))
		pi_i2c_abort(binding->registers);
	readx_poll_timeout(pi_i2c_is_active, binding->registers, is_active, !is_active,
			   ABORT_POLL_US, ABORT_WAIT_US);
	pi_i2c_reset(binding->registers);
}

/* NULL if someone has named our driver in sysfs */
static struct binding *binding_being_made(void)
{
	for (unsigned int i = 0; i < PI_CONTROLLERS; i++)
		if (READ_ONCE(bindings[i].binder) == current)
			return &bindings[i];
	return NULL;
}

/* At an unbind. By now system_events.c has failed any task that was still on the controller. */
static void leave_block(void *argument)
{
	const struct binding *binding = argument;

	reset_block(binding);
	if (binding->model->protocol == HYPLET_I2C)
		pi_i2c_write_timing(binding->registers, binding->linux_timing);
}

/* Linux has just given the pins their function, as it does for any driver. */
static int controller_probe(struct platform_device *device)
{
	struct binding *binding = binding_being_made();
	struct clk *clock;
	int err;

	if (!binding || binding->device != device)
		return -ENODEV;
	clock = devm_clk_get_enabled(&device->dev, NULL);
	if (IS_ERR(clock))
		return PTR_ERR(clock);
	if (!binding->registers)
		binding->registers = of_iomap(device->dev.of_node, 0);
	if (!binding->registers)
		return -ENOMEM;
	reset_block(binding);
	if (binding->model->protocol == HYPLET_I2C)
		binding->linux_timing = pi_i2c_read_timing(binding->registers);
	err = devm_add_action(&device->dev, leave_block, binding);
	if (err)
		return err;
	guard(mutex)(&hyplet_lock);
	binding->is_ours = true;
	return 0;
}

static struct platform_driver our_driver = {
	.driver.name = DRIVER_NAME,
	.probe = controller_probe,
};

/* A node that is disabled has no device. */
static struct platform_device *find_device(const struct pi_controller *model)
{
	const char *kind = model->protocol == HYPLET_SPI ? "brcm,bcm2835-spi" : "brcm,bcm2835-i2c";
	struct platform_device *device;
	struct device_node *node;

	for_each_compatible_node(node, NULL, kind)
		if (!strcmp(kbasename(node->full_name), model->node))
			break;
	device = node ? of_find_device_by_node(node) : NULL;
	of_node_put(node);
	return device;
}

const char *rebind_chip_label(void)
{
	return of_machine_is_compatible("brcm,bcm2711") ? "pinctrl-bcm2711" : "pinctrl-bcm2835";
}

/* A Pi lets a pin be both a controller's and someone's line, and the later request wins it. */
static int claim_data_pins(struct binding *binding, char *why)
{
	const struct pi_controller *model = binding->model;
	char consumer[HYPLET_WORD_SIZE];

	snprintf(consumer, sizeof(consumer), "a task's %s", model->name);
	for (unsigned int i = 0; i < model->data_pins; i++) {
		unsigned int pin = model->first_data_pin + i;
		struct gpio_desc *desc;

		if (binding->data_pins[i])
			continue;
		desc = lines_request_gpio(&binding->device->dev, rebind_chip_label(), pin, 0);
		if (desc == ERR_PTR(-EBUSY))
			return refuse(
				why, HYPLET_CONTROLLER_REFUSED,
				"%s needs GPIO%u, which is in use as a line; gpioinfo shows who has it",
				model->name, pin);
		if (IS_ERR(desc))
			return refuse(why, HYPLET_CONTROLLER_REFUSED,
				      "can't request GPIO%u for %s (%pe); see dmesg", pin,
				      model->name, desc);
		gpiod_set_consumer_name(desc, consumer);
		binding->data_pins[i] = desc;
	}
	return 0;
}

/* Linux makes each an input, so a probe must follow to give them their function again. */
static void release_data_pins(struct binding *binding)
{
	for (unsigned int i = 0; i < PI_MOST_DATA_PINS; i++) {
		if (binding->data_pins[i])
			gpiod_put(binding->data_pins[i]);
		binding->data_pins[i] = NULL;
	}
}

static int bind_our_driver(struct binding *binding, char *why)
{
	struct device *device = &binding->device->dev;
	int err;

	device_release_driver(device);
	WRITE_ONCE(binding->binder, current);
	err = device_driver_attach(&our_driver.driver, device);
	WRITE_ONCE(binding->binder, NULL);
	if (err)
		return refuse(why, HYPLET_CONTROLLER_REFUSED,
			      "can't take %s from Linux (%pe); see dmesg", binding->model->name,
			      ERR_PTR(err));
	return 0;
}

int rebind_take(struct binding *binding, char *why)
{
	const struct pi_controller *model = binding->model;
	int err;

	/* An overlay may have removed the device since last time, or made it anew. */
	platform_device_put(binding->device);
	WRITE_ONCE(binding->device, find_device(model));
	if (!binding->device)
		return refuse(why, HYPLET_CONTROLLER_REFUSED,
			      "Linux has no device for a Pi's %s; give %s in place of 'bus'",
			      model->name, model->line_keys);
	err = core_clock_read(&binding->clock);
	if (err)
		return refuse(
			why, HYPLET_CONTROLLER_REFUSED,
			"the firmware doesn't say how fast the clock of %s can be (%pe); give %s in place of 'bus'",
			model->name, ERR_PTR(err), model->line_keys);
	err = bus_users_check(model, &binding->device->dev, why);
	if (!err)
		err = claim_data_pins(binding, why);
	if (!err)
		err = bind_our_driver(binding, why);
	return err;
}

void rebind_give_back(struct binding *binding)
{
	struct device *device;

	if (!binding->device)
		return;
	device = &binding->device->dev;
	if (READ_ONCE(device->driver) == &our_driver.driver)
		device_release_driver(device);
	release_data_pins(binding);
	if (device_attach(device) < 0)
		dev_notice(device, "no driver of Linux's has taken %s back\n",
			   binding->model->name);
}

int rebind_init(void)
{
	for (unsigned int i = 0; i < PI_CONTROLLERS; i++)
		bindings[i].model = &pi_controllers[i];
	return platform_driver_register(&our_driver);
}

void rebind_exit(void)
{
	platform_driver_unregister(&our_driver);
	for (unsigned int i = 0; i < PI_CONTROLLERS; i++) {
		if (bindings[i].registers)
			iounmap(bindings[i].registers);
		platform_device_put(bindings[i].device);
	}
}
