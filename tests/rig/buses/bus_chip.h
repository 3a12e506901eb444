/* SPDX-License-Identifier: GPL-2.0-only */
/* The rig's second chip, as the rest of the module sees it */
#ifndef RIG_BUS_CHIP_H
#define RIG_BUS_CHIP_H

#define BUS_CHIP_ID 1 /* of its platform device */
#define BUS_CHIP_LABEL "offlet-rig-buses"

/* The first is RIG64. Each two-way wire has two pins, so that one can pull it and one read it. */
enum bus_pin {
	PIN_SCK,
	PIN_MOSI,
	PIN_MISO,
	PIN_ADC_SELECT,
	PIN_DAC_SELECT,
	PIN_UNUSED_SELECT,
	PIN_SCL,
	PIN_SDA,
	PIN_SCL_TWIN,
	PIN_SDA_TWIN,
	PIN_DHT22,
	PIN_DHT22_TWIN,
	PIN_BARE,
	PIN_BARE_TWIN,
	BUS_PINS
};

struct gpio_chip;
struct seq_file;

void bus_chip_init(void);
void bus_chip_describe(struct gpio_chip *chip);
void bus_chip_show_lines(struct seq_file *file);

#endif
