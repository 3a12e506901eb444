// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rig's second chip, RIG64 to RIG77. It has devices on an SPI bus, an I2C bus and a single
 * wire. Being a chip of its own, it adds no instruction to an access of the first.
 *
 * A two-way wire has a pull-up. It is low if a device pulls it, or if one of its two pins is an
 * output that is low. docs/lab.md lists the lines, and the parameters that make devices misbehave.
 *
 * /proc/offlet_devices shows what the devices have seen, as JSON. Writing 1 to the parameter
 * reset_devices clears that, ends all misbehaviour, and is a power cycle.
 */
#include <linux/gpio/driver.h>
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

#include "bus_chip.h"
#include "rig_devices.h"

struct pin {
	bool output;
	bool low; /* it is an output, and low */
	u64 edges;
	u64 driven_high; /* how often it was made a high output, which no open-drain line may be */
};

static const char *const pin_names[BUS_PINS] = { "RIG64", "RIG65", "RIG66", "RIG67", "RIG68",
						 "RIG69", "RIG70", "RIG71", "RIG72", "RIG73",
						 "RIG74", "RIG75", "RIG76", "RIG77" };
static struct pin pins[BUS_PINS];
static u32 ticks_a_second;

static bool bare_held_low;
module_param(bare_held_low, bool, 0600);

u64 rig_ticks_to_ns(u64 ticks)
{
	return ticks / ticks_a_second * NSEC_PER_SEC +
	       ticks % ticks_a_second * NSEC_PER_SEC / ticks_a_second;
}

/* For less than a minute */
u64 rig_ns_to_ticks(u64 ns)
{
	return DIV_ROUND_UP(ns * ticks_a_second, NSEC_PER_SEC);
}

static bool is_pulled(enum bus_pin pin, enum bus_pin twin)
{
	return pins[pin].low || pins[twin].low;
}

/* Every line has a pull-up, so a pin that becomes an input rises as one that is set high does. */
static void move_pin(unsigned int pin, bool low)
{
	if (low == pins[pin].low)
		return;
	pins[pin].low = low;
	pins[pin].edges++;
	if (pin == PIN_SCK)
		rig_spi_clock(!low, !pins[PIN_MOSI].low);
	else if (pin == PIN_MOSI)
		return;
	else if (pin == PIN_SCL || pin == PIN_SCL_TWIN)
		rig_i2c_host_pulls_scl(is_pulled(PIN_SCL, PIN_SCL_TWIN));
	else if (pin == PIN_SDA || pin == PIN_SDA_TWIN)
		rig_i2c_host_pulls_sda(is_pulled(PIN_SDA, PIN_SDA_TWIN));
	else if (pin == PIN_ADC_SELECT)
		rig_spi_select_adc(!low);
	else if (pin == PIN_DAC_SELECT)
		rig_spi_select_dac(!low);
	else if (pin == PIN_DHT22 || pin == PIN_DHT22_TWIN)
		rig_dht22_host_pulls(is_pulled(PIN_DHT22, PIN_DHT22_TWIN));
}

/* This changes nothing, so Linux may look while a held core is the host. */
static bool peek(unsigned int pin)
{
	switch (pin) {
	case PIN_MISO:
		return rig_spi_miso();
	case PIN_SCL:
	case PIN_SCL_TWIN:
		return rig_i2c_peek_scl();
	case PIN_SDA:
	case PIN_SDA_TWIN:
		return rig_i2c_sda();
	case PIN_DHT22:
	case PIN_DHT22_TWIN:
		return rig_dht22_peek();
	case PIN_BARE:
	case PIN_BARE_TWIN:
		return !is_pulled(PIN_BARE, PIN_BARE_TWIN) && !READ_ONCE(bare_held_low);
	default:
		return !pins[pin].low;
	}
}

static int bus_get(struct gpio_chip *chip, unsigned int pin)
{
	if (pin == PIN_MISO)
		return rig_spi_miso();
	if (pin == PIN_SCL || pin == PIN_SCL_TWIN)
		return rig_i2c_read_scl();
	if (pin == PIN_DHT22 || pin == PIN_DHT22_TWIN)
		return rig_dht22_read();
	return peek(pin);
}

static void drive_pin(unsigned int pin, bool level)
{
	if (!pins[pin].output)
		return;
	pins[pin].driven_high += level;
	move_pin(pin, !level);
}

#ifdef SET_RETURNS
static int bus_set(struct gpio_chip *chip, unsigned int pin, int level)
{
	drive_pin(pin, level);
	return 0;
}
#else
static void bus_set(struct gpio_chip *chip, unsigned int pin, int level)
{
	drive_pin(pin, level);
}
#endif

static int bus_input(struct gpio_chip *chip, unsigned int pin)
{
	pins[pin].output = false;
	move_pin(pin, false);
	return 0;
}

static int bus_output(struct gpio_chip *chip, unsigned int pin, int level)
{
	pins[pin].output = true;
	drive_pin(pin, level);
	return 0;
}

static int bus_direction(struct gpio_chip *chip, unsigned int pin)
{
	return pins[pin].output ? GPIO_LINE_DIRECTION_OUT : GPIO_LINE_DIRECTION_IN;
}

void bus_chip_describe(struct gpio_chip *chip)
{
	*chip = (struct gpio_chip){
		.label = BUS_CHIP_LABEL,
		.owner = THIS_MODULE,
		.base = -1,
		.ngpio = BUS_PINS,
		.names = pin_names,
		.get = bus_get,
		.set = bus_set,
		.get_direction = bus_direction,
		.direction_input = bus_input,
		.direction_output = bus_output,
	};
}

/* In the columns of the first chip's lines. No high time is kept, since it would cost a look. */
void bus_chip_show_lines(struct seq_file *file)
{
	for (unsigned int pin = 0; pin < BUS_PINS; pin++)
		seq_printf(file, "%s %d %llu 0\n", pin_names[pin], peek(pin), pins[pin].edges);
}

void show_shortest(struct seq_file *file, const char *key, u64 ticks)
{
	if (ticks == U64_MAX)
		seq_printf(file, ", \"%s\": null", key);
	else
		seq_printf(file, ", \"%s\": %llu", key, rig_ticks_to_ns(ticks));
}

void show_clock_record(struct seq_file *file, const struct clock_record *clock)
{
	show_shortest(file, "high_ns", clock->shortest_high);
	show_shortest(file, "low_ns", clock->shortest_low);
	show_shortest(file, "period_ns", clock->shortest_period);
}

static int show_devices(struct seq_file *file, void *unused)
{
	seq_printf(file, "{\"now_ns\": %llu", rig_ticks_to_ns(rig_ticks()));
	rig_spi_show(file);
	rig_i2c_show(file);
	rig_dht22_show(file);
	for (unsigned int pin = 0; pin < BUS_PINS; pin++)
		seq_printf(file, ", \"%s\": {\"level\": %d, \"output\": %d, \"driven_high\": %llu}",
			   pin_names[pin], peek(pin), pins[pin].output, pins[pin].driven_high);
	seq_puts(file, "}\n");
	return 0;
}

/* No host may be using a bus. Pins that the last one left as outputs become inputs. */
static int reset_all(const char *text, const struct kernel_param *unused)
{
	memset(pins, 0, sizeof(pins));
	bare_held_low = false;
	rig_spi_reset();
	rig_i2c_reset();
	rig_dht22_reset();
	return 0;
}
module_param_call(reset_devices, reset_all, NULL, NULL, 0200);

void bus_chip_init(void)
{
	ticks_a_second = rig_ticks_a_second();
	reset_all(NULL, NULL);
	proc_create_single("offlet_devices", 0444, NULL, show_devices);
}
