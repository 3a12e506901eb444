// SPDX-License-Identifier: MIT
/*
 * Any bytes at all, given to the module's reader of encrypted hyplets. What passes is then used as
 * the module uses it, and as `offletctl check` does.
 */
#include "common/hypfile/hypfile.h"
#include "encrypted/header_reader.h"

#include "fuzz.h"

static const struct hyplet_config config = {
	.trigger = HYPLET_ON_PERIOD,
	.memory_limit = 64 << 20,
	.input_count = 1,
	.output_count = 2,
	.inputs = { { "a" } },
	.outputs = { { "x_pulse" }, { "x_dir" } },
};

static void require(bool condition)
{
	if (!condition)
		abort();
}

static bool is_mapped(const struct encrypted_header *header, uint64_t page_size, uint64_t address,
		      enum hyplet_region_kind kind)
{
	for (size_t i = 0; i < header->segment_count; i++) {
		struct hyplet_region region = encrypted_region(&header->segments[i], page_size);

		if (address >= region.start && address - region.start < region.size)
			return region.kind == kind;
	}
	return false;
}

/* The module copies each segment's bytes into its pages with no further check. */
static void check_segments(const struct encrypted_header *header, size_t size, uint64_t page_size)
{
	uint64_t floor = ENCRYPTED_IMAGE_START;
	uint64_t used = encrypted_clear_size(header) + ENCRYPTED_BUILD_ID_SIZE;

	for (size_t i = 0; i < header->segment_count; i++) {
		const struct encrypted_segment *segment = &header->segments[i];
		struct hyplet_region region = encrypted_region(segment, page_size);

		require(region.start >= floor && region.size && region.size <= ENCRYPTED_IMAGE_END);
		require(region.start % page_size == 0 && region.size % page_size == 0);
		floor = region.start + region.size;
		require(floor <= ENCRYPTED_IMAGE_END && segment->stored <= size);
		require(segment->start >= region.start &&
			segment->start + segment->stored <= floor);
		used += segment->stored;
	}
	require(used + ENCRYPTED_TAG_SIZE == size);
	require(is_mapped(header, page_size, header->entry, HYPLET_TEXT));
}

static void check_variables(const struct encrypted_header *header, uint64_t page_size)
{
	static struct hyplet_variables list;
	static struct hyplet_columns columns;
	u64 addresses[HYPLET_MAX_VARIABLES];

	for (size_t i = 0; i < header->variable_count; i++) {
		uint64_t address = header->variables[i].address;

		require(address % 8 == 0 && is_mapped(header, page_size, address, HYPLET_DATA));
		require(encrypted_line_mask(&header->variables[i], &config) <= 2);
	}
	encrypted_list(header, ENCRYPTED_PARAM, &list);
	encrypted_list(header, ENCRYPTED_VALUE, &list);
	encrypted_list_columns(header, &config, &columns, addresses);
	require(columns.count + columns.unwired_count <= HYPLET_MAX_VARIABLES);
}

static void ignore(void *context, const struct hypfile_complaint *complaint)
{
}

/* A fuzzer could never find a right checksum, so this adds one. */
static void check_as_offletctl(const uint8_t *data, size_t size)
{
	struct hypfile_request request = { .function = "step",
					   .config = &config,
					   .param_count = 1,
					   .params = { { .name = "limit", .value = "1" } },
					   .complain = ignore,
					   .complaints_wanted = 30 };
	struct hypfile *file cleanup(hypfile_close_p) = calloc(1, sizeof(*file));

	require(file);
	file->size = size + ENCRYPTED_CHECKSUM_SIZE;
	file->bytes = calloc(1, file->size + 1);
	require(file->bytes);
	memcpy(file->bytes, data, size);
	hypfile_checksum(data, size, (unsigned char *)file->bytes + size);
	hypfile_examine(file, &request);
	require(file->encrypted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct encrypted_target kernels[] = {
		{ EM_AARCH64, 4 << 10 },
		{ EM_AARCH64, 16 << 10 },
		{ EM_AARCH64, 64 << 10 },
		{ EM_RISCV, 4 << 10 },
	};
	const struct encrypted_header *header = (const void *)data;
	bool has_passed = false;

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		if (encrypted_check(header, size, &kernels[i]))
			continue;
		require(header->machine == kernels[i].machine);
		require(header->entry % (header->machine == EM_RISCV ? 2 : 4) == 0);
		check_segments(header, size, kernels[i].page_size);
		check_variables(header, kernels[i].page_size);
		has_passed = true;
	}
	if (has_passed)
		check_as_offletctl(data, size);
	return 0;
}
