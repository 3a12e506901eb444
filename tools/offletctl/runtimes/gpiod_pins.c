// SPDX-License-Identifier: MIT
#include "gpiod_pins.h"

#include <gpiod.h>

#include "machine/machine.h"

DEFINE_CLEANUP(struct gpiod_chip *, gpiod_chip_close)
DEFINE_CLEANUP(struct gpiod_line_settings *, gpiod_line_settings_free)
DEFINE_CLEANUP(struct gpiod_line_config *, gpiod_line_config_free)
DEFINE_CLEANUP(struct gpiod_request_config *, gpiod_request_config_free)

static bool gone;

bool gpiod_pins_are_gone(void)
{
	return gone;
}

static int get_level(void *request, unsigned int offset)
{
	int level = gpiod_line_request_get_value(request, offset);

	gone |= level < 0;
	return level;
}

static void set_level(void *request, unsigned int offset, int level)
{
	gone |= gpiod_line_request_set_value(request, offset, level) < 0;
}

static struct gpiod_line_request *request_line(const struct gpio_line *line,
					       const struct wire *wire, const char *task)
{
	static const enum gpiod_line_bias biases[] = { GPIOD_LINE_BIAS_AS_IS,
						       GPIOD_LINE_BIAS_PULL_UP,
						       GPIOD_LINE_BIAS_PULL_DOWN,
						       GPIOD_LINE_BIAS_DISABLED };
	struct gpiod_line_settings *settings cleanup(gpiod_line_settings_free_p) =
		gpiod_line_settings_new();
	struct gpiod_line_config *lines cleanup(gpiod_line_config_free_p) = gpiod_line_config_new();
	struct gpiod_request_config *request cleanup(gpiod_request_config_free_p) =
		gpiod_request_config_new();
	struct gpiod_chip *chip cleanup(gpiod_chip_close_p) = NULL;
	char text[HYPLET_NAME_SIZE + 8];

	snprintf(text, sizeof(text), "/dev/%s", line->device);
	chip = gpiod_chip_open(text);
	if (!chip || !settings || !lines || !request)
		return NULL;
	gpiod_line_settings_set_direction(settings, wire->is_output ? GPIOD_LINE_DIRECTION_OUTPUT :
								      GPIOD_LINE_DIRECTION_INPUT);
	gpiod_line_settings_set_bias(settings, biases[wire->pin->bias]);
	gpiod_line_settings_set_output_value(settings, (wire->pin->safe == HYPLET_SAFE_ACTIVE) ^
							       wire->pin->active_low);
	snprintf(text, sizeof(text), "offlet:%s", task);
	gpiod_request_config_set_consumer(request, text);
	if (gpiod_line_config_add_line_settings(lines, &line->offset, 1, settings))
		return NULL;
	return gpiod_chip_request_lines(chip, request, lines);
}

int gpiod_pins_request(struct taskfile *task, struct offlet_io *io)
{
	struct gpio_line lines[ARRAY_SIZE(task->wires)] = {};

	for (size_t i = 0; i < task->wire_count; i++)
		if (gpio_line_find(task->wires[i].pin->chip, &lines[i]) ||
		    gpio_line_check_free(&lines[i], task->wires[i].pin->chip, ""))
			source_error(&task->source, task->wires[i].at, "%s", failure());

	for (size_t i = 0; !task->source.error_count && i < task->wire_count; i++) {
		const struct wire *wire = &task->wires[i];
		struct offlet_pin *pin = wire->is_output ?
						 &io->outputs[wire->pin - task->config.outputs] :
						 &io->inputs[wire->pin - task->config.inputs];

		pin->chip = request_line(&lines[i], wire, task->config.name);
		pin->offset = lines[i].offset;
		pin->get = get_level;
		pin->set = set_level;
		if (!pin->chip)
			source_error(&task->source, wire->at,
				     "can't request line %s: %m; gpioinfo shows its state",
				     wire->pin->chip);
	}
	return source_verdict(&task->source);
}
