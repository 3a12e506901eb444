// SPDX-License-Identifier: MIT
#include "bus_controllers.h"

#include "uapi/pi_controllers.h"

#define NODE_PATH "%s/sys/firmware/devicetree/base/soc/%s"

int bus_controller_check(const struct hyplet_bus *bus, const struct machine *machine)
{
	const struct pi_controller *model = pi_controller_for(bus->protocol);
	char status[16];

	if (!*bus->controller)
		return 0;
	if (!path_exists(NODE_PATH, machine->root, model->node))
		return fail(
			-ENODEV,
			"a held core can run only the controllers of a Raspberry Pi 3 or 4, and this is a %s; give %s in place of 'bus'",
			machine->board, model->line_keys);
	if (strcmp(bus->controller, model->name) != 0)
		return fail(-ENODEV,
			    "a held core can't run %s; use %s, or give %s in place of 'bus'",
			    bus->controller, model->name, model->line_keys);
	/* A node with no status is enabled, and so is one with "ok" or "okay". */
	read_line(status, sizeof(status), NODE_PATH "/status", machine->root, model->node);
	if (*status && strncmp(status, "ok", 2) != 0)
		return fail(
			-ENODEV,
			"%s is disabled in the device tree; put dtparam=%s=on in config.txt, and reboot",
			model->name, model->dtparam);
	return 0;
}

/* Where the device tree has no cs-gpios, the driver requests GPIO8 and GPIO7 by one of these. */
static bool is_native_select(const char *consumer)
{
	return !strcmp(consumer, "cs") || !strcmp(consumer, "spi-bcm2835");
}

bool bus_controller_frees_line(const struct hyplet_bus *bus, const struct machine *machine,
			       const struct gpio_line *line)
{
	glob_t found cleanup(globfree) = {};
	char prefix[HYPLET_NAME_SIZE];

	if (bus->protocol != HYPLET_SPI || !*bus->controller)
		return false;
	/* With no alias in the device tree, Linux may know the bus by another number. */
	if (!machine_find_paths(machine, &found,
				"/sys/bus/platform/devices/*204000.spi/spi_master/*"))
		return false;
	snprintf(prefix, sizeof(prefix), "%s CS", strrchr(found.gl_pathv[0], '/') + 1);
	return !strncmp(line->consumer, prefix, strlen(prefix)) || is_native_select(line->consumer);
}
