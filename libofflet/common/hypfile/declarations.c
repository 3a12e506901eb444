// SPDX-License-Identifier: MIT
/*
 * HYP_INPUT(), HYP_PARAM() and their like each leave a record in the section hyp_declarations. This
 * file reads those records, and matches them to a task's lines and parameters.
 */
#include "hypfile.h"

#include <ctype.h>

#include "common/util/params.h"
#include "common/util/quantities.h"
#include "common/util/remedy.h"
#include "common/util/text.h"
#include "hyplet/services.h"

/* The linker may store the records in any order, and rows want their columns in the source's. */
static int by_source_order(const void *a, const void *b)
{
	const struct declared *left = a, *right = b;

	if (left->is.order != right->is.order)
		return left->is.order < right->is.order ? -1 : 1;
	return left->offset < right->offset ? -1 : 1;
}

/*
 * Two source files can each declare one name. For lines that is harmless, since both variables get
 * the same mask. Parameters and values are known outside by their names alone.
 */
static int check_name_is_new(const struct hypfile *file, const struct hyp_declaration *is)
{
	if (is->kind != HYP_KIND_PARAM && is->kind != HYP_KIND_VALUE)
		return 0;
	for (size_t i = 0; i < file->count; i++) {
		const struct hyp_declaration *earlier = &file->declared[i].is;

		if (earlier->kind == is->kind && !strcmp(earlier->name, is->name))
			return fail(
				-ENOTUNIQ,
				"%s declares the %s '%s' twice; rename one, or declare it in only one source file",
				file->path, is->kind == HYP_KIND_PARAM ? "parameter" : "value",
				is->name);
	}
	return 0;
}

/* A feed file's header may be in any letter case, so case can't tell two columns apart. */
static int check_column(const struct hypfile *file, const struct hyp_declaration *is)
{
	for (size_t i = 0; i < file->count; i++) {
		const struct hyp_declaration *earlier = &file->declared[i].is;

		if (earlier->kind == HYP_KIND_FEED && !strcasecmp(earlier->name, is->name))
			return fail(-ENOTUNIQ,
				    "%s declares the feed columns '%s' and '%s'; rename one",
				    file->path, earlier->name, is->name);
	}
	return 0;
}

static int check_record(const struct hypfile *file, const struct hyp_declaration *is)
{
	enum hyp_kind last_kind = is->abi < HYP_ABI_OF_LIMITS ? HYP_KIND_SERVICES : HYP_KIND_FEED;

	if (is->abi > HYP_ABI_NEWEST)
		return fail(
			-ENOEXEC,
			"%s has ABI %u, and this offlet knows only up to ABI %u; upgrade offlet, or rebuild the hyplet",
			file->path, is->abi, HYP_ABI_NEWEST);
	if (!is->abi || is->kind > last_kind || !memchr(is->name, 0, sizeof(is->name)))
		return fail(-ENOEXEC, "%s is damaged; build it again", file->path);
	return 0;
}

static uint64_t initial_bits(const struct hyp_declaration *is)
{
	if (is->kind != HYP_KIND_PARAM)
		return 0;
	return is->is_double ? double_to_bits(is->initial_double) : (uint64_t)is->initial_long;
}

static int add_variable(struct hypfile *file, const struct hyp_declaration *is, uint64_t offset)
{
	size_t room = is->kind == HYP_KIND_SERVICES ? 1 : HYPLET_MAX_VARIABLES;

	for (size_t i = 0; i < file->count; i++)
		if (file->declared[i].is.kind == is->kind)
			room--;
	if (!room)
		return fail(
			-E2BIG,
			"%s declares too much; keep to 32 each of inputs, outputs, parameters, values and feed columns",
			file->path);
	if (check_name_is_new(file, is))
		return -ENOTUNIQ;
	if (is->kind == HYP_KIND_FEED && check_column(file, is))
		return -ENOEXEC;
	file->declared[file->count++] =
		(struct declared){ .is = *is, .offset = offset, .bits = initial_bits(is) };
	return 0;
}

/* hyplet/services.h says which records tell. A hyplet with no services has no way to ask. */
static bool may_ask(const struct hyp_declaration *is)
{
	if (is->kind == HYP_KIND_SERVICES)
		return is->initial_long != SERVICES_MARK_NEXT;
	return is->kind == HYP_KIND_STAMP && !strcmp(is->name, SERVICES_NEXT_STAMP);
}

int hypfile_read_declarations(struct hypfile *file)
{
	struct hypfile_limits limits = {};
	struct hypfile_pairs pairs = {};
	bool asks = false;
	GElf_Shdr header;

	if (!elf_file_section(file->elf, "hyp_declarations", &header) ||
	    header.sh_type != SHT_PROGBITS)
		return fail(
			-ENOEXEC,
			"%s has no ABI stamp; #include <offlet/hyplet.h> in it, and don't strip its sections",
			file->path);
	for (uint64_t at = 0; at + sizeof(struct hyp_declaration) <= header.sh_size;
	     at += sizeof(struct hyp_declaration)) {
		struct hyp_declaration is;
		int err;

		memcpy(&is, file->bytes + header.sh_offset + at, sizeof(is));
		err = check_record(file, &is);
		if (err)
			return err;
		asks |= may_ask(&is);
		if (is.kind == HYP_KIND_STAMP && !strcmp(is.name, SERVICES_EDGES_STAMP))
			file->task_flags |= HYPLET_TASK_QUEUES_EDGES;
		if (is.kind == HYP_KIND_FOLLOWER || is.kind == HYP_KIND_LEADER)
			err = hypfile_add_half_of_pair(file, &pairs, &is);
		else if (is.kind >= HYP_KIND_BUDGET && is.kind <= HYP_KIND_MOST)
			err = hypfile_add_limit(file, &limits, &is);
		else if (is.kind != HYP_KIND_STAMP)
			err = add_variable(file, &is, header.sh_addr + at);
		if (err)
			return err;
	}
	qsort(file->declared, file->count, sizeof(file->declared[0]), by_source_order);
	if (!asks)
		file->task_flags |= HYPLET_TASK_NEVER_ASKS;
	if (hypfile_apply_pairs(file, &pairs))
		return -ENOEXEC;
	return hypfile_apply_ranges(file, &limits);
}

struct hyplet_variable hypfile_variable(const struct declared *declared)
{
	struct hyplet_variable variable = {
		.type = declared->is.is_double ? HYPLET_DOUBLE : HYPLET_LONG,
		.bits = declared->bits,
		.has_range = declared->has_range,
		.least = declared->least,
		.most = declared->most,
	};

	COPY_TEXT(variable.name, declared->is.name);
	return variable;
}

void hypfile_list_at(struct hyplet_variables *list, const struct declared *declared,
		     uint64_t address)
{
	struct hyplet_variable *variable = &list->at[list->count++];

	*variable = hypfile_variable(declared);
	variable->bits = address;
}

void hypfile_list(const struct hypfile *file, enum hyp_kind kind, struct hyplet_variables *list)
{
	list->count = 0;
	for (size_t i = 0; i < file->count; i++)
		if (file->declared[i].is.kind == kind)
			list->at[list->count++] = hypfile_variable(&file->declared[i]);
}

void hypfile_list_columns(const struct hypfile *file, struct hyplet_columns *columns)
{
	memset(columns, 0, sizeof(*columns));
	for (const struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (!hypfile_is_column(at))
			continue;
		COPY_TEXT(columns->at[columns->count].name, at->is.name);
		columns->at[columns->count++].type = at->is.is_double ? HYPLET_DOUBLE : HYPLET_LONG;
	}
	for (const struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (at->is.kind != HYP_KIND_FEED || hypfile_is_column(at))
			continue;
		COPY_TEXT(columns->at[columns->count + columns->unwired_count].name, at->is.name);
		columns->unwired_count++;
	}
}

/* A line's variable is a mask, with the bit that the line has in the word of inputs or outputs. */
static void bind_line(struct declared *declared, struct hypfile_request *request)
{
	const struct hyplet_config *config = request->config;
	bool is_output = declared->is.kind == HYP_KIND_OUTPUT;
	const struct hyplet_pin *pins = is_output ? config->outputs : config->inputs;
	__u32 count = is_output ? config->output_count : config->input_count;
	const char *side = is_output ? "output" : "input";

	for (__u32 i = 0; i < count; i++)
		if (!strcasecmp(pins[i].name, declared->is.name))
			declared->bits = 1ULL << i;
	if (!declared->bits && declared->is.initial_long != HYP_LINE_IS_OPTIONAL)
		hypfile_complain_of_file(
			request,
			"the hyplet's %s '%s' is not wired; add it to a poller's %ss, as in '%s: GPIO5'",
			side, declared->is.name, side, declared->is.name);
}

static void check_value_name(const struct declared *declared, struct hypfile_request *request)
{
	const char *name = declared->is.name;

	if (!strcmp(name, "time_ns") || !strcmp(name, "seq"))
		hypfile_complain_of_file(
			request, "every row already has a '%s'; rename the hyplet's value", name);
}

int hypfile_find_param(struct hypfile *file, const char *name, struct declared **ret)
{
	struct suggestion nearest = { .typed = name };
	struct declared *other_case = NULL;
	size_t other_cases = 0;
	struct text known = {};

	for (struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (at->is.kind != HYP_KIND_PARAM)
			continue;
		if (!strcmp(at->is.name, name)) {
			*ret = at;
			return 0;
		}
		if (!strcasecmp(at->is.name, name)) {
			other_case = at;
			other_cases++;
		}
		suggest(&nearest, at->is.name);
		text_list_add(&known, at->is.name);
	}
	if (other_cases > 1)
		return fail(
			-ENOTUNIQ,
			"'%s' could be more than one parameter; match the letter case of one of %s",
			name, known.s);
	if (other_case) {
		*ret = other_case;
		return 0;
	}
	if (nearest.best)
		return fail(-ENOENT, "unknown parameter '%s'; did you mean '%s'?", name,
			    nearest.best);
	return fail(-ENOENT, "unknown parameter '%s'; the hyplet has %s", name,
		    *known.s ? known.s : "none");
}

static void bind_param(struct hypfile *file, struct hypfile_request *request, size_t index)
{
	const struct hypfile_param *param = &request->params[index];
	struct hyplet_variable variable;
	struct declared *declared;

	if (hypfile_find_param(file, param->name, &declared)) {
		hypfile_complain_of_param(request, HYPFILE_ABOUT_PARAM_NAME, index);
		return;
	}
	if (!param->value) {
		declared->is_wired = true;
		return;
	}
	variable = hypfile_variable(declared);
	if (!parse_word(param->value, declared->is.is_double, &declared->bits) &&
	    !params_check_range(&variable, declared->bits))
		return;
	if (HYPLET_IN_CIRCUIT(request->config) && isalpha((unsigned char)*param->value))
		remedy_suggest("give a number, or a wire in the form MEMBER.VALUE");
	else if (declared->is.is_double)
		remedy_suggest("this parameter is a double");
	else
		remedy_suggest("this parameter is a long");
	hypfile_complain_of_param(request, HYPFILE_ABOUT_PARAM_VALUE, index);
}

void hypfile_bind_declarations(struct hypfile *file, struct hypfile_request *request)
{
	for (struct declared *at = file->declared; at < file->declared + file->count; at++) {
		if (at->is.kind == HYP_KIND_INPUT || at->is.kind == HYP_KIND_OUTPUT)
			bind_line(at, request);
		else if (at->is.kind == HYP_KIND_VALUE)
			check_value_name(at, request);
	}
	hypfile_check_optional_lines(file, request);
	for (size_t i = 0; i < request->param_count; i++)
		bind_param(file, request, i);
}
