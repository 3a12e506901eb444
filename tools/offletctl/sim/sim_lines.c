// SPDX-License-Identifier: MIT
#include "sim_lines.h"

#include "pin_recorder.h"
#include "simulator.h"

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

static void set_output(void *chip, unsigned int index, int level)
{
	struct sim_part *part = chip;

	if (part->levels[index] == (bool)level)
		return;
	part->levels[index] = level;
	if (part->polled >> index & 1)
		simulator_note_edge();
	if (part->recorder)
		pin_recorder_set(part, index);
}

static int get_output(void *chip, unsigned int index)
{
	const struct sim_part *part = chip;

	return part->levels[index];
}

/* The pin's offset is the level itself. */
static int get_resting_level(void *unused, unsigned int level)
{
	return (int)level;
}

static void connect_outputs(struct sim_part *part)
{
	const struct hyplet_config *config = &part->declared->config;

	for (unsigned int i = 0; i < config->output_count; i++) {
		struct offlet_pin *pin = &part->task.job.io.outputs[i];

		pin->chip = part;
		pin->offset = i;
		pin->set = set_output;
		offlet_set(pin, config->outputs[i].safe == HYPLET_SAFE_ACTIVE);
	}
}

static void check_plant_outputs(const struct bench *bench, const struct sim_part *part)
{
	for (unsigned int i = 0; i < part->declared->config.output_count; i++) {
		const struct task_line *line = output_line(part, i);
		struct output rival = find_output(bench->task, line->pin->chip);

		if (rival.part)
			source_error(
				part->declared->source, line->at,
				"line %s is also the output '%s' of %s; to read it, list it among the plant's inputs",
				line->pin->chip, output_line(rival.part, rival.index)->pin->name,
				rival.part->declared->config.name);
	}
}

static void read_from_output(struct sim_part *part, unsigned int index, struct output output)
{
	struct offlet_pin *pin = &part->task.job.io.inputs[index];

	if (part->task.job.ops->poll)
		output.part->polled |= 1U << output.index;
	pin->get = get_output;
	pin->chip = output.part;
	pin->offset = output.index;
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
	bool is_captured = replay_has_line(bench->replay, name);

	if (plant.part && is_captured)
		source_error(
			plant.part->declared->source, output_line(plant.part, plant.index)->at,
			"line %s is driven by both the plant and %s; take it out of one of them",
			name, bench->replay->capture.path);
	else if (plant.part)
		read_from_output(part, index, plant);
	else if (bench->plant->part_count && !is_captured)
		leave_undriven(bench, part, index);
	else if (bench->replay->file)
		replay_connect(bench->replay, part, index);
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
	struct output output = find_output(bench->task, line->pin->chip);

	if (output.part)
		read_from_output(part, index, output);
	else if (replay_has_line(bench->replay, line->pin->chip))
		replay_connect(bench->replay, part, index);
	else
		rest_at_bias(part, index);
}

int sim_lines_connect(struct sim_file *task, struct sim_file *plant, struct replay *replay)
{
	const struct bench bench = { task, plant, replay };
	int err;

	for (size_t i = 0; i < task->part_count; i++) {
		struct sim_part *part = task->parts[i];

		connect_outputs(part);
		for (unsigned int index = 0; index < part->declared->config.input_count; index++)
			connect_task_input(&bench, part, index);
	}
	for (size_t i = 0; i < plant->part_count; i++) {
		struct sim_part *part = plant->parts[i];

		connect_outputs(part);
		check_plant_outputs(&bench, part);
		for (unsigned int index = 0; index < part->declared->config.input_count; index++)
			connect_plant_input(&bench, part, index);
	}

	/* A plant's output on the wrong line may be why one of the task's inputs has none. */
	err = plant->part_count ? source_verdict(plant->checked->task->source) : 0;
	if (err)
		return err;
	return source_verdict(task->checked->task->source);
}
