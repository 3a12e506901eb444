// SPDX-License-Identifier: GPL-2.0-only
/*
 * The process that asks for this must not learn what is in the hyplet. If it could choose a
 * mapping, the entry or a variable's address, it could make the hyplet copy itself out. So all of
 * those come from the authenticated file, or are the module's own.
 */
#include "decrypt.h"

#include <linux/elf.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "driver/resources/secret_image.h"
#include "encrypted/own_addresses.h"
#include "encrypted/header_reader.h"
#include "engine/setup.h"
#include "kept_key.h"
#include "support/support.h"
#include "uapi/feed_queue.h"

/* The services, the rings, the queue and the stack */
#define OWN_REGIONS 4

#define SCRATCH_SIZE (ENCRYPTED_STACK_TOP - ENCRYPTED_STACK_BOTTOM + PAGE_SIZE)

extern const u8 hyplet_services_start[], hyplet_services_end[];

/* It is too large for the stack. */
struct decryption {
	struct hyplet_seal *seal;
	const struct hyplet_config *config;
	struct encrypted_header *header; /* of the module's own copy of the file */
	struct hyplet_set initial; /* its mask has the parameters that differ from the file's */
	u64 column_addresses[HYPLET_MAX_VARIABLES];
	u64 region_count;
	struct hyplet_region regions[OWN_REGIONS + ENCRYPTED_MAX_SEGMENTS];
};

static int refuse_size(char *why, u64 size, u64 limit)
{
	return refuse(
		why, -E2BIG,
		"the hyplet needs %llu KiB, over its limit of %llu KiB; raise its memory limit",
		size >> 10, limit >> 10);
}

static int check_request(struct hyplet_seal *seal, const struct hyplet_config *config)
{
	if (seal->region_count || seal->entry || seal->stack_bottom || seal->stack_top ||
	    seal->thread_pointer)
		return refuse(
			seal->why, -EPERM,
			"an encrypted hyplet takes no mapping, entry or stack from its process; give only its file");
	/* On an online core Linux could watch it, and a client could pass it any arguments. */
	if (HYPLET_IS_ONLINE(config->trigger) || config->trigger == HYPLET_ON_MAILBOX)
		return refuse(
			seal->why, -EPERM,
			"an encrypted hyplet runs only on a held core, and serves no calls; give its task a rate");
	if (seal->encrypted_size > config->memory_limit)
		return refuse_size(seal->why, seal->encrypted_size, config->memory_limit);
	return 0;
}

static int read_file(struct decryption *work)
{
	static const struct encrypted_target target = { ELF_ARCH, PAGE_SIZE };
	struct hyplet_seal *seal = work->seal;
	const char *complaint;

	if (copy_from_user(work->header, u64_to_user_ptr(seal->encrypted), seal->encrypted_size))
		return -EFAULT;
	complaint = encrypted_check(work->header, seal->encrypted_size, &target);
	if (complaint)
		return refuse(seal->why, -ENOEXEC, "the encrypted hyplet %s", complaint);
	return key_decrypt_file(work->header, seal->why);
}

/* A hyplet may well use a parameter as an index, so its range holds from the start. */
static int list_params(struct decryption *work)
{
	const struct encrypted_header *header = work->header;
	struct hyplet_variables *params = &work->seal->params;
	struct hyplet_set *initial = &work->initial;
	u64 given_count = params->count;
	u32 count = 0;

	for (u32 i = 0; i < header->variable_count; i++) {
		if (header->variables[i].kind != ENCRYPTED_PARAM)
			continue;
		initial->bits[count] = params->at[count].bits;
		if (initial->bits[count] != header->variables[i].initial)
			initial->mask |= 1U << count;
		count++;
	}
	encrypted_list(header, ENCRYPTED_PARAM, params);
	if (given_count != count || !params_allow(params, initial))
		return refuse(
			work->seal->why, -ERANGE,
			"the parameters are not the encrypted hyplet's, or one is outside its range; see `offletctl check`");
	return 0;
}

/* A hyplet may count on the mask of a line that it requires not being 0. */
static int check_lines(const struct decryption *work)
{
	for (u32 i = 0; i < work->header->variable_count; i++) {
		const struct encrypted_variable *line = &work->header->variables[i];

		if (encrypted_is_line(line) && !(line->flags & ENCRYPTED_IS_OPTIONAL) &&
		    !encrypted_line_mask(line, work->config))
			return refuse(work->seal->why, -EINVAL,
				      "the hyplet's line '%s' is not wired; see `offletctl check`",
				      line->name);
	}
	return 0;
}

static void rewrite_seal(struct decryption *work)
{
	struct hyplet_seal *seal = work->seal;

	seal->entry = work->header->entry;
	seal->stack_bottom = ENCRYPTED_STACK_BOTTOM;
	seal->stack_top = ENCRYPTED_STACK_TOP;
	seal->thread_pointer = ENCRYPTED_THREAD_POINTER;
	encrypted_list(work->header, ENCRYPTED_VALUE, &seal->values);
	encrypted_list_columns(work->header, work->config, &seal->columns, work->column_addresses);
}

static void add_region(struct decryption *work, u64 start, u64 size, enum hyplet_region_kind kind)
{
	work->regions[work->region_count++] =
		(struct hyplet_region){ start, PAGE_ALIGN(size), kind };
}

/* The queue's pages are mapped only after kept_feed_create() has checked its size. */
static int list_regions(struct decryption *work)
{
	const struct hyplet_seal *seal = work->seal;
	u64 capacity = feed_capacity(work->config, seal->loop_rows), total = SCRATCH_SIZE;

	add_region(work, SERVICES_ADDRESS, hyplet_services_end - hyplet_services_start,
		   HYPLET_TEXT);
	add_region(work, ENCRYPTED_RINGS_ADDRESS, sizeof(struct hyplet_shared), HYPLET_RINGS);
	if (seal->columns.count)
		add_region(work, ENCRYPTED_QUEUE_ADDRESS,
			   feed_queue_size(capacity, seal->columns.count), HYPLET_QUEUE);
	add_region(work, ENCRYPTED_STACK_BOTTOM, SCRATCH_SIZE, HYPLET_DATA);
	for (u32 i = 0; i < work->header->segment_count; i++) {
		struct hyplet_region region =
			encrypted_region(&work->header->segments[i], PAGE_SIZE);

		add_region(work, region.start, region.size, region.kind);
		total += region.size;
	}
	if (total > work->config->memory_limit)
		return refuse_size(work->seal->why, total, work->config->memory_limit);
	return 0;
}

static void write_contents(struct image *image, const struct encrypted_header *header)
{
	const u8 *contents = (const u8 *)header + encrypted_clear_size(header);

	memcpy(image->secret->build_id, contents, ENCRYPTED_BUILD_ID_SIZE);
	contents += ENCRYPTED_BUILD_ID_SIZE;
	for (u32 i = 0; i < header->segment_count; i++) {
		const struct encrypted_segment *segment = &header->segments[i];

		secret_image_write(image, segment->start, contents, segment->stored);
		contents += segment->stored;
	}
	secret_image_write(image, SERVICES_ADDRESS, hyplet_services_start,
			   hyplet_services_end - hyplet_services_start);
}

/* encrypted_check() has seen to it that each is a word of the hyplet's data. */
static void write_variables(struct image *image, const struct decryption *work)
{
	const struct encrypted_header *header = work->header;
	u32 param = 0;

	for (u32 i = 0; i < header->variable_count; i++) {
		const struct encrypted_variable *variable = &header->variables[i];
		u64 *word = image_word(image, variable->address);

		if (encrypted_is_line(variable))
			*word = encrypted_line_mask(variable, work->config);
		else if (variable->kind == ENCRYPTED_PARAM)
			*word = work->initial.bits[param++];
		else if (variable->kind == ENCRYPTED_SERVICES)
			*word = SERVICES_ADDRESS;
	}
	memcpy(image->secret->column_addresses, work->column_addresses,
	       sizeof(work->column_addresses));
}

static struct image *make_image(struct decryption *work)
{
	struct image *image;
	int err;

	err = read_file(work);
	if (err)
		return ERR_PTR(err);
	err = list_params(work);
	if (err)
		return ERR_PTR(err);
	err = check_lines(work);
	if (err)
		return ERR_PTR(err);
	rewrite_seal(work);
	err = list_regions(work);
	if (err)
		return ERR_PTR(err);
	image = secret_image_create(work->regions, work->region_count);
	if (IS_ERR(image))
		return image;
	write_contents(image, work->header);
	write_variables(image, work);
	secret_image_complete(image);
	return image;
}

struct image *decrypt_image(struct hyplet_seal *seal, const struct hyplet_config *config)
{
	struct image *image = ERR_PTR(-ENOMEM);
	struct decryption *work;
	int err;

	err = check_request(seal, config);
	if (err)
		return ERR_PTR(err);
	work = memory_alloc(sizeof(*work));
	if (!work)
		return ERR_PTR(-ENOMEM);
	work->seal = seal;
	work->config = config;
	/* The extra byte gives an empty file some memory too. */
	work->header = memory_alloc(seal->encrypted_size + 1);
	if (work->header) {
		image = make_image(work);
		memzero_explicit(work->header, seal->encrypted_size);
	}
	memory_free(work->header);
	memory_free(work);
	return image;
}

void decrypt_connect(const struct image *image, const struct hyplet_seal *seal,
		     struct hyplet_shared *shared)
{
	shared->value_count = seal->values.count;
	for (u64 i = 0; i < seal->values.count; i++)
		shared->value_addresses[i] = seal->values.at[i].bits;
	memcpy(shared->taker.addresses, image->secret->column_addresses,
	       sizeof(shared->taker.addresses));
}
