// SPDX-License-Identifier: MIT
#include "warnings.h"

#include <ctype.h>
#include <glob.h>

#include "common/machine/machine.h"

#define BIAS_REMEDY "fit a resistor, or set the pull in the device tree, and remove 'bias'"

/* Whether two names first differ in a number, and @first has the larger: d11 and d2. */
static bool has_larger_number(const char *first, const char *second)
{
	size_t at = 0;

	while (first[at] && !strncasecmp(first + at, second + at, 1))
		at++;
	while (at && isdigit((unsigned char)first[at - 1]))
		at--;
	if (!isdigit((unsigned char)first[at]) || !isdigit((unsigned char)second[at]))
		return false;
	return strtoull(first + at, NULL, 10) > strtoull(second + at, NULL, 10);
}

/* @pins is the task's inputs or its outputs. */
static void check_bit_order(struct taskfile *task, const struct hyplet_pin *pins)
{
	bool of_outputs = pins == task->config.outputs;
	const struct task_line *before = NULL;

	for (const struct task_line *declared = task->lines;
	     declared < task->lines + task->line_count; declared++) {
		if (declared->is_output != of_outputs)
			continue;
		if (before && has_larger_number(before->pin->name, declared->pin->name)) {
			source_warning(
				task->source, declared->at,
				"bits follow the names' alphabetical order, so '%s' is bit %td and comes after '%s'; give the numbers equal lengths, as in d02 and d11",
				declared->pin->name, declared->pin - pins, before->pin->name);
			return;
		}
		before = declared;
	}
}

void warn_of_bit_order(struct taskfile *task)
{
	for (size_t i = 0; i < task->part_count; i++) {
		check_bit_order(task->parts[i], task->parts[i]->config.inputs);
		check_bit_order(task->parts[i], task->parts[i]->config.outputs);
	}
}

void warn_of_no_record(struct taskfile *task)
{
	if (task->part_count > 1 && !task->link_count)
		source_warning(
			task->source, task->parts[1]->name_at,
			"the circuit has no 'record', so there will be no rows; add one like record: {rate: 100Hz, values: [MEMBER.VALUE]}");
}

/* A user who may not open /dev/gpiochip* can't tell a line's chip, but can see the drivers. */
static void check_bias_on_any_chip(struct taskfile *task, const struct task_line *declared,
				   const struct machine *machine)
{
	glob_t chips cleanup(globfree) = {};
	struct gpio_driver driver;

	if (glob("/sys/bus/gpio/devices/gpiochip*", 0, NULL, &chips))
		return;
	for (size_t i = 0; i < chips.gl_pathc; i++) {
		gpio_driver_of(&driver, machine, basename(chips.gl_pathv[i]));
		if (driver.bias != GPIO_BIAS_IGNORED)
			continue;
		source_warning(
			task->source, declared->at,
			"line %s may have the driver %s, which ignores 'bias'; `offletctl check --lines` as root tells",
			declared->pin->chip, driver.name);
		return;
	}
}

static void check_bias(struct taskfile *task, const struct task_line *declared)
{
	struct gpio_driver driver;
	struct machine machine;
	struct gpio_line line;
	int err = gpio_line_find(declared->pin->chip, &line);

	machine_read(&machine, "");
	if (err == -EACCES || err == -EPERM)
		check_bias_on_any_chip(task, declared, &machine);
	/* Whoever goes on to request the line reports that it can't be found. */
	if (err)
		return;
	gpio_driver_of(&driver, &machine, line.device);
	if (driver.bias == GPIO_BIAS_IGNORED)
		source_warning(
			task->source, declared->at,
			"line %s has the driver %s, which ignores 'bias', so it may float; " BIAS_REMEDY,
			declared->pin->chip, driver.name);
	else if (driver.bias == GPIO_BIAS_UNKNOWN)
		source_warning(
			task->source, declared->at,
			"line %s has the driver %s, which is not known to apply 'bias'; measure the open line, or fit a resistor",
			declared->pin->chip, driver.name);
}

static void check_biases(struct taskfile *task)
{
	for (const struct task_line *declared = task->lines;
	     declared < task->lines + task->line_count; declared++)
		if (declared->pin->bias != HYPLET_BIAS_AS_IS)
			check_bias(task, declared);
}

void warn_of_ignored_bias(struct taskfile *task)
{
	for (size_t i = 0; i < task->part_count; i++)
		check_biases(task->parts[i]);
}

static bool names_line(const struct taskfile *head, const char *name)
{
	for (size_t i = 0; i < head->part_count; i++)
		for (size_t n = 0; n < head->parts[i]->line_count; n++)
			if (!strcmp(head->parts[i]->lines[n].name, name))
				return true;
	return false;
}

static bool is_lone_and_auto(const struct taskfile *task)
{
	return task->part_count == 1 && task->config.cpu == TASKFILE_AUTO_CPU;
}

void warn_of_lines_in_both(struct taskfile *task, const struct taskfile *earlier)
{
	if (task->runtime == RUNTIME_SIMULATE || earlier->runtime == RUNTIME_SIMULATE ||
	    (is_lone_and_auto(task) && is_lone_and_auto(earlier)))
		return;
	for (size_t i = 0; i < task->part_count; i++) {
		const struct taskfile *part = task->parts[i];

		for (size_t n = 0; n < part->line_count; n++)
			if (names_line(earlier, part->lines[n].name))
				source_warning(
					task->source, part->lines[n].at,
					"%s uses line %s too, so the two can't run at once; use another line, or make them one circuit",
					earlier->source->path, part->lines[n].name);
	}
}
