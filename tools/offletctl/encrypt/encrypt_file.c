// SPDX-License-Identifier: MIT
#include "encrypt_file.h"

#include <sodium.h>

#include "encrypted/header_reader.h"
#include "services/table.h"

void work_out_build_id(const char *bytes, size_t size, unsigned char *id)
{
	unsigned char hash[ENCRYPTED_CHECKSUM_SIZE];

	hypfile_checksum(bytes, size, hash);
	memcpy(id, hash, ENCRYPTED_BUILD_ID_SIZE);
}

static enum encrypted_variable_kind kind_of(const struct declared *declared)
{
	switch (declared->is.kind) {
	case HYP_KIND_INPUT:
		return ENCRYPTED_INPUT;
	case HYP_KIND_OUTPUT:
		return ENCRYPTED_OUTPUT;
	case HYP_KIND_PARAM:
		return ENCRYPTED_PARAM;
	case HYP_KIND_VALUE:
		return ENCRYPTED_VALUE;
	case HYP_KIND_FEED:
		return ENCRYPTED_COLUMN;
	default:
		return ENCRYPTED_SERVICES;
	}
}

static void describe_variable(struct encrypted_variable *variable, const struct to_encrypt *given,
			      const struct declared *declared)
{
	COPY_TEXT(variable->name, declared->is.name);
	variable->kind = kind_of(declared);
	variable->address = flat_image_variable(given->image, declared); /* the reader refuses 0 */
	variable->initial = declared->bits;
	variable->least = declared->least;
	variable->most = declared->most;
	if (declared->goes_with)
		variable->goes_with = declared->goes_with - given->file->declared + 1;
	if (declared->is.is_double)
		variable->flags |= ENCRYPTED_IS_DOUBLE;
	if (declared->has_range)
		variable->flags |= ENCRYPTED_HAS_RANGE;
	if (encrypted_is_line(variable) && declared->is.initial_long == HYP_LINE_IS_OPTIONAL)
		variable->flags |= ENCRYPTED_IS_OPTIONAL;
}

static void fill_header(struct encrypted_header *header, const struct to_encrypt *given)
{
	const struct hypfile *file = given->file;

	memcpy(header->magic, ENCRYPTED_MAGIC, sizeof(header->magic));
	header->format = ENCRYPTED_FORMAT;
	header->machine = file->machine;
	memcpy(header->key_id, given->key->id, sizeof(header->key_id));
	randombytes_buf(header->nonce, sizeof(header->nonce));
	COPY_TEXT(header->function, given->function);
	header->entry = ENCRYPTED_IMAGE_START + file->entry;
	header->budget_ns = file->budget_ns;
	if (!(file->task_flags & HYPLET_TASK_NEVER_ASKS))
		header->flags |= ENCRYPTED_MAY_ASK;
	if (file->task_flags & HYPLET_TASK_QUEUES_EDGES)
		header->flags |= ENCRYPTED_QUEUES_EDGES;
	header->service_count = HYP_SERVICE_COUNT;
	header->segment_count = given->image->count;
	memcpy(header->segments, given->image->segments, sizeof(header->segments));
	header->variable_count = file->count;
	for (size_t i = 0; i < file->count; i++)
		describe_variable(&header->variables[i], given, &file->declared[i]);
}

static size_t size_of_contents(const struct flat_image *image)
{
	size_t size = ENCRYPTED_BUILD_ID_SIZE;

	for (size_t i = 0; i < image->count; i++)
		size += image->segments[i].stored;
	return size;
}

static void fill_contents(unsigned char *to, const struct to_encrypt *given)
{
	work_out_build_id(given->file->bytes, given->file->size, to);
	to += ENCRYPTED_BUILD_ID_SIZE;
	for (size_t i = 0; i < given->image->count; i++)
		to = mempcpy(to, given->image->bytes[i], given->image->segments[i].stored);
}

int encrypt_file(const struct to_encrypt *given, char **bytes, size_t *size)
{
	size_t clear_size = sizeof(struct encrypted_header) +
			    given->file->count * sizeof(struct encrypted_variable);
	size_t contents_size = size_of_contents(given->image);
	size_t checked_size = clear_size + contents_size + ENCRYPTED_TAG_SIZE;
	auto_free unsigned char *whole = calloc(1, checked_size + ENCRYPTED_CHECKSUM_SIZE);
	const struct encrypted_target target = { given->file->machine, 4096 };
	struct encrypted_header *header = (void *)whole;
	unsigned char *contents;

	if (!whole)
		return fail_memory();
	if (strlen(given->function) >= sizeof(header->function))
		return fail(-ENAMETOOLONG,
			    "the function's name is too long; keep it under %zu bytes",
			    sizeof(header->function));
	fill_header(header, given);
	header->size = checked_size;
	/* The customer's board must not be the first to find that a file is of no use. */
	if (encrypted_check(header, checked_size, &target))
		return fail(
			-ENOEXEC,
			"%s has its function or a declared variable in the wrong kind of segment; link it without a script of its own",
			given->file->path);

	contents = whole + clear_size;
	fill_contents(contents, given);
	crypto_aead_xchacha20poly1305_ietf_encrypt(contents, NULL, contents, contents_size, whole,
						   clear_size, NULL, header->nonce,
						   given->key->bytes);
	hypfile_checksum(whole, checked_size, whole + checked_size);
	*size = checked_size + ENCRYPTED_CHECKSUM_SIZE;
	*bytes = (char *)take(whole);
	return 0;
}
