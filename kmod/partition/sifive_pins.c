// SPDX-License-Identifier: GPL-2.0-only
/* The registers are as the FU540's manual has them. The FU740 has the same. */
#include "sifive_pins.h"

#include "engine/banks_setup.h"
#include "page_tables.h"

/* Each has a bit for each line. */
enum sifive_register {
	INPUT_LEVELS = 0x00 / sizeof(u32),
	INPUT_ENABLES = 0x04 / sizeof(u32),
	OUTPUT_ENABLES = 0x08 / sizeof(u32),
	OUTPUT_LEVELS = 0x0c / sizeof(u32),
	PULL_UPS = 0x10 / sizeof(u32),
	OTHER_FUNCTIONS = 0x38 / sizeof(u32),
	OUTPUT_INVERSIONS = 0x40 / sizeof(u32),
};

struct sifive_chip {
	const char *name;
	u32 *registers;

	/* With these two copies, a change of an output is one store and no load. */
	u32 output_levels;
	u32 output_enables;
};

static struct sifive_chip chips[MANIFEST_MAX_CHIPS];

static int get_level(void *context, unsigned int offset)
{
	const struct sifive_chip *chip = context;

	return readl_relaxed(&chip->registers[INPUT_LEVELS]) >> offset & 1;
}

static void set_levels(void *context, unsigned long *lines, unsigned long *levels)
{
	struct sifive_chip *chip = context;

	chip->output_levels = (chip->output_levels & ~*lines) | (*levels & *lines);
	writel_relaxed(chip->output_levels, &chip->registers[OUTPUT_LEVELS]);
}

static void set_level(void *chip, unsigned int offset, int level)
{
	unsigned long line = BIT(offset), levels = level ? line : 0;

	set_levels(chip, &line, &levels);
}

static void set_driving(struct sifive_chip *chip, unsigned int offset, bool drives)
{
	if (drives)
		chip->output_enables |= BIT(offset);
	else
		chip->output_enables &= ~BIT(offset);
	writel_relaxed(chip->output_enables, &chip->registers[OUTPUT_ENABLES]);
}

/* Its output level stays low. */
static void set_open_drain(void *chip, unsigned int offset, int level)
{
	set_driving(chip, offset, !level);
}

/* `offletctl partition` has seen that there is one. */
static struct sifive_chip *chip_of(const struct hyplet_pin *pin)
{
	struct sifive_chip *chip = chips;

	while (strcmp(chip->name, pin->chip) != 0)
		chip++;
	return chip;
}

static void change_bit(const struct hyplet_pin *pin, enum sifive_register which, bool value)
{
	u32 *at = &chip_of(pin)->registers[which];

	writel_relaxed((readl_relaxed(at) & ~BIT(pin->offset)) | (u32)value << pin->offset, at);
}

static void configure_any(const struct hyplet_pin *pin)
{
	if (pin->bias != HYPLET_BIAS_AS_IS)
		change_bit(pin, PULL_UPS, pin->bias == HYPLET_BIAS_UP);
	change_bit(pin, INPUT_ENABLES, true);
}

static void configure_input(const struct hyplet_pin *pin)
{
	configure_any(pin);
	set_driving(chip_of(pin), pin->offset, false);
	change_bit(pin, OTHER_FUNCTIONS, false);
}

/* The level comes first, so that the line never has the other one. */
static void configure_output(const struct hyplet_pin *pin)
{
	struct sifive_chip *chip = chip_of(pin);
	bool is_high = (pin->safe == HYPLET_SAFE_ACTIVE) ^ pin->active_low;
	bool is_open_drain = pin->drive == HYPLET_OPEN_DRAIN;

	configure_any(pin);
	/* A line that a boot stage drives through the inverter would flip as that is turned off. */
	if ((is_open_drain && is_high) ||
	    readl_relaxed(&chip->registers[OUTPUT_INVERSIONS]) & BIT(pin->offset))
		set_driving(chip, pin->offset, false);
	change_bit(pin, OUTPUT_INVERSIONS, false);
	set_level(chip, pin->offset, is_high && !is_open_drain);
	set_driving(chip, pin->offset, !is_open_drain || !is_high);
	change_bit(pin, OTHER_FUNCTIONS, false);
}

static void open_chip(struct sifive_chip *chip, const struct manifest_chip *given)
{
	chip->name = given->name;
	chip->registers = in_window(given->address);
	chip->output_levels = readl_relaxed(&chip->registers[OUTPUT_LEVELS]);
	chip->output_enables = readl_relaxed(&chip->registers[OUTPUT_ENABLES]);
}

void sifive_pins_configure(const struct manifest *manifest)
{
	const struct manifest_task *task, *end = manifest->tasks + manifest->task_count;

	for (u64 i = 0; i < manifest->settings.chip_count; i++)
		open_chip(&chips[i], &manifest->settings.chips[i]);
	/* An input may read back an open-drain output, so the outputs have the last word. */
	for (task = manifest->tasks; task < end; task++)
		for (u32 i = 0; i < task->config.input_count; i++)
			configure_input(&task->config.inputs[i]);
	for (task = manifest->tasks; task < end; task++)
		for (u32 i = 0; i < task->config.output_count; i++)
			configure_output(&task->config.outputs[i]);
}

static struct bank_chip connect_pin(struct offlet_pin *to, const struct hyplet_pin *pin)
{
	struct sifive_chip *chip = chip_of(pin);

	to->chip = chip;
	to->offset = pin->offset;
	to->get = get_level;
	to->set = pin->drive == HYPLET_OPEN_DRAIN ? set_open_drain : set_level;
	return (struct bank_chip){
		.layout = gpio_bank_layout_of(MANIFEST_CHIP_DRIVER),
		.chip = chip,
		.registers = &chip->registers[INPUT_LEVELS],
		.set_several = set_levels,
	};
}

void sifive_pins_connect(struct job *job, struct hyplet_config *config)
{
	for (u32 i = 0; i < config->input_count; i++) {
		struct bank_chip chip = connect_pin(&job->io.inputs[i], &config->inputs[i]);

		banks_add_input(job, i, &config->inputs[i], &chip);
	}
	for (u32 i = 0; i < config->output_count; i++) {
		struct bank_chip chip = connect_pin(&job->io.outputs[i], &config->outputs[i]);

		banks_add_output(job, i, &config->outputs[i], &chip);
	}
	banks_finish(job);
}
