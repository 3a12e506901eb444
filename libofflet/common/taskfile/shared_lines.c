// SPDX-License-Identifier: MIT
/*
 * Several members may read one line, if they agree on its bias. An output is one member's alone,
 * and so is a line's interrupt.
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

/* Returns whether the two can share their line. */
static bool check_pair(struct line_use earlier, struct line_use later)
{
	const char *first = taskfile_short_name(earlier.member);
	const char *second = taskfile_short_name(later.member);
	struct hyplet_pin *ours = later.line->pin, *theirs = earlier.line->pin;
	struct position at = position_of(earlier, later);
	struct source *source = later.member->source;
	const char *line = later.line->name;

	if (earlier.line->is_output && later.line->is_output) {
		source_error(
			source, at,
			"line %s is an output of both '%s' and '%s'; give each its own, or let one member drive it",
			line, first, second);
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
	if (ours->bias == HYPLET_BIAS_AS_IS)
		ours->bias = theirs->bias;
	if (theirs->bias == HYPLET_BIAS_AS_IS)
		theirs->bias = ours->bias;
	if (ours->bias == theirs->bias)
		return true;
	source_error(
		source, at,
		"line %s has one bias in '%s' and another in '%s'; make them the same, or give it only once",
		line, first, second);
	return false;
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

		for (size_t n = 0; n < member->line_count; n++)
			check_against_earlier(head, (struct line_use){ member, &member->lines[n] });
	}
}
