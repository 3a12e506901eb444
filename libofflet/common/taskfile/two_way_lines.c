// SPDX-License-Identifier: MIT
/* An offlet's two-way wire is one open-drain line, or else an output and an input. */
#include "reader.h"

/* The input that reads the wire of @output, or NULL if it is no two-way wire */
static const struct offlet_line *reader_of(const struct offlet_descriptor *offlet,
					   const struct offlet_line *output)
{
	for (size_t i = 0; offlet && i < offlet_line_keys(offlet); i++)
		if (offlet->lines[i].reads && !strcmp(offlet->lines[i].reads, output->name))
			return &offlet->lines[i];
	return NULL;
}

const char *two_way_input_key(const struct reader *reader, const struct draft_line *line)
{
	const struct offlet_line *input;

	if (line->direction != OFFLET_OUTPUT)
		return NULL;
	input = reader_of(reader->offlet, line->described);
	return input ? input->name : NULL;
}

static bool has_own_pin(const struct reader *reader, const struct offlet_line *input)
{
	return node_find(reader_find(reader, "offlet"), input->name);
}

void set_two_way_defaults(struct reader *reader, struct draft_line *line)
{
	const struct offlet_line *input = reader_of(reader->offlet, line->described);

	if (!input)
		return;
	line->pin.safe = HYPLET_SAFE_ACTIVE;
	if (!has_own_pin(reader, input))
		line->pin.drive = HYPLET_OPEN_DRAIN;
}

static void add_read_back(struct reader *reader, const struct draft_line *output,
			  const struct offlet_line *input)
{
	struct draft_line *line;

	if (output->pin.drive == HYPLET_PUSH_PULL && input->may_be_blind)
		return;
	if (output->pin.drive == HYPLET_PUSH_PULL)
		reader_error(
			reader, output->at,
			"the device drives '%s' too, so it can't be push-pull; remove 'drive', or pull the wire low through a diode and read it on a second line, '%s'",
			output->pin.name, input->name);
	else if (output->pin.active_low)
		reader_error(
			reader, output->at,
			"'%s' is read on the line that drives it, so it can't be inverted; remove 'active', or read the wire on a second line, '%s'",
			output->pin.name, input->name);

	line = &reader->inputs.lines[reader->inputs.count++];
	*line = (struct draft_line){
		.direction = OFFLET_INPUT,
		.described = input,
		.at = output->at,
		.is_read_back = true,
		.pin.bias = output->pin.bias,
	};
	COPY_TEXT(line->pin.name, input->name);
	/* With no line of its own, a refused one gets no second error for sharing the output's. */
	if (output->pin.drive == HYPLET_OPEN_DRAIN)
		COPY_TEXT(line->pin.chip, output->pin.chip);
}

void add_read_backs(struct reader *reader)
{
	for (size_t i = 0; i < reader->outputs.count; i++) {
		const struct draft_line *output = &reader->outputs.lines[i];
		const struct offlet_line *input = reader_of(reader->offlet, output->described);

		if (input && !has_own_pin(reader, input))
			add_read_back(reader, output, input);
	}
}
