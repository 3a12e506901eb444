// SPDX-License-Identifier: MIT
#include "gpiod_pins.h"

#include <fcntl.h>
#include <gpiod.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "common/thread/locker.h"
#include "thread_engine.h"

DEFINE_CLEANUP(struct gpiod_chip *, gpiod_chip_close)
DEFINE_CLEANUP(struct gpiod_line_settings *, gpiod_line_settings_free)
DEFINE_CLEANUP(struct gpiod_line_config *, gpiod_line_config_free)
DEFINE_CLEANUP(struct gpiod_request_config *, gpiod_request_config_free)
DEFINE_CLEANUP(struct gpiod_line_request *, gpiod_line_request_release)

/* A request has one line, which is the lowest bit in its masks. */
#define THE_LINE 1

/* A request must not take the place of a standard stream that was closed. */
#define FIRST_FREE_FD (STDERR_FILENO + 1)

struct line {
	int request;
	const struct gpio_v2_line_values *writes; /* an output's, for low and high */
	const struct task_line *declared;
	struct gpio_line place;
	bool inherited; /* from an earlier run, which still has it requested */
};

static const struct {
	enum gpiod_line_bias setting;
	__u64 flag;
} biases[] = {
	[HYPLET_BIAS_AS_IS] = { GPIOD_LINE_BIAS_AS_IS, 0 },
	[HYPLET_BIAS_UP] = { GPIOD_LINE_BIAS_PULL_UP, GPIO_V2_LINE_FLAG_BIAS_PULL_UP },
	[HYPLET_BIAS_DOWN] = { GPIOD_LINE_BIAS_PULL_DOWN, GPIO_V2_LINE_FLAG_BIAS_PULL_DOWN },
	[HYPLET_BIAS_NONE] = { GPIOD_LINE_BIAS_DISABLED, GPIO_V2_LINE_FLAG_BIAS_DISABLED },
};

static struct line lines[2 * HYPLET_MAX_PINS + 1];
static _Atomic size_t line_count; /* 0 until all are requested */
static const struct thread_memory *task_memory;
static _Atomic bool broken, write_failed;
static bool has_left;

/* On its way out the engine sets every output safe, and one that fails must not stop the rest. */
static void leave_once(enum hyplet_reason reason)
{
	if (has_left || thread_task.job.failed)
		return;
	has_left = true;
	thread_engine_leave(reason);
}

void gpiod_pins_check(void)
{
	if (READ_ONCE(task_memory->stopped_by_daemon))
		leave_once(HYPLET_OK);
	else if (broken)
		leave_once(HYPLET_DEVICE_GONE);
}

/* After a failure this doesn't return, so no hyplet or row sees a level that was never read. */
static int get_level(void *chip, unsigned int offset)
{
	struct gpio_v2_line_values values = { .mask = THE_LINE };
	const struct line *line = chip;

	if (ioctl(line->request, GPIO_V2_LINE_GET_VALUES_IOCTL, &values)) {
		has_left = true;
		thread_engine_leave(HYPLET_DEVICE_GONE);
	}
	return (int)(values.bits & THE_LINE);
}

static void set_level(void *chip, unsigned int offset, int level)
{
	const struct line *line = chip;

	if (!ioctl(line->request, GPIO_V2_LINE_SET_VALUES_IOCTL, &line->writes[level != 0]))
		return;
	/* The daemon makes writes fail on purpose, to an output that must hold its level. */
	if (!READ_ONCE(task_memory->stopped_by_daemon)) {
		write_failed = true;
		broken = true;
	}
	gpiod_pins_check();
}

bool gpiod_pins_write_failed(void)
{
	return write_failed;
}

void gpiod_pins_look(void)
{
	/* With no events asked for, poll() reports only the error of a chip that has gone. */
	for (size_t i = 0; i < line_count; i++)
		if (poll(&(struct pollfd){ .fd = lines[i].request }, 1, 0) > 0)
			broken = true;
}

/* The electrical level that an output starts at. One with `safe: hold` starts inactive. */
static bool first_level(const struct hyplet_pin *pin)
{
	return (pin->safe == HYPLET_SAFE_ACTIVE) ^ pin->active_low;
}

/* Returns the request's descriptor, or -1 with errno set. */
static int request_line(const struct line *line, const char *task)
{
	struct gpiod_line_settings *settings cleanup(gpiod_line_settings_free_p) =
		gpiod_line_settings_new();
	struct gpiod_line_config *config cleanup(gpiod_line_config_free_p) =
		gpiod_line_config_new();
	struct gpiod_request_config *consumer cleanup(gpiod_request_config_free_p) =
		gpiod_request_config_new();
	struct gpiod_chip *chip cleanup(gpiod_chip_close_p) = NULL;
	struct gpiod_line_request *request cleanup(gpiod_line_request_release_p) = NULL;
	const struct task_line *declared = line->declared;
	char text[HYPLET_NAME_SIZE + 8];

	snprintf(text, sizeof(text), "/dev/%s", line->place.device);
	chip = gpiod_chip_open(text);
	if (!chip || !settings || !config || !consumer)
		return -1;
	if (declared->is_output)
		gpiod_line_settings_set_direction(settings, GPIOD_LINE_DIRECTION_OUTPUT);
	else
		gpiod_line_settings_set_direction(settings, GPIOD_LINE_DIRECTION_INPUT);
	gpiod_line_settings_set_bias(settings, biases[declared->pin->bias].setting);
	gpiod_line_settings_set_output_value(settings, first_level(declared->pin));
	snprintf(text, sizeof(text), "offlet:%s", task);
	gpiod_request_config_set_consumer(consumer, text);
	if (gpiod_line_config_add_line_settings(config, &line->place.offset, 1, settings))
		return -1;
	request = gpiod_chip_request_lines(chip, consumer, config);
	if (!request)
		return -1;
	return fcntl(gpiod_line_request_get_fd(request), F_DUPFD_CLOEXEC, FIRST_FREE_FD);
}

/* Give an inherited line this run's direction, bias and first level. */
static int reconfigure(const struct line *line)
{
	const struct hyplet_pin *pin = line->declared->pin;
	struct gpio_v2_line_config config = { .flags = biases[pin->bias].flag };
	struct gpio_v2_line_values level = { .bits = first_level(pin), .mask = THE_LINE };

	if (!line->declared->is_output) {
		config.flags |= GPIO_V2_LINE_FLAG_INPUT;
		return ioctl(line->request, GPIO_V2_LINE_SET_CONFIG_IOCTL, &config);
	}
	if (pin->safe == HYPLET_SAFE_HOLD &&
	    ioctl(line->request, GPIO_V2_LINE_GET_VALUES_IOCTL, &level))
		return -1;
	config.flags |= GPIO_V2_LINE_FLAG_OUTPUT;
	config.num_attrs = 1;
	config.attrs[0].attr.id = GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES;
	config.attrs[0].attr.values = level.bits;
	config.attrs[0].mask = THE_LINE;
	return ioctl(line->request, GPIO_V2_LINE_SET_CONFIG_IOCTL, &config);
}

void gpiod_pins_take_over(void)
{
	for (size_t i = 0; i < line_count; i++)
		if (lines[i].inherited && reconfigure(&lines[i]))
			broken = true;
}

static bool is_at(const struct line *line, const char *device, unsigned int offset)
{
	return line->place.offset == offset && !strcmp(line->place.device, device);
}

/* Returns the earlier run's request for @line, or -1. */
static int find_inherited(const struct line *line, const struct locker_contents *earlier)
{
	for (size_t i = 0; i < earlier->count; i++)
		if (is_at(line, earlier->outputs[i].device, earlier->outputs[i].offset))
			return earlier->requests[i];
	return -1;
}

static int find_line(struct line *line, const char *task, const struct locker_contents *earlier)
{
	const char *name = line->declared->pin->chip;
	int err = gpio_line_find(name, &line->place);

	if (err)
		return err;
	for (const struct line *other = lines; other < line; other++)
		if (is_at(line, other->place.device, other->place.offset))
			return fail(-EBUSY, "this line is also used for '%s'; give each its own",
				    other->declared->pin->name);
	line->inherited = find_inherited(line, earlier) >= 0;
	if (line->inherited || !line->place.used)
		return 0;
	err = gpio_line_check_free(&line->place, name, task);
	if (err)
		return err;
	return fail(
		-EBUSY,
		"line %s is held by an earlier run of this task, which can't hand it to a thread without a gap; let it go with `offletctl reset %s`, or end that run's process if it has one",
		name, task);
}

static void connect_input(struct line *line, const struct taskfile *task, struct offlet_io *io)
{
	struct offlet_pin *pin = &io->inputs[line->declared->pin - task->config.inputs];

	pin->chip = line;
	pin->get = get_level;
}

static void connect_output(struct line *line, const struct taskfile *task, struct offlet_io *io,
			   struct thread_memory *memory, struct locker_contents *outputs)
{
	const struct hyplet_pin *wanted = line->declared->pin;
	size_t index = wanted - task->config.outputs;
	struct locker_output *output = &outputs->outputs[index];

	memory->writes[index][0] = (struct gpio_v2_line_values){ .bits = 0, .mask = THE_LINE };
	memory->writes[index][1] =
		(struct gpio_v2_line_values){ .bits = THE_LINE, .mask = THE_LINE };
	line->writes = memory->writes[index];
	io->outputs[index].chip = line;
	io->outputs[index].get = get_level;
	io->outputs[index].set = set_level;

	COPY_TEXT(output->device, line->place.device);
	COPY_TEXT(output->label, line->place.label);
	output->offset = line->place.offset;
	output->safe_level = first_level(wanted);
	if (wanted->safe == HYPLET_SAFE_HOLD)
		output->safe_level = LOCKER_HOLD_LEVEL;
	outputs->requests[index] = line->request;
}

int gpiod_pins_request(struct taskfile *task, struct offlet_io *io, struct thread_memory *memory,
		       int earlier_locker)
{
	struct locker_contents outputs = { .count = task->config.output_count };
	auto_borrowed struct locker_contents earlier = {};
	int err = locker_borrow(earlier_locker, &earlier);

	if (err)
		return err;
	task_memory = memory;
	for (size_t i = 0; i < task->line_count; i++) {
		lines[i].declared = &task->lines[i];
		if (find_line(&lines[i], task->config.name, &earlier))
			source_error(task->source, task->lines[i].at, "%s", failure());
	}

	for (size_t i = 0; !task->source->error_count && i < task->line_count; i++) {
		struct line *line = &lines[i];

		if (line->inherited)
			line->request = fcntl(find_inherited(line, &earlier), F_DUPFD_CLOEXEC,
					      FIRST_FREE_FD);
		else
			line->request = request_line(line, task->config.name);
		if (line->request < 0)
			source_error(task->source, line->declared->at,
				     "can't request line %s: %m; gpioinfo shows its state",
				     line->declared->pin->chip);
		else if (line->declared->is_output)
			connect_output(line, task, io, memory, &outputs);
		else
			connect_input(line, task, io);
	}
	err = source_verdict(task->source);
	if (err)
		return err;
	line_count = task->line_count;
	return locker_make(&outputs);
}

void gpiod_pins_close(void)
{
	while (line_count)
		close(lines[--line_count].request);
}
