// SPDX-License-Identifier: MIT
/* Find a line by name, whatever its chip's number happens to be. */
#include <glob.h>

#include "bus_controllers.h"
#include "gpio_library.h"
#include "common/util/text.h"
#include "common/util/quantities.h"
#include "uapi/gpio_banks.h"

#define OWN_CONSUMER "offlet:" /* and then the task's name */

struct search {
	const char *name;
	char label[HYPLET_NAME_SIZE]; /* if the name reads as CHIP_LABEL:OFFSET */
	int64_t offset;
	size_t count; /* of the lines that match */
	struct gpio_line found[2]; /* the first and the last of those */
	char other_case[HYPLET_NAME_SIZE]; /* a name that differs only in letter case */
	int chip_error; /* from the last chip that couldn't be read */
	char chip_failure[160]; /* its cause and remedy */
};

static void match_line(const struct gpio_line *line, const char *name, void *context)
{
	struct search *search = context;
	bool by_label = line->offset == search->offset && (!strcmp(search->label, line->label) ||
							   !strcmp(search->label, line->device));

	if (!by_label && strcmp(name, search->name) != 0) {
		if (!strcasecmp(name, search->name))
			COPY_TEXT(search->other_case, name);
		return;
	}
	search->found[search->count ? 1 : 0] = *line;
	search->count++;
}

static void search_chip(struct search *search, const char *path)
{
	int err = gpio_chip_visit_lines(path, match_line, search);

	if (!err)
		return;
	search->chip_error = err;
	COPY_TEXT(search->chip_failure, failure());
}

static void search_all_chips(struct search *search)
{
	glob_t chips cleanup(globfree) = {};

	if (glob("/dev/gpiochip[0-9]*", GLOB_MARK, NULL, &chips))
		return;
	for (size_t i = 0; i < chips.gl_pathc; i++) {
		char target[8];

		/* A link is another name for a chip that is in the list anyway. */
		if (readlink(chips.gl_pathv[i], target, sizeof(target)) < 0)
			search_chip(search, chips.gl_pathv[i]);
	}
}

int gpio_line_find(const char *name, struct gpio_line *line)
{
	struct search search = { .name = name, .offset = -1 };
	const char *colon = strrchr(name, ':');
	const struct gpio_line *found = search.found;

	if (colon && !parse_integer(colon + 1, &search.offset))
		snprintf(search.label, sizeof(search.label), "%.*s", (int)(colon - name), name);
	search_all_chips(&search);

	if (search.count > 1)
		return fail(-ENOTUNIQ, "more than one line is named %s; write %s:%u or %s:%u", name,
			    found[0].label, found[0].offset, found[1].label, found[1].offset);
	if (!search.count && *search.other_case)
		return fail(-ENOENT, "unknown line %s; did you mean %s?", name, search.other_case);
	if (!search.count && search.chip_error)
		return fail(search.chip_error, "can't look for line %s: %s", name,
			    search.chip_failure);
	if (!search.count)
		return fail(
			-ENOENT,
			"unknown line %s; gpioinfo lists the names, and CHIP_LABEL:OFFSET also works",
			name);
	*line = found[0];
	return 0;
}

/* All parts of a circuit count as one task, since a rerun takes over the lines of any of them. */
static bool is_tasks_own(const struct gpio_line *line, const char *task)
{
	char own[HYPLET_WORD_SIZE]; /* Linux shows no more of a consumer's name */
	size_t length;

	snprintf(own, sizeof(own), OWN_CONSUMER "%.24s", task);
	length = strlen(OWN_CONSUMER) + strcspn(own + strlen(OWN_CONSUMER), ":");
	return !strncmp(line->consumer, own, length) &&
	       (!line->consumer[length] || line->consumer[length] == ':');
}

int gpio_line_check_free(const struct gpio_line *line, const char *name, const char *task)
{
	if (!line->used || is_tasks_own(line, task))
		return 0;
	if (!strncmp(line->consumer, OWN_CONSUMER, strlen(OWN_CONSUMER))) {
		const char *owner = line->consumer + strlen(OWN_CONSUMER);

		/* A member's name may be cut short here, and it is the circuit that one stops. */
		return fail(
			-EBUSY,
			"line %s is busy: task %.*s has it; stop that task, or reset it if it has failed",
			name, (int)strcspn(owner, ":"), owner);
	}
	return fail(-EBUSY, "line %s is busy: %s has it; free it, or use another line", name,
		    line->consumer);
}

/* This also fills in @machine and the line's @driver. */
static int resolve_pin(struct hyplet_pin *pin, const struct hyplet_config *task, bool trust,
		       struct machine *machine, struct gpio_driver *driver)
{
	struct gpio_line line, by_label;
	char labelled[HYPLET_NAME_SIZE + 16];
	int err = gpio_line_find(pin->chip, &line);

	if (err)
		return err;
	machine_read(machine, "");
	if (!bus_controller_frees_line(&task->bus, machine, &line))
		err = gpio_line_check_free(&line, pin->chip, task->name);
	if (err)
		return err;
	/* The module can only ask gpiolib for a chip by its label. */
	snprintf(labelled, sizeof(labelled), "%s:%u", line.label, line.offset);
	if (gpio_line_find(labelled, &by_label))
		return fail(
			-ENOTUNIQ,
			"two GPIO chips have the label %s; use a line of another chip, or `runtime: thread`",
			line.label);

	gpio_driver_of(driver, machine, line.device);
	if (!driver->safe && !trust)
		return fail(
			-EOPNOTSUPP,
			"line %s has the driver %s, which %s; use `runtime: thread`, or read docs/boards.md on `trust_gpio_driver`",
			pin->chip, driver->name, driver->note);
	COPY_TEXT(pin->chip, line.label);
	pin->offset = line.offset;
	pin->cost_ns = driver->cost_ns;
	return 0;
}

int gpio_pin_resolve(struct hyplet_pin *pin, const struct hyplet_config *task, bool trust)
{
	struct gpio_driver driver;
	struct machine machine;

	return resolve_pin(pin, task, trust, &machine, &driver);
}

static int refuse_open_drain(const char *line, const char *driver, const char *input_key)
{
	char cause[256], second_line[64] = "an input of the task";

	COPY_TEXT(cause, failure());
	if (input_key)
		snprintf(second_line, sizeof(second_line), "'%s'", input_key);
	return fail(
		-EOPNOTSUPP,
		"line %s can't be open-drain here: its driver, %s, %s; use two pins, with this one push-pull and pulling the wire low through a diode, and another that reads the wire as %s, or use `runtime: thread`",
		line, driver, cause, second_line);
}

int gpio_pin_resolve_for_module(struct hyplet_pin *pin, const struct hyplet_config *task,
				const char *input_key, bool trust)
{
	char name[sizeof(pin->chip)];
	struct gpio_driver driver = {};
	struct machine machine;
	int cost_ns, err;

	COPY_TEXT(name, pin->chip);
	err = resolve_pin(pin, task, trust, &machine, &driver);
	if (err)
		return err;
	if (pin->drive != HYPLET_OPEN_DRAIN) {
		pin->bank = gpio_bank_place_of(gpio_bank_layout_of(driver.name), pin->offset).bank;
		return 0;
	}
	cost_ns = gpio_open_drain_cost_ns(&machine, driver.name, trust);
	if (cost_ns < 0)
		return refuse_open_drain(name, driver.name, input_key);
	pin->cost_ns = cost_ns;
	return 0;
}
