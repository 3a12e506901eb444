// SPDX-License-Identifier: MIT
/* Lines that a task file may leave out, and what HYP_GOES_WITH() ties to them. */
#include "hypfile.h"

#include "common/util/text.h"

static bool is_optional_line(const struct declared *declared)
{
	return (declared->is.kind == HYP_KIND_INPUT || declared->is.kind == HYP_KIND_OUTPUT) &&
	       declared->is.initial_long == HYP_LINE_IS_OPTIONAL;
}

static const char *side_of(enum hyp_kind kind)
{
	return kind == HYP_KIND_OUTPUT ? "output" : "input";
}

int hypfile_add_half_of_pair(const struct hypfile *file, struct hypfile_pairs *pairs,
			     const struct hyp_declaration *is)
{
	if (is->kind != (pairs->count % 2 ? HYP_KIND_LEADER : HYP_KIND_FOLLOWER))
		return fail(-ENOEXEC, "%s is damaged; build it again", file->path);
	if (pairs->count == ARRAY_SIZE(pairs->halves))
		return fail(-E2BIG, "%s has HYP_GOES_WITH() too often; keep to %zu", file->path,
			    ARRAY_SIZE(pairs->halves) / 2);
	pairs->halves[pairs->count++] = *is;
	return 0;
}

static int apply_pair(struct hypfile *file, const char *follower_name, const char *leader_name)
{
	struct declared *follower = NULL, *leader = NULL;

	for (struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if ((is_optional_line(at) || at->is.kind == HYP_KIND_FEED) &&
		    !strcmp(at->is.name, follower_name))
			follower = at;
		if (is_optional_line(at) && !strcmp(at->is.name, leader_name))
			leader = at;
	}
	if (!follower || !leader)
		return fail(
			-ENOENT,
			"%s has HYP_GOES_WITH(%s, %s), but '%s' is not optional; use HYP_OPTIONAL_INPUT() or HYP_OPTIONAL_OUTPUT(), or HYP_FEED() for the first name",
			file->path, follower_name, leader_name,
			follower ? leader_name : follower_name);
	if (follower->goes_with && follower->goes_with != leader)
		return fail(-ENOTUNIQ,
			    "%s says that '%s' goes with two lines; keep one HYP_GOES_WITH()",
			    file->path, follower_name);
	follower->goes_with = leader;
	return 0;
}

int hypfile_apply_pairs(struct hypfile *file, const struct hypfile_pairs *pairs)
{
	if (pairs->count % 2)
		return fail(-ENOEXEC, "%s is damaged; build it again", file->path);
	for (size_t i = 0; i < pairs->count; i += 2) {
		int err = apply_pair(file, pairs->halves[i].name, pairs->halves[i + 1].name);

		if (err)
			return err;
	}
	return 0;
}

/* Otherwise a slip of the keyboard would leave a machine without its limit switch, in silence. */
static bool complain_if_misspelt(const struct hypfile *file, enum hyp_kind kind, const char *typed,
				 struct hypfile_request *request)
{
	struct suggestion near = { .typed = typed };

	for (const struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (at->is.kind != kind)
			continue;
		if (!strcasecmp(at->is.name, typed))
			return false;
		/* Any one letter is near to any other. */
		if (is_optional_line(at) && !at->bits && strlen(at->is.name) > 1)
			suggest(&near, at->is.name);
	}
	if (!near.best)
		return false;
	hypfile_complain_of_file(request, "the hyplet has no %s '%s'; did you mean '%s'?",
				 side_of(kind), typed, near.best);
	return true;
}

static void complain_if_alone(const struct declared *line, const struct declared *partner,
			      struct hypfile_request *request)
{
	if (line->bits && !partner->bits)
		hypfile_complain_of_file(
			request,
			"'%s' is wired without '%s'; add that to the poller's %ss, or wire neither",
			line->is.name, partner->is.name, side_of(partner->is.kind));
}

void hypfile_check_optional_lines(const struct hypfile *file, struct hypfile_request *request)
{
	const struct hyplet_config *config = request->config;
	bool is_misspelt = false;

	for (__u32 i = 0; i < config->input_count; i++)
		if (complain_if_misspelt(file, HYP_KIND_INPUT, config->inputs[i].name, request))
			is_misspelt = true;
	for (__u32 i = 0; i < config->output_count; i++)
		if (complain_if_misspelt(file, HYP_KIND_OUTPUT, config->outputs[i].name, request))
			is_misspelt = true;
	/* The right spelling may well mend the pair too. */
	if (is_misspelt)
		return;
	for (const struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (!at->goes_with || !is_optional_line(at))
			continue;
		complain_if_alone(at, at->goes_with, request);
		complain_if_alone(at->goes_with, at, request);
	}
}
