// SPDX-License-Identifier: MIT
/*
 * Several members may read one line, if they agree on its bias. An output is one member's alone,
 * and so is a line's interrupt. But the members of one bus share all its lines.
 */
#include "reader.h"

struct line_use {
	const struct taskfile *member;
	const struct task_line *line;
};

static bool is_same_line(const struct hyplet_pin *a, const struct hyplet_pin *b)
{
	return *a->chip && !strcmp(a->chip, b->chip) && a->offset == b->offset;
}

static bool is_interrupt(struct line_use use)
{
	return use.line->pin == &use.member->config.interrupt.line;
}

/* Members that share text through an alias have their lines at one place, which tells nothing. */
static struct position position_of(struct line_use earlier, struct line_use later)
{
	if (earlier.line->at.line == later.line->at.line &&
	    earlier.line->at.column == later.line->at.column)
		return later.member->name_at;
	return later.line->at;
}

/* Returns whether the two agree, once a pin with no bias has taken the other's. */
static bool share_bias(struct hyplet_pin *one, struct hyplet_pin *other)
{
	if (one->bias == HYPLET_BIAS_AS_IS)
		one->bias = other->bias;
	if (other->bias == HYPLET_BIAS_AS_IS)
		other->bias = one->bias;
	return one->bias == other->bias;
}

void taskfile_check_own_line(struct taskfile *task, const struct task_line *line)
{
	for (const struct task_line *earlier = task->lines; earlier < line; earlier++) {
		bool reads_back = line->is_output && !earlier->is_output;

		if (!is_same_line(earlier->pin, line->pin))
			continue;
		/* Their outputs get the error. */
		if (earlier->is_read_back && line->is_read_back)
			continue;
		if (!reads_back || line->pin->drive != HYPLET_OPEN_DRAIN)
			source_error(task->source, line->at,
				     "line %s is also used for '%s'; give each its own%s",
				     line->name, earlier->pin->name,
				     reads_back ? ", or give the output 'drive: open-drain'" : "");
		else if (!share_bias(earlier->pin, line->pin))
			source_error(
				task->source, line->at,
				"line %s has another bias as the input '%s'; give it only once",
				line->name, earlier->pin->name);
	}
}

/* On GPIO lines, the clock's line is what makes a bus. */
static bool is_same_bus(const struct hyplet_config *a, const struct hyplet_config *b)
{
	unsigned int clock = a->bus.protocol == HYPLET_SPI ? HYPLET_SPI_SCK : HYPLET_I2C_SCL;

	if (!a->bus.protocol || a->bus.protocol != b->bus.protocol)
		return false;
	if (*a->bus.controller || *b->bus.controller)
		return !strcmp(a->bus.controller, b->bus.controller);
	return is_same_line(&a->outputs[clock], &b->outputs[clock]);
}

/* Members take turns on their bus by a flag that only their own core may change. */
static void find_sharers(const struct taskfile *head, size_t part)
{
	struct taskfile *member = head->parts[part];

	for (size_t i = 1; i < part; i++) {
		struct taskfile *first = head->parts[i];

		if (!is_same_bus(&first->config, &member->config))
			continue;
		first->config.bus.first_sharer = i;
		member->config.bus.first_sharer = i;
		if (first->config.cpu != member->config.cpu)
			source_error(
				member->source, member->name_at,
				"'%s' and '%s' are on one bus, but not on one core; give them the same 'cpu'",
				taskfile_short_name(first), taskfile_short_name(member));
		return;
	}
}

static bool reads_own_output(struct line_use use)
{
	const struct hyplet_config *config = &use.member->config;

	for (__u32 i = 0; !use.line->is_output && i < config->output_count; i++)
		if (is_same_line(&config->outputs[i], use.line->pin))
			return true;
	return false;
}

/* Returns whether the two members of one bus can share their line. */
static bool check_pair_on_bus(struct line_use earlier, struct line_use later)
{
	const struct hyplet_pin *ours = later.line->pin, *theirs = earlier.line->pin;
	const char *first = taskfile_short_name(earlier.member);
	const char *second = taskfile_short_name(later.member);
	struct position at = position_of(earlier, later);

	/* One of them reads back its own open-drain output, and the two outputs are a pair too. */
	if (earlier.line->is_output != later.line->is_output &&
	    (reads_own_output(earlier) || reads_own_output(later)))
		return true;
	if (strcmp(ours->name, theirs->name) != 0) {
		source_error(later.member->source, at,
			     "line %s is '%s' of '%s', but '%s' of '%s'; give each its own",
			     later.line->name, theirs->name, first, ours->name, second);
		return false;
	}
	if (ours->active_low == theirs->active_low && ours->drive == theirs->drive)
		return true;
	source_error(
		later.member->source, at,
		"line %s has one 'active' or 'drive' in '%s' and another in '%s'; make them the same",
		later.line->name, first, second);
	return false;
}

static bool check_bias(struct line_use earlier, struct line_use later)
{
	if (share_bias(earlier.line->pin, later.line->pin))
		return true;
	source_error(
		later.member->source, position_of(earlier, later),
		"line %s has one bias in '%s' and another in '%s'; make them the same, or give it only once",
		later.line->name, taskfile_short_name(earlier.member),
		taskfile_short_name(later.member));
	return false;
}

/* Returns whether the two can share their line. */
static bool check_pair(struct line_use earlier, struct line_use later)
{
	const char *first = taskfile_short_name(earlier.member);
	const char *second = taskfile_short_name(later.member);
	struct position at = position_of(earlier, later);
	struct source *source = later.member->source;
	const char *line = later.line->name;

	if (is_same_bus(&earlier.member->config, &later.member->config))
		return check_pair_on_bus(earlier, later) && check_bias(earlier, later);
	/* The output on the same line gets the error. */
	if (earlier.line->is_read_back || later.line->is_read_back)
		return true;
	if (earlier.line->is_output && later.line->is_output) {
		enum hyplet_protocol protocol = later.member->config.bus.protocol;
		bool might_share = protocol && protocol == earlier.member->config.bus.protocol;

		source_error(source, at,
			     "line %s is an output of both '%s' and '%s'; give each its own, or %s",
			     line, first, second,
			     might_share ? "the same clock line, to share the bus" :
					   "let one member drive it");
		return false;
	}
	if (earlier.line->is_output || later.line->is_output) {
		source_error(
			source, at,
			"line %s is an output of '%s', so '%s' can't read it; use another line, or a wire from one of the member's values",
			line, earlier.line->is_output ? first : second,
			earlier.line->is_output ? second : first);
		return false;
	}
	if (is_interrupt(earlier) && is_interrupt(later)) {
		source_error(
			source, at,
			"line %s is the interrupt of both '%s' and '%s'; let one take it, and wire the other to that one's values",
			line, first, second);
		return false;
	}
	return check_bias(earlier, later);
}

static void check_against_earlier(const struct taskfile *head, struct line_use later)
{
	for (size_t i = 1; head->parts[i] != later.member; i++) {
		const struct taskfile *member = head->parts[i];

		for (size_t n = 0; n < member->line_count; n++) {
			struct line_use earlier = { member, &member->lines[n] };

			if (is_same_line(earlier.line->pin, later.line->pin) &&
			    !check_pair(earlier, later))
				return;
		}
	}
}

void taskfile_share_lines(struct taskfile *head)
{
	for (size_t i = 1; i < head->part_count; i++) {
		const struct taskfile *member = head->parts[i];

		find_sharers(head, i);
		for (size_t n = 0; n < member->line_count; n++)
			check_against_earlier(head, (struct line_use){ member, &member->lines[n] });
	}
}
