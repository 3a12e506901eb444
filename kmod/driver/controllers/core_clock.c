// SPDX-License-Identifier: GPL-2.0-only
#include "core_clock.h"

#include <linux/of.h>
#include <soc/bcm2835/raspberrypi-firmware.h>

#include "driver/raw_clock.h"
#include "engine/offlets/bus_time.h"
#include "engine/setup.h"
#include "support/support.h"
#include "uapi/pi_controllers.h"

#define FIRMWARE_CORE_CLOCK 4
#define HZ_PER_MEGAHERTZ 1000000
#define MOST_STRETCH_CLOCKS 0xffff

/* For the delays within a block, which at the fastest clocks outlast its frames */
#define LEAST_PATIENCE_NS 20000

static int ask_firmware(struct rpi_firmware *firmware, u32 question, u32 *hz)
{
	__le32 words[2] = { cpu_to_le32(FIRMWARE_CORE_CLOCK) };
	int err = rpi_firmware_property(firmware, question, words, sizeof(words));

	*hz = le32_to_cpu(words[1]);
	if (!err && !*hz)
		return -ENODATA;
	return err;
}

int core_clock_read(struct core_clock *clock)
{
	struct rpi_firmware *firmware;
	struct device_node *node;
	int err;

	/* If it were a module, hyplet.ko would need it on every board. */
	if (!IS_BUILTIN(CONFIG_RASPBERRYPI_FIRMWARE))
		return -EOPNOTSUPP;
	node = of_find_compatible_node(NULL, NULL, "raspberrypi,bcm2835-firmware");
	firmware = node ? rpi_firmware_get(node) : NULL;
	of_node_put(node);
	if (!firmware)
		return -ENODEV;
	err = ask_firmware(firmware, RPI_FIRMWARE_GET_MAX_CLOCK_RATE, &clock->most_hz);
	if (!err)
		err = ask_firmware(firmware, RPI_FIRMWARE_GET_MIN_CLOCK_RATE, &clock->least_hz);
	rpi_firmware_put(firmware);
	return err;
}

/* Admission has counted on the core clock's highest rate. */
static int check_fits_when_slowest(const struct core_clock *clock,
				   const struct hyplet_config *config, u64 slowest_clock_ns,
				   char *why)
{
	u64 slowest_ns = bus_controller_time(config, slowest_clock_ns).whole_ns;
	u64 period_ns = job_period_ns(config);

	if (!period_ns || slowest_ns <= period_ns)
		return 0;
	return refuse(
		why, HYPLET_CONTROLLER_REFUSED,
		"the firmware may slow the core clock to %u MHz, and the transfer then takes %llu us, which doesn't fit in the period; put core_freq_min=%u in config.txt, or raise 'clock'",
		clock->least_hz / HZ_PER_MEGAHERTZ, DIV_ROUND_UP(slowest_ns, NSEC_PER_USEC),
		clock->most_hz / HZ_PER_MEGAHERTZ);
}

/* The divider is for the highest rate, so the bus is never faster than asked. */
int core_clock_divide(const struct core_clock *clock, const struct hyplet_config *config,
		      struct pi_bus *bus, char *why)
{
	u64 clock_ns = bus_controller_clock_ns(&config->bus);
	u64 divider = round_up(DIV_ROUND_UP(clock_ns * clock->most_hz, NSEC_PER_SEC), 2);
	u64 slowest_clock_ns = DIV_ROUND_UP(divider * NSEC_PER_SEC, clock->least_hz);
	u64 stretch_clocks = DIV_ROUND_UP(config->bus.timeout_ns, clock_ns);

	if (divider > PI_MOST_DIVIDER)
		return refuse(
			why, HYPLET_CONTROLLER_REFUSED,
			"%s has no clock as slow as that; make 'clock' %ukHz or more, or give %s in place of 'bus'",
			config->bus.controller, clock->most_hz / PI_MOST_DIVIDER / 1000 + 1,
			pi_controller_for(config->bus.protocol)->line_keys);
	bus->divider = divider;
	/* The counter bounds every wait in any case. */
	bus->stretch_clocks = stretch_clocks <= MOST_STRETCH_CLOCKS ? stretch_clocks : 0;
	bus->slowest_frame = timebase_ticks(&timebase, PI_FRAME_CLOCKS * slowest_clock_ns);
	bus->least_patience = timebase_ticks(&timebase, LEAST_PATIENCE_NS);
	return check_fits_when_slowest(clock, config, slowest_clock_ns, why);
}
