// SPDX-License-Identifier: GPL-2.0-only
/*
 * A held core calls the driver's own get and set: gpiod_get_value() and gpiod_set_value() enter
 * SRCU and a tracepoint. User space and line_driver.c check that the driver can be called so.
 */
#include "lines.h"

#include <linux/gpio/consumer.h>
#include <linux/gpio/driver.h>
#include <linux/gpio/machine.h>
#include <linux/module.h>
#include <linux/pinctrl/pinconf-generic.h>

#include "line_driver.h"
#include "support/support.h"

#define for_each_line(line, lines) \
	for ((line) = (lines)->at; (line) < (lines)->at + (lines)->count; (line)++)

static struct device *consumer;

void lines_init(struct device *device)
{
	consumer = device;
}

struct gpio_desc *lines_request_gpio(struct device *device, const char *chip, unsigned int offset,
				     unsigned long flags)
{
	struct gpiod_lookup_table *table = memory_alloc(struct_size(table, table, 2));
	struct gpio_desc *desc;

	if (!table)
		return ERR_PTR(-ENOMEM);
	table->dev_id = dev_name(device);
	table->table[0] = GPIO_LOOKUP(chip, offset, "offlet", flags);
	gpiod_add_lookup_table(table);
	desc = gpiod_get(device, "offlet", GPIOD_ASIS);
	gpiod_remove_lookup_table(table);
	memory_free(table);
	return desc;
}

/* An output gets no bias here, since gpiolib would keep it for a run that borrows the line. */
static struct gpio_desc *request_line(const struct line *line)
{
	static const unsigned long biases[] = { [HYPLET_BIAS_UP] = GPIO_PULL_UP,
						[HYPLET_BIAS_DOWN] = GPIO_PULL_DOWN,
						[HYPLET_BIAS_NONE] = GPIO_PULL_DISABLE };
	const struct hyplet_pin *pin = line->pin;
	unsigned long bias = line->role == LINE_OUTPUT ? 0 : biases[pin->bias];

	return lines_request_gpio(consumer, pin->chip, pin->offset,
				  bias | (pin->active_low ? GPIO_ACTIVE_LOW : 0));
}

static void release_line(struct line *line)
{
	if (!line->desc)
		return;
	gpiod_put(line->desc);
	line->desc = NULL;
	module_put(THIS_MODULE);
}

static bool is_same_line(const struct hyplet_pin *one, const struct hyplet_pin *other)
{
	return one->offset == other->offset && !strcmp(one->chip, other->chip);
}

static bool has_request_for(const struct line *line, const struct hyplet_pin *pin)
{
	return line->desc && is_same_line(line->pin, pin);
}

/* Finds @pin among the outputs of @list, or else among its other lines. */
static struct line *find_line(const struct lines_list *list, const struct hyplet_pin *pin,
			      bool is_output)
{
	struct line *line;

	for (unsigned int i = 0; i < list->count; i++)
		for_each_line(line, list->at[i])
			if (has_request_for(line, pin) && (line->role == LINE_OUTPUT) == is_output)
				return line;
	return NULL;
}

/* The task's own open-drain output, if the input @pin reads its wire */
static struct line *find_read_back(struct lines *lines, const struct hyplet_pin *pin)
{
	struct line *line;

	for_each_line(line, lines)
		if (line->role == LINE_OUTPUT && line->pin->drive == HYPLET_OPEN_DRAIN &&
		    is_same_line(line->pin, pin))
			return line->shared ? line->shared : line;
	return NULL;
}

static bool are_on_one_bus(const struct hyplet_config *one, const struct hyplet_config *other)
{
	return bus_is_shared_with(&one->bus, &other->bus) &&
	       one->bus.protocol == other->bus.protocol;
}

/* Members of a bus take turns, so they may share an output that is the same thing to each. */
static struct line *find_bus_output(const struct lines_list *siblings,
				    const struct hyplet_config *config,
				    const struct hyplet_pin *pin)
{
	struct line *line;

	for (unsigned int i = 0; i < siblings->count; i++) {
		const struct hyplet_config *other = siblings->at[i]->config;

		for_each_line(line, siblings->at[i])
			if (has_request_for(line, pin) && are_on_one_bus(config, other) &&
			    line->pin == &other->outputs[pin - config->outputs] &&
			    line->pin->drive == pin->drive &&
			    line->pin->active_low == pin->active_low)
				return line;
	}
	return NULL;
}

/* Any other second use of a line makes a second request, which gpiolib refuses. */
static struct line *find_shared(struct lines *lines, const struct line *line,
				const struct lines_list *siblings)
{
	struct line *output;

	if (line->role == LINE_OUTPUT)
		return find_bus_output(siblings, lines->config, line->pin);
	output = find_read_back(lines, line->pin);
	if (output && line->role == LINE_INPUT)
		return output;
	return find_line(siblings, line->pin, false);
}

static struct gpio_desc *desc_of(const struct line *line)
{
	return line->shared ? line->shared->desc : line->desc;
}

static int connect_pin(struct offlet_pin *to, const struct line *line,
		       const struct hyplet_config *config, char *why)
{
	struct gpio_chip *chip = gpiod_to_chip(desc_of(line));
	int err;

	to->chip = chip;
	to->offset = line->pin->offset;
	to->get = (void *)chip->get;
	/* It returns an int in later kernels, which a caller may ignore. */
	to->set = gpio_chip_setter(chip);
	err = line_driver_check(chip, config, why);
	if (err || line->role != LINE_OUTPUT || line->pin->drive != HYPLET_OPEN_DRAIN)
		return err;
	return line_driver_use_open_drain(to, config, why);
}

/*
 * This only requests or borrows the line. No line changes until all of them are known to be free.
 */
static int claim_line(struct lines *lines, struct line *line, struct offlet_pin *to,
		      const struct line_holders *holders, char *why)
{
	const struct hyplet_config *config = lines->config;
	const struct hyplet_pin *pin = line->pin;
	struct line *kept = find_line(&holders->earlier, pin, true);
	struct gpio_desc *desc;

	line->shared = find_shared(lines, line, &holders->siblings);
	if (line->shared)
		return connect_pin(to, line, config, why);
	if (kept && line->role != LINE_INTERRUPT) {
		swap(line->desc, kept->desc);
		line->lender = kept;
		return connect_pin(to, line, config, why);
	}
	desc = request_line(line);
	if (desc == ERR_PTR(-EBUSY))
		return refuse(why, -EBUSY, "line %s:%u is busy; gpioinfo shows who has it",
			      pin->chip, pin->offset);
	if (IS_ERR(desc))
		return refuse(why, desc == ERR_PTR(-ENOMEM) ? -ENOMEM : -ENODEV,
			      "can't request line %s:%u (%pe)", pin->chip, pin->offset, desc);
	__module_get(THIS_MODULE);
	line->desc = desc;
	return connect_pin(to, line, config, why);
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

/* For a line that was requested as an output, and so with no bias */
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

/* @level is electrical. The bias comes first, so that a line that is let go doesn't float. */
static int drive_output(const struct line *line, int level)
{
	if (line->pin->drive != HYPLET_OPEN_DRAIN)
		return gpiod_direction_output_raw(line->desc, level);
	set_bias(line);
	return level ? gpiod_direction_input(line->desc) :
		       gpiod_direction_output_raw(line->desc, 0);
}

/* Not every driver can read an output back, so ask only where the level can't be known. */
static int resting_level(const struct line *line)
{
	const struct hyplet_pin *pin = line->lender->pin;

	if (pin->safe != HYPLET_SAFE_HOLD)
		return safe_level(pin);
	/* The wire of a line that was let go may be low because something else pulls it. */
	if (pin->drive == HYPLET_OPEN_DRAIN &&
	    gpiod_get_direction(line->desc) == GPIO_LINE_DIRECTION_IN)
		return 1;
	return gpiod_get_raw_value_cansleep(line->desc) > 0;
}

static int configure_output(const struct line *line)
{
	const struct hyplet_pin *pin = line->pin;

	if (!line->lender || pin->safe != HYPLET_SAFE_HOLD)
		return drive_output(line, safe_level(pin));
	if (pin->drive == HYPLET_PUSH_PULL && line->lender->pin->drive == HYPLET_PUSH_PULL)
		return 0;
	return drive_output(line, line->lender_level);
}

static int configure_input(const struct line *line)
{
	if (line->lender)
		set_bias(line);
	return gpiod_direction_input(line->desc);
}

static int configure_line(struct line *line, const char *task, char *why)
{
	const struct hyplet_pin *pin = line->pin;
	bool output = line->role == LINE_OUTPUT;
	char name[HYPLET_NAME_SIZE + sizeof("offlet:")];
	int err;

	if (line->lender)
		line->lender_level = resting_level(line);
	line->configured = true;
	snprintf(name, sizeof(name), "offlet:%s", task);
	gpiod_set_consumer_name(line->desc, name);
	set_polarity(line);
	err = output ? configure_output(line) : configure_input(line);
	if (err)
		return refuse(why, err, "line %s:%u can't be an %s", pin->chip, pin->offset,
			      output ? "output" : "input");
	return 0;
}

/* Returns the first of them. */
static struct line *add_lines(struct lines *lines, enum line_role role,
			      const struct hyplet_pin *pins, u32 count)
{
	struct line *first = &lines->at[lines->count];

	for (u32 i = 0; i < count; i++)
		lines->at[lines->count++] = (struct line){ .pin = &pins[i], .role = role };
	return first;
}

/*
 * Inputs are listed, and so configured, before outputs. But outputs are claimed first, because a
 * line that is both must be requested as the output, which is kept after a failure.
 */
int lines_claim(struct lines *lines, const struct hyplet_config *config, struct offlet_io *io,
		const struct line_holders *holders, char *why)
{
	struct line *inputs = add_lines(lines, LINE_INPUT, config->inputs, config->input_count);
	struct line *outputs = add_lines(lines, LINE_OUTPUT, config->outputs, config->output_count);
	struct offlet_pin unused;
	int err = 0;

	lines->config = config;
	for (u32 i = 0; !err && i < config->output_count; i++)
		err = claim_line(lines, &outputs[i], &io->outputs[i], holders, why);
	for (u32 i = 0; !err && i < config->input_count; i++)
		err = claim_line(lines, &inputs[i], &io->inputs[i], holders, why);
	if (err || config->trigger != HYPLET_ON_EDGE)
		return err;
	return claim_line(lines, add_lines(lines, LINE_INTERRUPT, &config->interrupt.line, 1),
			  &unused, holders, why);
}

/* @requested has the request for @line. */
static bool is_among(const struct line *line, const struct line *requested, enum which_lines which)
{
	switch (which) {
	case REQUESTED_LINES:
		return !requested->lender;
	case BORROWED_LINES:
		return requested->lender;
	case INTERRUPT_LINE:
		return line->role == LINE_INTERRUPT;
	default:
		return true;
	}
}

int lines_configure(struct lines *lines, enum which_lines which, const char *task, char *why)
{
	struct line *line;

	for_each_line(line, lines) {
		struct line *requested = line->shared ? line->shared : line;
		int err;

		if (!requested->desc || requested->configured || !is_among(line, requested, which))
			continue;
		err = configure_line(requested, task, why);
		if (err)
			return err;
	}
	return 0;
}

void lines_own_borrowed(struct lines *lines)
{
	struct line *line;

	for_each_line(line, lines)
		line->lender = NULL;
}

void lines_return_borrowed(struct lines *lines)
{
	struct line *line;

	for_each_line(line, lines) {
		struct line *lender = line->lender;

		if (!lender)
			continue;
		swap(line->desc, lender->desc);
		line->lender = NULL;
		if (!line->configured)
			continue;
		set_polarity(lender);
		drive_output(lender, line->lender_level);
	}
}

struct gpio_desc *lines_interrupt(const struct lines *lines)
{
	const struct line *line;

	for_each_line(line, lines)
		if (line->role == LINE_INTERRUPT)
			return desc_of(line);
	return NULL;
}

bool lines_hold_outputs(const struct lines *lines)
{
	const struct line *line;

	for_each_line(line, lines)
		if (line->desc && line->role == LINE_OUTPUT)
			return true;
	return false;
}

void lines_keep_only_outputs(struct lines *lines)
{
	struct line *line;

	for_each_line(line, lines)
		if (line->role != LINE_OUTPUT)
			release_line(line);
}

void lines_release(struct lines *lines)
{
	struct line *line;

	for_each_line(line, lines)
		release_line(line);
}

bool lines_include(const struct lines *lines, const char *chip, unsigned int offset)
{
	const struct line *line;

	for_each_line(line, lines)
		if (line->desc && line->pin->offset == offset && !strcmp(line->pin->chip, chip))
			return true;
	return false;
}

static bool line_depends_on(const struct line *line, const struct device *device)
{
	const struct gpio_chip *chip;

	if (!line->desc)
		return false;
	chip = gpiod_to_chip(line->desc);
	if (!chip)
		return false;
	for (const struct device *ancestor = chip->parent; ancestor; ancestor = ancestor->parent)
		if (ancestor == device)
			return true;
	return false;
}

bool lines_depend_on(const struct lines *lines, const struct device *device)
{
	const struct line *line;

	for_each_line(line, lines)
		if (line_depends_on(line, device))
			return true;
	return false;
}
