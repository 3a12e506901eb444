// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "header_reader.h"

#include <linux/elf-em.h>

#include "services/table.h"

#define DAMAGED "is damaged; copy it again, or ask its maker for another"
#define TOO_NEW "was made by a later offlet; upgrade offlet, and reboot"
#define FOREIGN(name) \
	"is for a foreign architecture (" name "); ask its maker for one for this machine"

static bool is_known_machine(u32 machine)
{
	return machine == EM_AARCH64 || machine == EM_RISCV;
}

static const char *complaint_of_foreign(u32 machine)
{
	if (machine == EM_AARCH64)
		return FOREIGN("arm64");
	if (machine == EM_RISCV)
		return FOREIGN("riscv64");
	return FOREIGN("neither arm64 nor riscv64");
}

/* RISC-V's compressed instructions have two bytes, and a function may start with one. */
static u64 shortest_instruction(u32 machine)
{
	return machine == EM_RISCV ? 2 : 4;
}

static bool is_terminated(const char *text, size_t size)
{
	return memchr(text, 0, size) != NULL;
}

struct hyplet_region encrypted_region(const struct encrypted_segment *segment, u64 page_size)
{
	static const enum hyplet_region_kind kinds[] = { [ENCRYPTED_TEXT] = HYPLET_TEXT,
							 [ENCRYPTED_CONSTANTS] = HYPLET_CONSTANTS,
							 [ENCRYPTED_DATA] = HYPLET_DATA };
	u64 start = segment->start & -page_size;
	u64 end = (segment->start + segment->size + page_size - 1) & -page_size;

	return (struct hyplet_region){ start, end - start, kinds[segment->kind] };
}

static bool is_valid_segment(const struct encrypted_segment *segment, u64 floor)
{
	if (segment->kind > ENCRYPTED_DATA || !segment->size || segment->stored > segment->size)
		return false;
	return segment->start >= floor && segment->start < ENCRYPTED_IMAGE_END &&
	       segment->size <= ENCRYPTED_IMAGE_END - segment->start;
}

/* The segments must also account for every byte of the file. */
static const char *check_segments(const struct encrypted_header *header, u64 page_size)
{
	u64 size = encrypted_clear_size(header) + ENCRYPTED_BUILD_ID_SIZE + ENCRYPTED_TAG_SIZE;
	u64 floor = ENCRYPTED_IMAGE_START, first_free_page = 0;

	for (u32 i = 0; i < header->segment_count; i++) {
		const struct encrypted_segment *segment = &header->segments[i];
		struct hyplet_region region;

		if (!is_valid_segment(segment, floor))
			return DAMAGED;
		region = encrypted_region(segment, page_size);
		if (region.start < first_free_page)
			return "was linked for smaller pages than this kernel's; link it with -z max-page-size=65536, and encrypt it again";
		floor = segment->start + segment->size;
		first_free_page = region.start + region.size;
		size += segment->stored;
	}
	if (size != header->size)
		return DAMAGED;
	return NULL;
}

/* Whether @size bytes at @address are aligned, and all in one segment of that @kind */
static bool lies_in(const struct encrypted_header *header, enum encrypted_segment_kind kind,
		    u64 address, u64 size)
{
	for (u32 i = 0; i < header->segment_count; i++) {
		const struct encrypted_segment *segment = &header->segments[i];
		u64 offset = address - segment->start;

		if (segment->kind == kind && offset < segment->size)
			return address % size == 0 && size <= segment->size - offset;
	}
	return false;
}

static bool is_valid_variable(const struct encrypted_header *header,
			      const struct encrypted_variable *variable)
{
	if (variable->kind >= ENCRYPTED_VARIABLE_KINDS ||
	    variable->flags & ~ENCRYPTED_VARIABLE_FLAGS ||
	    !is_terminated(variable->name, sizeof(variable->name)))
		return false;
	if (variable->goes_with > header->variable_count)
		return false;
	if (variable->goes_with && !encrypted_is_line(&header->variables[variable->goes_with - 1]))
		return false;
	return lies_in(header, ENCRYPTED_DATA, variable->address, sizeof(u64));
}

static bool has_valid_variables(const struct encrypted_header *header)
{
	u32 counts[ENCRYPTED_VARIABLE_KINDS] = {};

	for (u32 i = 0; i < header->variable_count; i++) {
		const struct encrypted_variable *variable = &header->variables[i];

		if (!is_valid_variable(header, variable) ||
		    ++counts[variable->kind] > HYPLET_MAX_VARIABLES)
			return false;
	}
	return true;
}

static bool has_valid_counts(const struct encrypted_header *header)
{
	return header->segment_count <= ENCRYPTED_MAX_SEGMENTS &&
	       header->variable_count <= ENCRYPTED_MAX_VARIABLES &&
	       encrypted_clear_size(header) <= header->size;
}

const char *encrypted_check(const struct encrypted_header *header, u64 size,
			    const struct encrypted_target *target)
{
	const char *complaint;

	if (size < sizeof(*header))
		return "is cut short; copy it again";
	if (memcmp(header->magic, ENCRYPTED_MAGIC, sizeof(header->magic)) != 0)
		return "is not one that `offletctl encrypt` has made; name such a file";
	if (header->format != ENCRYPTED_FORMAT || header->service_count > HYP_SERVICE_COUNT)
		return TOO_NEW;
	if (size < header->size)
		return "is cut short; copy it again";
	if (size != header->size || !has_valid_counts(header))
		return DAMAGED;
	if (header->machine != target->machine || !is_known_machine(header->machine))
		return complaint_of_foreign(header->machine);
	complaint = check_segments(header, target->page_size);
	if (complaint)
		return complaint;
	if (header->flags & ~ENCRYPTED_FLAGS || header->budget_ns > HYPLET_MAX_BUDGET_NS ||
	    !is_terminated(header->function, sizeof(header->function)))
		return DAMAGED;
	if (!lies_in(header, ENCRYPTED_TEXT, header->entry,
		     shortest_instruction(header->machine)) ||
	    !has_valid_variables(header))
		return DAMAGED;
	return NULL;
}

u64 encrypted_line_mask(const struct encrypted_variable *line, const struct hyplet_config *config)
{
	bool is_output = line->kind == ENCRYPTED_OUTPUT;
	const struct hyplet_pin *pins = is_output ? config->outputs : config->inputs;
	u32 count = is_output ? config->output_count : config->input_count;

	for (u32 i = 0; i < count; i++)
		if (!strcasecmp(pins[i].name, line->name))
			return 1ULL << i;
	return 0;
}

static enum hyplet_type type_of(const struct encrypted_variable *variable)
{
	return variable->flags & ENCRYPTED_IS_DOUBLE ? HYPLET_DOUBLE : HYPLET_LONG;
}

void encrypted_list(const struct encrypted_header *header, enum encrypted_variable_kind kind,
		    struct hyplet_variables *list)
{
	memset(list, 0, sizeof(*list));
	for (u32 i = 0; i < header->variable_count; i++) {
		const struct encrypted_variable *variable = &header->variables[i];
		struct hyplet_variable *listed;

		if (variable->kind != kind)
			continue;
		listed = &list->at[list->count++];
		memcpy(listed->name, variable->name, sizeof(variable->name));
		listed->type = type_of(variable);
		listed->bits = variable->address;
		listed->has_range = !!(variable->flags & ENCRYPTED_HAS_RANGE);
		listed->least = variable->least;
		listed->most = variable->most;
	}
}

static bool is_wired(const struct encrypted_header *header, const struct encrypted_variable *column,
		     const struct hyplet_config *config)
{
	return !column->goes_with ||
	       encrypted_line_mask(&header->variables[column->goes_with - 1], config);
}

static void name_column(struct hyplet_column *column, const struct encrypted_variable *variable)
{
	memcpy(column->name, variable->name, sizeof(column->name));
	column->type = type_of(variable);
}

void encrypted_list_columns(const struct encrypted_header *header,
			    const struct hyplet_config *config, struct hyplet_columns *columns,
			    u64 *addresses)
{
	const struct encrypted_variable *end = header->variables + header->variable_count;

	memset(columns, 0, sizeof(*columns));
	for (const struct encrypted_variable *at = header->variables; at < end; at++) {
		if (at->kind != ENCRYPTED_COLUMN || !is_wired(header, at, config))
			continue;
		addresses[columns->count] = at->address;
		name_column(&columns->at[columns->count++], at);
	}
	for (const struct encrypted_variable *at = header->variables; at < end; at++)
		if (at->kind == ENCRYPTED_COLUMN && !is_wired(header, at, config))
			name_column(&columns->at[columns->count + columns->unwired_count++], at);
}
