// SPDX-License-Identifier: GPL-2.0-only
/*
 * A held core calls the driver's own get and set: gpiod_get_value() and gpiod_set_value() enter
 * SRCU and a tracepoint. User space has checked that the driver is one that can be called so.
 */
#include "lines.h"

#include <linux/gpio/consumer.h>
#include <linux/gpio/driver.h>
#include <linux/gpio/machine.h>
#include <linux/module.h>

#include "support/support.h"

static struct device *consumer;

void lines_init(struct device *device)
{
	consumer = device;
}

static struct gpio_desc *request(const struct hyplet_pin *pin)
{
	static const unsigned long biases[] = { [HYPLET_BIAS_UP] = GPIO_PULL_UP,
						[HYPLET_BIAS_DOWN] = GPIO_PULL_DOWN,
						[HYPLET_BIAS_NONE] = GPIO_PULL_DISABLE };
	struct gpiod_lookup_table *table = memory_alloc(struct_size(table, table, 2));
	struct gpio_desc *desc;

	if (!table)
		return ERR_PTR(-ENOMEM);
	table->dev_id = dev_name(consumer);
	table->table[0] = GPIO_LOOKUP(pin->chip, pin->offset, "offlet",
				      biases[pin->bias] | (pin->active_low ? GPIO_ACTIVE_LOW : 0));
	gpiod_add_lookup_table(table);
	desc = gpiod_get(consumer, "offlet", GPIOD_ASIS);
	gpiod_remove_lookup_table(table);
	memory_free(table);
	return desc;
}

static void release(struct line *line)
{
	if (!line->desc)
		return;
	gpiod_put(line->desc);
	line->desc = NULL;
	module_put(THIS_MODULE);
}

static struct line *find_output(struct lines *lines, const struct hyplet_pin *pin)
{
	for (int i = 0; lines && i < HYPLET_MAX_PINS; i++) {
		struct line *line = &lines->outputs[i];

		if (line->desc && line->pin->offset == pin->offset &&
		    !strcmp(line->pin->chip, pin->chip))
			return line;
	}
	return NULL;
}

static int connect(struct offlet_pin *to, const struct line *line, char *why)
{
	struct gpio_chip *chip = gpiod_to_chip(line->desc);

	to->chip = chip;
	to->offset = line->pin->offset;
	to->get = (void *)chip->get;
	/* It returns an int in later kernels, which a caller may ignore. */
	to->set = (void *)chip->set;
#ifdef HAVE_GPIO_SET_RV
	if (!to->set)
		to->set = (void *)chip->set_rv;
#endif
	if (chip->can_sleep || !to->get || !to->set)
		return refuse(
			why, -EOPNOTSUPP,
			"the driver of %s sleeps, or lacks get or set; use a line of the SoC, or `runtime: thread`",
			line->pin->chip);
	return 0;
}

/* Only requests: no line changes until all of them are known to be free. */
static int claim(struct line *line, const struct hyplet_pin *pin, struct offlet_pin *to,
		 struct lines *earlier, char *why)
{
	struct line *kept = find_output(earlier, pin);
	struct gpio_desc *desc;

	line->pin = pin;
	if (kept)
		return connect(to, kept, why);
	desc = request(pin);
	if (desc == ERR_PTR(-EBUSY))
		return refuse(why, -EBUSY, "line %s:%u is busy; gpioinfo shows who has it",
			      pin->chip, pin->offset);
	if (IS_ERR(desc))
		return refuse(why, desc == ERR_PTR(-ENOMEM) ? -ENOMEM : -ENODEV,
			      "can't request line %s:%u (%pe)", pin->chip, pin->offset, desc);
	__module_get(THIS_MODULE);
	line->desc = desc;
	return connect(to, line, why);
}

static int configure(struct line *line, bool output, const char *task, struct lines *earlier,
		     char *why)
{
	const struct hyplet_pin *pin = line->pin;
	const struct line *kept = find_output(earlier, pin);
	struct gpio_desc *desc = line->desc ?: kept->desc;
	char name[HYPLET_NAME_SIZE + 8];
	int err;

	snprintf(name, sizeof(name), "offlet:%s", task);
	gpiod_set_consumer_name(desc, name);
	if (!!gpiod_is_active_low(desc) != pin->active_low)
		gpiod_toggle_active_low(desc);
	if (!output)
		err = gpiod_direction_input(desc);
	else if (kept && pin->safe == HYPLET_SAFE_HOLD)
		err = 0;
	else
		err = gpiod_direction_output_raw(desc, (pin->safe == HYPLET_SAFE_ACTIVE) ^
							       pin->active_low);
	if (err)
		return refuse(why, err, "line %s:%u can't be an %s", pin->chip, pin->offset,
			      output ? "output" : "input");
	return 0;
}

static void take_over(struct line *line, struct lines *earlier)
{
	struct line *kept = line->desc ? NULL : find_output(earlier, line->pin);

	if (kept)
		swap(line->desc, kept->desc);
}

/* All of a task's lines as one array */
#define LINE_COUNT (sizeof(struct lines) / sizeof(struct line))

static struct line *line_at(const struct lines *lines, size_t i)
{
	return (struct line *)lines + i;
}

int lines_claim(struct lines *lines, const struct hyplet_config *config, struct offlet_io *io,
		struct lines *earlier, char *why)
{
	struct offlet_pin unused;
	int err = 0;

	for (u32 i = 0; !err && i < config->input_count; i++)
		err = claim(&lines->inputs[i], &config->inputs[i], &io->inputs[i], earlier, why);
	for (u32 i = 0; !err && i < config->output_count; i++)
		err = claim(&lines->outputs[i], &config->outputs[i], &io->outputs[i], earlier, why);
	if (!err && config->trigger == HYPLET_ON_EDGE)
		err = claim(&lines->interrupt, &config->interrupt.line, &unused, NULL, why);

	for (size_t i = 0; !err && i < LINE_COUNT; i++)
		if (line_at(lines, i)->pin)
			err = configure(line_at(lines, i), i / HYPLET_MAX_PINS == 1, config->name,
					earlier, why);
	if (err) {
		lines_release(lines);
		return err;
	}
	for (size_t i = 0; i < LINE_COUNT; i++)
		if (line_at(lines, i)->pin)
			take_over(line_at(lines, i), earlier);
	return 0;
}

void lines_keep_only_outputs(struct lines *lines)
{
	for (int i = 0; i < HYPLET_MAX_PINS; i++)
		release(&lines->inputs[i]);
	release(&lines->interrupt);
}

void lines_release(struct lines *lines)
{
	for (size_t i = 0; i < LINE_COUNT; i++)
		release(line_at(lines, i));
}

bool lines_depend_on(const struct lines *lines, const struct device *device)
{
	for (size_t i = 0; i < LINE_COUNT; i++) {
		const struct gpio_desc *desc = line_at(lines, i)->desc;
		const struct gpio_chip *chip = desc ? gpiod_to_chip(desc) : NULL;

		for (const struct device *up = chip ? chip->parent : NULL; up; up = up->parent)
			if (up == device)
				return true;
	}
	return false;
}
