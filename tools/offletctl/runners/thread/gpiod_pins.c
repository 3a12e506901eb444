// SPDX-License-Identifier: MIT
#include "gpiod_pins.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "common/machine/gpio_library.h"
#include "common/thread/locker.h"
#include "thread_daemon.h"
#include "thread_engine.h"

/* A request must not take the place of a standard stream that was closed. */
#define FIRST_FREE_FD (STDERR_FILENO + 1)

/* One part's use of a line */
struct line {
	int request;
	const struct gpio_v2_line_values *writes; /* an output's, for low and high */
	struct thread_task *task;
	struct taskfile *part;
	const struct task_line *declared;
	struct gpio_line place;
	const struct line *owner; /* the use of this line that makes the request */
	bool inherited; /* from an earlier run, which still has it requested */
};

static struct line *lines;
static _Atomic size_t line_count; /* 0 until all are requested */
static _Atomic bool write_failed;

/* A failure leaves the engine, so no hyplet or row sees a level that was never read. */
static int get_level(void *chip, unsigned int offset)
{
	struct gpio_v2_line_values values = { .mask = GPIO_THE_LINE };
	const struct line *line = chip;

	if (ioctl(line->request, GPIO_V2_LINE_GET_VALUES_IOCTL, &values))
		thread_engine_fail(line->task, HYPLET_DEVICE_GONE);
	return (int)(values.bits & GPIO_THE_LINE);
}

static void set_level(void *chip, unsigned int offset, int level)
{
	const struct line *line = chip;

	if (!ioctl(line->request, GPIO_V2_LINE_SET_VALUES_IOCTL, &line->writes[level != 0]))
		return;
	/* The daemon makes writes fail on purpose, to an output that must hold its level. */
	if (thread_daemon_has_taken_outputs())
		return;
	write_failed = true;
	thread_engine_fail(line->task, HYPLET_DEVICE_GONE);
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
			lines[i].task->has_broken_line = true;
}

/* The electrical level that an output starts at. One with `safe: hold` starts inactive. */
static bool first_level(const struct hyplet_pin *pin)
{
	return (pin->safe == HYPLET_SAFE_ACTIVE) ^ pin->active_low;
}

static struct gpio_setup first_setup(const struct line *line)
{
	return (struct gpio_setup){
		.is_output = line->declared->is_output,
		.is_open_drain = line->declared->pin->drive == HYPLET_OPEN_DRAIN,
		.level = first_level(line->declared->pin),
		.bias = line->declared->pin->bias,
	};
}

/* Returns the request's descriptor, or -1 with errno set. */
static int request_line(const struct line *line, const char *task)
{
	struct gpio_setup setup = first_setup(line);
	char consumer[HYPLET_NAME_SIZE + 8];

	snprintf(consumer, sizeof(consumer), "offlet:%s", task);
	return gpio_line_request(&line->place, consumer, &setup);
}

/* Give an inherited line this run's direction, bias and first level. */
static int reconfigure(const struct line *line)
{
	struct gpio_setup setup = first_setup(line);

	if (setup.is_output && line->declared->pin->safe == HYPLET_SAFE_HOLD) {
		struct gpio_v2_line_values now = { .mask = GPIO_THE_LINE };

		/* Its wire may be low because something else pulls it, which must not be copied. */
		if (gpio_line_is_open_drain(&line->place, &setup))
			return 0;
		if (ioctl(line->request, GPIO_V2_LINE_GET_VALUES_IOCTL, &now))
			return -1;
		setup.level = now.bits & GPIO_THE_LINE;
	}
	return gpio_request_change(line->request, &setup);
}

void gpiod_pins_take_over(void)
{
	for (size_t i = 0; i < line_count; i++)
		if (lines[i].inherited && lines[i].owner == &lines[i] && reconfigure(&lines[i]))
			lines[i].task->has_broken_line = true;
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

/* Returns how many there are, or an error. */
static int list_lines(const struct taskfile *head)
{
	size_t count = 0, output_count = 0;
	struct line *line;

	for (size_t part = 0; part < head->part_count; part++) {
		count += head->parts[part]->line_count;
		output_count += head->parts[part]->config.output_count;
	}
	if (output_count > LOCKER_MAX_OUTPUTS)
		return fail(
			-E2BIG,
			"this circuit has %zu outputs, but the thread runtime can keep only %d; split the circuit, or use a held core",
			output_count, LOCKER_MAX_OUTPUTS);
	line = lines = calloc(count + 1, sizeof(*lines));
	if (!lines)
		return fail_memory();
	for (size_t part = 0; part < head->part_count; part++)
		for (size_t i = 0; i < head->parts[part]->line_count; i++)
			*line++ = (struct line){
				.task = &thread_tasks[part],
				.part = head->parts[part],
				.declared = &head->parts[part]->lines[i],
			};
	return (int)count;
}

/* The line's first output, or else its first input. An output's request can be read too. */
static const struct line *find_owner(const struct line *line, size_t count)
{
	const struct line *first = NULL;

	for (const struct line *other = lines; other < lines + count; other++) {
		if (!is_at(line, other->place.device, other->place.offset))
			continue;
		if (other->declared->is_output)
			return other;
		if (!first)
			first = other;
	}
	return first;
}

static int find_lines(struct taskfile *head, size_t count, const struct locker_contents *earlier)
{
	for (size_t i = 0; i < count; i++)
		if (find_line(&lines[i], head->config.name, earlier))
			source_error(head->source, lines[i].declared->at, "%s", failure());
	if (head->source->error_count)
		return source_verdict(head->source);

	/* One line may have two names, which only its place shows. */
	for (size_t i = 0; i < count; i++) {
		COPY_TEXT(lines[i].declared->pin->chip, lines[i].place.device);
		lines[i].declared->pin->offset = lines[i].place.offset;
		lines[i].owner = find_owner(&lines[i], count);
	}
	for (size_t i = 0; i < count; i++)
		taskfile_check_own_line(lines[i].part, lines[i].declared);
	taskfile_share_lines(head);
	return source_verdict(head->source);
}

/* Returns the line's descriptor, or -1 with errno set. */
static int get_request(const struct line *line, const char *task,
		       const struct locker_contents *earlier)
{
	if (line->inherited)
		return fcntl(find_inherited(line, earlier), F_DUPFD_CLOEXEC, FIRST_FREE_FD);
	return request_line(line, task);
}

static void connect_input(struct line *line)
{
	size_t index = line->declared->pin - line->part->config.inputs;
	struct offlet_pin *pin = &line->task->local.job.io.inputs[index];

	pin->chip = line;
	pin->get = get_level;
}

static void connect_output(struct line *line, struct thread_memory *memory,
			   struct locker_contents *outputs)
{
	const struct hyplet_pin *wanted = line->declared->pin;
	size_t index = wanted - line->part->config.outputs;
	struct offlet_pin *pin = &line->task->local.job.io.outputs[index];
	size_t slot = outputs->count++;
	struct locker_output *output = &outputs->outputs[slot];

	memory->writes[slot][0] = (struct gpio_v2_line_values){ .bits = 0, .mask = GPIO_THE_LINE };
	memory->writes[slot][1] =
		(struct gpio_v2_line_values){ .bits = GPIO_THE_LINE, .mask = GPIO_THE_LINE };
	line->writes = memory->writes[slot];
	pin->chip = line;
	pin->get = get_level;
	pin->set = set_level;

	COPY_TEXT(output->device, line->place.device);
	COPY_TEXT(output->label, line->place.label);
	output->offset = line->place.offset;
	output->safe_level = first_level(wanted);
	if (wanted->safe == HYPLET_SAFE_HOLD)
		output->safe_level = LOCKER_HOLD_LEVEL;
	outputs->requests[slot] = line->request;
}

static bool is_select(const struct line *line)
{
	const struct hyplet_config *config = &line->part->config;

	return config->bus.protocol == HYPLET_SPI &&
	       line->declared->pin == &config->outputs[HYPLET_SPI_SELECT];
}

/* Every select is made safe before any clock, or a device could take that edge for a bit. */
static void connect_lines(size_t count, struct thread_memory *memory,
			  struct locker_contents *outputs)
{
	for (struct line *line = lines; line < lines + count; line++) {
		line->request = line->owner->request;
		if (is_select(line))
			connect_output(line, memory, outputs);
	}
	for (struct line *line = lines; line < lines + count; line++) {
		if (!line->declared->is_output)
			connect_input(line);
		else if (!is_select(line))
			connect_output(line, memory, outputs);
	}
}

int gpiod_pins_request(struct taskfile *head, struct thread_memory *memory, int earlier_locker)
{
	auto_borrowed struct locker_contents earlier = {};
	struct locker_contents outputs = {};
	int count = list_lines(head), err;

	if (count < 0)
		return count;
	err = locker_borrow(earlier_locker, &earlier);
	if (!err)
		err = find_lines(head, count, &earlier);
	if (err)
		return err;

	for (struct line *line = lines; line < lines + count; line++) {
		if (line->owner != line)
			continue;
		line->request = get_request(line, head->config.name, &earlier);
		if (line->request < 0) {
			source_error(head->source, line->declared->at,
				     "can't request line %s: %m; gpioinfo shows its state",
				     line->declared->name);
			return source_verdict(head->source);
		}
	}
	connect_lines(count, memory, &outputs);
	line_count = count;
	return locker_make(&outputs);
}

void gpiod_pins_close(void)
{
	while (line_count) {
		const struct line *line = &lines[--line_count];

		if (line->owner == line)
			close(line->request);
	}
}
