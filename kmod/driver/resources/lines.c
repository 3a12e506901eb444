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
#include <linux/pinctrl/pinconf-generic.h>

#include "support/support.h"

static struct device *consumer;

void lines_init(struct device *device)
{
	consumer = device;
}

static struct gpio_desc *request_line(const struct hyplet_pin *pin)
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

static void release_line(struct line *line)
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

static int connect_pin(struct offlet_pin *to, const struct line *line, char *why)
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
static int claim_line(struct line *line, const struct hyplet_pin *pin, struct offlet_pin *to,
		      struct lines *earlier, char *why)
{
	struct line *kept = find_output(earlier, pin);
	struct gpio_desc *desc;

	line->pin = pin;
	if (kept) {
		swap(line->desc, kept->desc);
		line->lender = kept;
		return connect_pin(to, line, why);
	}
	desc = request_line(pin);
	if (desc == ERR_PTR(-EBUSY))
		return refuse(why, -EBUSY, "line %s:%u is busy; gpioinfo shows who has it",
			      pin->chip, pin->offset);
	if (IS_ERR(desc))
		return refuse(why, desc == ERR_PTR(-ENOMEM) ? -ENOMEM : -ENODEV,
			      "can't request line %s:%u (%pe)", pin->chip, pin->offset, desc);
	__module_get(THIS_MODULE);
	line->desc = desc;
	return connect_pin(to, line, why);
}

static int safe_level(const struct hyplet_pin *pin)
{
	return (pin->safe == HYPLET_SAFE_ACTIVE) ^ pin->active_low;
}

static void set_polarity(const struct line *line)
{
	if (!!gpiod_is_active_low(line->desc) != line->pin->active_low)
		gpiod_toggle_active_low(line->desc);
}

/* A request sets the bias, but a borrowed line was requested as an output, with none. */
static void set_bias(const struct line *line)
{
	static const enum pin_config_param biases[] = {
		[HYPLET_BIAS_UP] = PIN_CONFIG_BIAS_PULL_UP,
		[HYPLET_BIAS_DOWN] = PIN_CONFIG_BIAS_PULL_DOWN,
		[HYPLET_BIAS_NONE] = PIN_CONFIG_BIAS_DISABLE,
	};
	u32 bias = line->pin->bias;

	/* As in a request, a driver with no bias is no error. User space warns of it. */
	if (bias != HYPLET_BIAS_AS_IS)
		gpiod_set_config(line->desc,
				 pinconf_to_config_packed(biases[bias], bias != HYPLET_BIAS_NONE));
}

/* Not every driver can read an output back, so ask only where the level can't be known. */
static int resting_level(const struct line *line)
{
	const struct hyplet_pin *pin = line->lender->pin;

	if (pin->safe == HYPLET_SAFE_HOLD)
		return gpiod_get_raw_value_cansleep(line->desc) > 0;
	return safe_level(pin);
}

static int configure_line(struct line *line, bool output, const char *task, char *why)
{
	const struct hyplet_pin *pin = line->pin;
	char name[HYPLET_NAME_SIZE + 8];
	int err = 0;

	if (line->lender && !line->configured)
		line->lender_level = resting_level(line);
	line->configured = true;
	snprintf(name, sizeof(name), "offlet:%s", task);
	gpiod_set_consumer_name(line->desc, name);
	set_polarity(line);
	if (!output && line->lender)
		set_bias(line);
	if (!output)
		err = gpiod_direction_input(line->desc);
	else if (!line->lender || pin->safe != HYPLET_SAFE_HOLD)
		err = gpiod_direction_output_raw(line->desc, safe_level(pin));
	if (err)
		return refuse(why, err, "line %s:%u can't be an %s", pin->chip, pin->offset,
			      output ? "output" : "input");
	return 0;
}

/* All of a task's lines as one array */
#define LINE_COUNT (sizeof(struct lines) / sizeof(struct line))

static struct line *line_at(const struct lines *lines, size_t i)
{
	return (struct line *)lines + i;
}

static int configure_each(struct lines *lines, bool borrowed, const char *task, char *why)
{
	for (size_t i = 0; i < LINE_COUNT; i++) {
		struct line *line = line_at(lines, i);
		bool output = i / HYPLET_MAX_PINS == 1;
		int err;

		if (!line->desc || !!line->lender != borrowed)
			continue;
		err = configure_line(line, output, task, why);
		if (err)
			return err;
	}
	return 0;
}

int lines_claim(struct lines *lines, const struct hyplet_config *config, struct offlet_io *io,
		struct lines *earlier, char *why)
{
	struct offlet_pin unused;
	int err = 0;

	for (u32 i = 0; !err && i < config->input_count; i++)
		err = claim_line(&lines->inputs[i], &config->inputs[i], &io->inputs[i], earlier,
				 why);
	for (u32 i = 0; !err && i < config->output_count; i++)
		err = claim_line(&lines->outputs[i], &config->outputs[i], &io->outputs[i], earlier,
				 why);
	if (!err && config->trigger == HYPLET_ON_EDGE)
		err = claim_line(&lines->interrupt, &config->interrupt.line, &unused, NULL, why);
	if (!err)
		err = configure_each(lines, false, config->name, why);
	if (err) {
		lines_return_borrowed(lines);
		lines_release(lines);
	}
	return err;
}

int lines_configure_borrowed(struct lines *lines, const char *task, char *why)
{
	return configure_each(lines, true, task, why);
}

void lines_own_borrowed(struct lines *lines)
{
	for (size_t i = 0; i < LINE_COUNT; i++)
		line_at(lines, i)->lender = NULL;
}

void lines_return_borrowed(struct lines *lines)
{
	for (size_t i = 0; i < LINE_COUNT; i++) {
		struct line *line = line_at(lines, i), *lender = line->lender;

		if (!lender)
			continue;
		swap(line->desc, lender->desc);
		line->lender = NULL;
		if (!line->configured)
			continue;
		set_polarity(lender);
		gpiod_direction_output_raw(lender->desc, line->lender_level);
	}
}

bool lines_hold_outputs(const struct lines *lines)
{
	for (int i = 0; i < HYPLET_MAX_PINS; i++)
		if (lines->outputs[i].desc)
			return true;
	return false;
}

void lines_keep_only_outputs(struct lines *lines)
{
	for (int i = 0; i < HYPLET_MAX_PINS; i++)
		release_line(&lines->inputs[i]);
	release_line(&lines->interrupt);
}

void lines_release(struct lines *lines)
{
	for (size_t i = 0; i < LINE_COUNT; i++)
		release_line(line_at(lines, i));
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
