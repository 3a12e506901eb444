// SPDX-License-Identifier: MIT
#include "payload_file.h"

#include "encrypt/constructors.h"
#include "encrypted/header_reader.h"

#define PAGE_BYTES ((uint64_t)PARTITION_PAGE_BYTES)
#define MOST_ENGINE_BYTES (2U << 20)

/* The manifest is written last, since the file moves as it grows. */
struct draft {
	char *bytes;
	size_t size;
	struct engine_header engine;
	struct manifest *manifest;
};

static void draft_clear(struct draft *draft)
{
	free(draft->bytes);
	free(draft->manifest);
}

static uint64_t whole_pages(uint64_t size)
{
	return (size + PAGE_BYTES - 1) & -PAGE_BYTES;
}

/* Adds whole pages of zeros, and says where they begin. */
static int add_room(struct draft *draft, uint64_t size, u64 *offset)
{
	char *larger = realloc(draft->bytes, draft->size + whole_pages(size));

	if (!larger)
		return fail_memory();
	memset(larger + draft->size, 0, whole_pages(size));
	*offset = draft->size;
	draft->bytes = larger;
	draft->size += whole_pages(size);
	return 0;
}

static int read_engine(struct draft *draft, const char *path)
{
	struct engine_header *engine = &draft->engine;
	int err = read_file(path, MOST_ENGINE_BYTES, &draft->bytes, &draft->size);

	if (err)
		return err;
	if (draft->size >= ENGINE_HEADER_OFFSET + sizeof(*engine))
		memcpy(engine, draft->bytes + ENGINE_HEADER_OFFSET, sizeof(*engine));
	if (engine->magic != PARTITION_MAGIC || engine->engine_bytes != draft->size)
		return fail(-ENOEXEC, "%s is damaged; install offlet for riscv64 again", path);
	if (engine->protocol != PARTITION_PROTOCOL ||
	    strncmp(engine->version, OFFLET_VERSION, sizeof(engine->version)) != 0)
		return fail(-ENOEXEC,
			    "%s is from another version of offlet; install %s for riscv64 too",
			    path, OFFLET_VERSION);
	return 0;
}

/* Returns whether a segment of data has @address, and if so which. */
static bool find_data(const struct flat_image *image, uint64_t address, size_t *index)
{
	for (*index = 0; *index < image->count; (*index)++) {
		const struct encrypted_segment *segment = &image->segments[*index];

		if (segment->kind == ENCRYPTED_DATA && address - segment->start < segment->size)
			return true;
	}
	return false;
}

/* A hyplet as it is being put into the file */
struct linked {
	const struct hypfile *file;
	struct flat_image image;
	uint64_t addresses[ARRAY_SIZE(((struct hypfile *)NULL)->declared)];
	size_t segment_of[ARRAY_SIZE(((struct hypfile *)NULL)->declared)];
};

static void linked_clear(struct linked *linked)
{
	flat_image_clear(&linked->image);
}

static int find_variables(struct linked *linked)
{
	const struct hypfile *file = linked->file;

	for (size_t i = 0; i < file->count; i++) {
		uint64_t address = flat_image_variable(&linked->image, &file->declared[i]);

		if (address % sizeof(uint64_t) ||
		    !find_data(&linked->image, address, &linked->segment_of[i]))
			return fail(
				-ENOEXEC,
				"%s has a declared variable in the wrong kind of segment; link it without a script of its own",
				file->path);
		linked->addresses[i] = address;
	}
	return 0;
}

/* A variable that is 0 in the source has no stored bytes, and needs some if the task sets it. */
static uint64_t end_of_stored(const struct linked *linked, size_t index)
{
	const struct encrypted_segment *segment = &linked->image.segments[index];
	uint64_t end = segment->start + segment->stored;

	for (size_t i = 0; i < linked->file->count; i++)
		if (linked->segment_of[i] == index && linked->file->declared[i].bits &&
		    linked->addresses[i] >= end)
			end = linked->addresses[i] + sizeof(uint64_t);
	return end;
}

static int add_pages(struct draft *draft, struct manifest_pages *pages, const struct linked *linked,
		     size_t index)
{
	const struct encrypted_segment *segment = &linked->image.segments[index];
	struct hyplet_region region = encrypted_region(segment, PAGE_BYTES);
	int err;

	pages->start = region.start;
	pages->size = region.size;
	pages->kind = region.kind;
	pages->stored = whole_pages(end_of_stored(linked, index) - region.start);
	err = add_room(draft, pages->stored, &pages->offset);
	if (err)
		return err;
	memcpy(draft->bytes + pages->offset + (segment->start - region.start),
	       linked->image.bytes[index], segment->stored);
	return 0;
}

static void write_word(struct draft *draft, const struct manifest_pages *pages, uint64_t address,
		       uint64_t word)
{
	/* Only a 0 is ever left out of the stored pages. */
	if (address - pages->start < pages->stored)
		memcpy(draft->bytes + pages->offset + (address - pages->start), &word,
		       sizeof(word));
}

static void add_variables(struct draft *draft, struct manifest_task *task,
			  const struct linked *linked)
{
	for (size_t i = 0; i < linked->file->count; i++) {
		const struct declared *declared = &linked->file->declared[i];
		enum hyp_kind kind = declared->is.kind;
		uint64_t address = linked->addresses[i];

		if (kind == HYP_KIND_INPUT || kind == HYP_KIND_OUTPUT || kind == HYP_KIND_PARAM)
			write_word(draft, &task->pages[linked->segment_of[i]], address,
				   declared->bits);
		if (kind == HYP_KIND_PARAM)
			hypfile_list_at(&task->params, declared, address);
		else if (kind == HYP_KIND_VALUE)
			hypfile_list_at(&task->values, declared, address);
		else if (kind == HYP_KIND_SERVICES)
			task->services_pointer = address;
	}
}

static int add_hyplet(struct draft *draft, struct manifest_task *task, const struct hypfile *file)
{
	struct linked linked cleanup(linked_clear) = { .file = file };
	int err = flat_image_link(&linked.image, file);

	if (!err)
		err = check_no_constructors(file, &linked.image, FOR_PARTITION);
	if (!err)
		err = find_variables(&linked);
	for (size_t i = 0; !err && i < linked.image.count; i++)
		err = add_pages(draft, &task->pages[task->pages_count++], &linked, i);
	if (err)
		return err;
	task->entry = ENCRYPTED_IMAGE_START + file->entry;
	task->digest = hyplet_digest(file);
	add_variables(draft, task, &linked);
	return 0;
}

static int add_links(struct draft *draft, struct manifest_task *head, const struct checked *checked)
{
	size_t size = checked->link_count * sizeof(*checked->links);
	int err;

	if (!size)
		return 0;
	err = add_room(draft, size, &head->links_offset);
	if (err)
		return err;
	memcpy(draft->bytes + head->links_offset, checked->links, size);
	head->link_count = checked->link_count;
	return 0;
}

static int add_file(struct draft *draft, const struct checked *checked)
{
	struct manifest_task *head = &draft->manifest->tasks[draft->manifest->task_count];

	for (size_t i = 0; i < checked->task->part_count; i++) {
		struct manifest_task *task = &draft->manifest->tasks[draft->manifest->task_count++];
		struct taskfile *part = checked->task->parts[i];

		task->config = part->config;
		if (checked->files[i] && add_hyplet(draft, task, checked->files[i])) {
			source_error(part->source, part->hyplet_at, "%s", failure());
			return -EINVAL;
		}
	}
	return add_links(draft, head, checked);
}

static size_t size_of_manifest(const struct payload_request *request)
{
	size_t size = sizeof(struct manifest);

	for (size_t i = 0; i < request->file_count; i++)
		size += request->files[i]->task->part_count * sizeof(struct manifest_task);
	return size;
}

int payload_make(const struct payload_request *request, struct payload *payload)
{
	struct draft draft cleanup(draft_clear) = {};
	size_t manifest_size = size_of_manifest(request);
	struct manifest *manifest;
	u64 manifest_offset = 0;
	int err;

	draft.manifest = calloc(1, manifest_size);
	if (!draft.manifest)
		return fail_memory();
	err = read_engine(&draft, request->engine_path);
	if (!err)
		err = add_room(&draft, manifest_size, &manifest_offset);
	for (size_t i = 0; !err && i < request->file_count; i++)
		err = add_file(&draft, request->files[i]);
	if (err)
		return err;

	manifest = memcpy(draft.bytes + manifest_offset, draft.manifest, manifest_size);
	manifest->settings = request->settings;
	manifest->file_bytes = draft.size;
	manifest->head_checksum = manifest_head_checksum(manifest);
	manifest->checksum = manifest_checksum(manifest, manifest_offset);
	payload->memory_needed = manifest_memory_needed(&draft.engine, manifest);
	payload->reports_needed = partition_reports_bytes(manifest->task_count);
	payload->size = draft.size;
	payload->bytes = take(draft.bytes);
	return 0;
}
