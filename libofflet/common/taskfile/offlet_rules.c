// SPDX-License-Identifier: MIT
/* Holds a task to what its offlet's descriptor asks for, and lets the offlet add its own rules. */
#include "reader.h"
#include "common/util/text.h"

/* The draft comes first, so that refuse_draft() can find the reader from it. */
struct completion {
	struct offlet_draft draft;
	struct reader *reader;
};

static const struct node *offlet_value(const struct reader *reader, const char *path)
{
	return node_at_path(reader_find(reader, "offlet"), path);
}

static bool is_wired(const struct reader *reader, const struct offlet_line *line)
{
	return offlet_value(reader, line->name);
}

/* The arrays of pins have no gaps, so even an optional line is needed if a later one is wired. */
static bool is_needed(const struct reader *reader, const struct offlet_line *line)
{
	for (size_t i = 0; i < offlet_line_keys(reader->offlet); i++) {
		const struct offlet_line *other = &reader->offlet->lines[i];

		if (other->direction == line->direction && other->index > line->index &&
		    is_wired(reader, other))
			return true;
	}
	return line->required;
}

static void check_needed_lines(struct reader *reader)
{
	for (size_t i = 0; i < offlet_line_keys(reader->offlet); i++) {
		const struct offlet_line *line = &reader->offlet->lines[i];

		/* The error for its output is enough. */
		if (line->reads)
			continue;
		if (is_needed(reader, line) && !is_wired(reader, line))
			reader_error(
				reader, reader->task->type_at,
				"the %s offlet needs '%s'; add it, with the line that it is wired to",
				reader->config->offlet, line->name);
	}
}

static bool has_line_key(const struct reader *reader)
{
	for (size_t i = 0; i < offlet_line_keys(reader->offlet); i++)
		if (is_wired(reader, &reader->offlet->lines[i]))
			return true;
	return false;
}

static void refuse_draft(struct offlet_draft *draft, const char *key, const char *message, u64 ns)
{
	struct reader *reader = ((struct completion *)draft)->reader;
	const struct node *value = offlet_value(reader, key);

	if (!value && !strcmp(key, "period"))
		value = reader_period_node(reader);
	reader_error(reader, value ? value->at : reader->task->type_at, message,
		     text_duration((double)ns).s);
}

static void complete(struct reader *reader)
{
	struct hyplet_config *config = reader->config;
	struct completion completion = { .reader = reader };

	completion.draft = (struct offlet_draft){
		.settings = config->settings,
		.inputs = config->inputs,
		.outputs = config->outputs,
		.has_line_key = has_line_key(reader),
		.free_running = config->trigger == HYPLET_ON_FREE_RUN,
		.period_ns = reader_period_ns(reader),
		.refuse = refuse_draft,
	};
	reader->offlet->complete(&completion.draft);
}

void apply_offlet_rules(struct reader *reader)
{
	const struct offlet_descriptor *offlet = reader->offlet;

	if (offlet->protocol)
		apply_bus_rules(reader);
	else
		check_needed_lines(reader);
	if (offlet->complete)
		complete(reader);
	for (size_t i = 0; i < HYPLET_MAX_SETTINGS; i++)
		if (offlet->settings[i].role == OFFLET_SETTING_CHECK_ONLY)
			reader->config->settings[i] = 0;
	if (offlet == &outside_offlet && reader->task->runtime != RUNTIME_OFFLINE)
		reader_error(reader, reader->task->runtime_at,
			     "a module's offlet runs only on a held core; remove 'runtime'");
}
