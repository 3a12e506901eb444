// SPDX-License-Identifier: MIT
#include "sim_lines.h"

#include "engine/offlets/builtin.h"

/* All that a line can be connected to */
struct bench {
	struct sim_file *task, *plant;
	struct replay *replay;
};

struct output {
	struct sim_part *part; /* NULL if there is no such output */
	unsigned int index;
};

/* A task's lines are its inputs and then its outputs, each in the order of their pins. */
static const struct task_line *input_line(const struct sim_part *part, unsigned int index)
{
	return &part->declared->lines[index];
}

static const struct task_line *output_line(const struct sim_part *part, unsigned int index)
{
	return &part->declared->lines[part->declared->config.input_count + index];
}

static struct output find_output(const struct sim_file *file, const char *line_name)
{
	for (size_t i = 0; i < file->part_count; i++) {
		const struct hyplet_config *config = &file->parts[i]->declared->config;

		for (unsigned int index = 0; index < config->output_count; index++)
			if (!strcmp(config->outputs[index].chip, line_name))
				return (struct output){ file->parts[i], index };
	}
	return (struct output){};
}

static struct driven_line *find_line_in(const struct sim_file *file, const char *name)
{
	for (size_t i = 0; i < file->part_count; i++)
		for (size_t n = 0; n < file->parts[i]->line_count; n++)
			if (!strcmp(file->parts[i]->lines[n].name, name))
				return &file->parts[i]->lines[n];
	return NULL;
}

static struct driven_line *find_line(const struct bench *bench, const char *name)
{
	struct driven_line *line = find_line_in(bench->task, name);

	return line ? line : find_line_in(bench->plant, name);
}

static struct driven_line *find_or_add_line(const struct bench *bench, struct sim_part *part,
					    const char *name)
{
	struct driven_line *line = find_line(bench, name);

	if (line)
		return line;
	line = &part->lines[part->line_count++];
	line->name = name;
	return line;
}

/* The output whose wire the input @index reads, or -1. They are one line, or the two-pin form. */
static int output_read_by(const struct hyplet_config *config, unsigned int index)
{
	const struct offlet_descriptor *offlet = offlet_descriptor_find(config->offlet);
	const char *key = NULL;

	for (unsigned int i = 0; offlet && i < offlet_line_keys(offlet); i++)
		if (offlet->lines[i].direction == OFFLET_INPUT && offlet->lines[i].index == index)
			key = offlet->lines[i].reads;
	for (unsigned int i = 0; i < config->output_count; i++) {
		const struct hyplet_pin *output = &config->outputs[i];

		if (!strcmp(output->chip, config->inputs[index].chip) ||
		    (key && !strcmp(output->name, key)))
			return (int)i;
	}
	return -1;
}

bool sim_lines_need_a_driver(const struct taskfile *task)
{
	for (unsigned int i = 0; i < task->config.input_count; i++)
		if (output_read_by(&task->config, i) < 0)
			return true;
	return false;
}

/* In the two-pin form, the line of the input stands for the wire. */
static void join_two_pins(const struct bench *bench, struct sim_part *part, unsigned int input)
{
	const struct hyplet_config *config = &part->declared->config;
	int output = output_read_by(config, input);
	struct driven_line *wire;

	if (output < 0)
		return;
	wire = find_or_add_line(bench, part, config->inputs[input].chip);
	if (wire == part->output_lines[output])
		return;
	wire->is_two_way = true;
	wire->is_read_back = true;
	wire->is_inverted = config->inputs[input].active_low;
	part->output_lines[output]->read_back = wire;
	part->output_lines[output]->pulls_when_high = config->outputs[output].active_low;
}

static void add_driven_lines(const struct bench *bench, struct sim_part *part)
{
	const struct hyplet_config *config = &part->declared->config;

	for (unsigned int i = 0; i < config->output_count; i++) {
		part->output_lines[i] = find_or_add_line(bench, part, config->outputs[i].chip);
		if (config->outputs[i].drive == HYPLET_OPEN_DRAIN)
			part->output_lines[i]->is_two_way = true;
	}
	for (unsigned int i = 0; i < config->input_count; i++)
		join_two_pins(bench, part, i);
}

static void connect_outputs(struct sim_part *part, enum line_driver driver)
{
	const struct hyplet_config *config = &part->declared->config;

	for (unsigned int i = 0; i < config->output_count; i++) {
		struct offlet_pin *pin = &part->task.job.io.outputs[i];
		struct driven_line *line = part->output_lines[i];

		pin->chip = line;
		pin->offset = driver;
		pin->set = driven_line_set;
		/* A shared line starts as the first member has it. */
		if (!line->has_driver[driver])
			offlet_set(pin, config->outputs[i].safe == HYPLET_SAFE_ACTIVE);
		line->has_driver[driver] = true;
	}
}

/* The capture pulls a two-way line even if no input reads it. */
static void capture_unread_outputs(const struct bench *bench, struct sim_part *part)
{
	for (unsigned int i = 0; i < part->declared->config.output_count; i++) {
		struct driven_line *line = part->output_lines[i];

		if (line->is_two_way && !line->captured &&
		    replay_has_line(bench->replay, line->name))
			line->captured = replay_connect(bench->replay, part, output_line(part, i),
							!line->is_inverted, NULL);
	}
}

static void check_plant_outputs(const struct bench *bench, const struct sim_part *part)
{
	for (unsigned int i = 0; i < part->declared->config.output_count; i++) {
		const struct task_line *line = output_line(part, i);
		struct output rival = find_output(bench->task, line->pin->chip);

		if (rival.part &&
		    output_line(rival.part, rival.index)->pin->drive != HYPLET_OPEN_DRAIN)
			source_error(
				part->declared->source, line->at,
				"line %s is also the output '%s' of %s; to read it, list it among the plant's inputs",
				line->pin->chip, output_line(rival.part, rival.index)->pin->name,
				rival.part->declared->config.name);
	}
}

static int get_captured_line(void *chip, unsigned int unused)
{
	const struct sim_input *input = chip;

	input->capture.get(input->capture.chip, input->capture.offset);
	return driven_line_level(input->line);
}

static void read_from_line(struct sim_part *part, unsigned int index, struct driven_line *line)
{
	struct offlet_pin *pin = &part->task.job.io.inputs[index];

	if (part->task.job.ops->poll)
		line->is_polled = true;
	part->inputs[index].line = line;
	pin->get = driven_line_get;
	pin->chip = line;
}

static void read_from_captured_line(const struct bench *bench, struct sim_part *part,
				    unsigned int index, struct driven_line *line, bool floating)
{
	struct offlet_pin *pin = &part->task.job.io.inputs[index];
	struct sim_input *input = &part->inputs[index];

	read_from_line(part, index, line);
	line->captured = replay_connect(bench->replay, part, input_line(part, index), floating,
					&input->capture);
	pin->get = get_captured_line;
	pin->chip = input;
}

static void read_from_two_way_line(const struct bench *bench, struct sim_part *part,
				   unsigned int index, struct driven_line *line)
{
	if (replay_has_line(bench->replay, line->name))
		read_from_captured_line(bench, part, index, line, !line->is_inverted);
	else
		read_from_line(part, index, line);
}

/* A bus's input needs a line of its own, to be recorded. Any other is quicker without. */
static void read_from_capture(const struct bench *bench, struct sim_part *part, unsigned int index)
{
	const struct task_line *line = input_line(part, index);
	bool floating = line->pin->bias == HYPLET_BIAS_UP;

	if (part->declared->config.bus.protocol)
		read_from_captured_line(bench, part, index,
					find_or_add_line(bench, part, line->pin->chip), floating);
	else
		replay_connect(bench->replay, part, line, floating,
			       &part->task.job.io.inputs[index]);
}

/* The pin's offset is the level itself. */
static int get_resting_level(void *unused, unsigned int level)
{
	return (int)level;
}

static void rest_at_bias(struct sim_part *part, unsigned int index)
{
	struct offlet_pin *pin = &part->task.job.io.inputs[index];

	pin->get = get_resting_level;
	pin->offset = input_line(part, index)->pin->bias == HYPLET_BIAS_UP;
}

/*
 * A plant may leave out a button that nobody presses, and its bias then gives the level, as it
 * would on a board. The warning is for a line whose name is misspelt.
 */
static void leave_undriven(const struct bench *bench, struct sim_part *part, unsigned int index)
{
	const struct task_line *line = input_line(part, index);
	const struct hyplet_pin *pin = line->pin;
	struct source *source = part->declared->source;

	if (pin->bias != HYPLET_BIAS_UP && pin->bias != HYPLET_BIAS_DOWN) {
		source_error(
			source, line->at,
			"nothing drives line %s; give the plant an output on it, %s, or give the input a bias",
			pin->chip,
			bench->replay->file ? "add it to the capture" : "replay it with --input");
		return;
	}
	source_warning(
		source, line->at,
		"nothing drives line %s, so its bias keeps it %s; to change it, give the plant an output on it",
		pin->chip, pin->bias == HYPLET_BIAS_UP ? "high" : "low");
	rest_at_bias(part, index);
}

static void connect_task_input(const struct bench *bench, struct sim_part *part, unsigned int index)
{
	const struct task_line *line = input_line(part, index);
	const char *name = line->pin->chip;
	struct output plant = find_output(bench->plant, name);
	struct driven_line *driven = find_line(bench, name);
	bool is_captured = replay_has_line(bench->replay, name);

	if (driven && driven->is_two_way)
		read_from_two_way_line(bench, part, index, driven);
	else if (plant.part && is_captured)
		source_error(
			plant.part->declared->source, output_line(plant.part, plant.index)->at,
			"line %s is driven by both the plant and %s; take it out of one of them",
			name, bench->replay->capture.path);
	else if (plant.part)
		read_from_line(part, index, driven);
	else if (bench->plant->part_count && !is_captured)
		leave_undriven(bench, part, index);
	else if (bench->replay->file)
		read_from_capture(bench, part, index);
	else
		source_error(
			part->declared->source, line->at,
			"nothing drives line %s; give `offletctl simulate` a --plant, or a capture as --input",
			name);
}

/* One plant can serve several tasks, so it may have inputs that this one has no use for. */
static void connect_plant_input(const struct bench *bench, struct sim_part *part,
				unsigned int index)
{
	const struct task_line *line = input_line(part, index);
	struct driven_line *driven = find_line(bench, line->pin->chip);

	if (driven && driven->is_two_way)
		read_from_two_way_line(bench, part, index, driven);
	else if (driven && driven->has_driver[LINE_TASK])
		read_from_line(part, index, driven);
	else if (replay_has_line(bench->replay, line->pin->chip))
		read_from_capture(bench, part, index);
	else
		rest_at_bias(part, index);
}

/* A two-way line needs no signal, so a misspelt one would only look like an absent device. */
static void warn_of_unused_capture(const struct bench *bench)
{
	if (!bench->replay->file || bench->replay->capture.probe_count)
		return;
	for (size_t i = 0; i < bench->task->part_count; i++) {
		const struct sim_part *part = bench->task->parts[i];
		const struct driven_line *line = part->inputs[0].line;

		if (!line || !line->is_two_way)
			continue;
		source_warning(
			part->declared->source, input_line(part, 0)->at,
			"%s has no signal '%s', nor any other that is read; name the line as the capture does",
			bench->replay->capture.path, line->name);
		return;
	}
}

int sim_lines_connect(struct sim_file *task, struct sim_file *plant, struct replay *replay)
{
	const struct bench bench = { task, plant, replay };
	int err;

	for (size_t i = 0; i < task->part_count; i++)
		add_driven_lines(&bench, task->parts[i]);
	for (size_t i = 0; i < plant->part_count; i++)
		add_driven_lines(&bench, plant->parts[i]);
	for (size_t i = 0; i < task->part_count; i++) {
		struct sim_part *part = task->parts[i];

		connect_outputs(part, LINE_TASK);
		for (unsigned int index = 0; index < part->declared->config.input_count; index++)
			connect_task_input(&bench, part, index);
		capture_unread_outputs(&bench, part);
	}
	for (size_t i = 0; i < plant->part_count; i++) {
		struct sim_part *part = plant->parts[i];

		connect_outputs(part, LINE_PLANT);
		check_plant_outputs(&bench, part);
		for (unsigned int index = 0; index < part->declared->config.input_count; index++)
			connect_plant_input(&bench, part, index);
	}
	warn_of_unused_capture(&bench);

	/* A plant's output on the wrong line may be why one of the task's inputs has none. */
	err = plant->part_count ? source_verdict(plant->checked->task->source) : 0;
	if (err)
		return err;
	return source_verdict(task->checked->task->source);
}
