// SPDX-License-Identifier: MIT
/* Chooses where Linux's files go in RAM, and packs them behind the stub that copies them there. */
#include "linux_store.h"

#include <inttypes.h>
#include <libfdt.h>
#include <sys/param.h>

#include "common/util/remedy.h"
#include "store_image.h"
#include "store_tree.h"

#define ENTRY_MAX_BYTES (64 << 10)

/* A kernel must begin on such a boundary, and it reserves up to the next one after its end. */
#define COPY_ALIGNMENT (2ULL << 20)

/* The kernel's COMMAND_LINE_SIZE. It cuts a longer line short without a word. */
#define ARGUMENTS_MAX_BYTES 1024

/* Enough for all that goes into /chosen */
#define CHOSEN_BYTES (ARGUMENTS_MAX_BYTES + 512)

/* How long Linux waits for a payload that doesn't start */
#define PATIENCE_SECONDS 5

struct contents {
	char *bytes;
	size_t size;
};

struct packing {
	const struct linux_store_request *request;
	enum linux_store_input in_hand; /* the input that a failure is about */
	struct contents entry, files[LINUX_ENTRY_FILES];
	struct board_tree tree;
	struct linux_entry_table table;
	struct manifest_region *taken; /* what the copies keep clear of */
	size_t taken_count;
	uint64_t next_free; /* each thing goes above the one before */
};

static void packing_free(struct packing *packing)
{
	free(packing->entry.bytes);
	for (int file = 0; file < LINUX_ENTRY_FILES; file++)
		free(packing->files[file].bytes);
	free(packing->taken);
	board_tree_clear(&packing->tree);
}

static uint64_t in_mib(uint64_t bytes)
{
	return (bytes >> 20) + (bytes % (1 << 20) != 0);
}

static int read_entry(struct packing *packing)
{
	const char *path = packing->request->entry_path;
	struct linux_entry_table *table = &packing->table;
	struct contents *entry = &packing->entry;
	int err;

	packing->in_hand = LINUX_STORE_ENTRY;
	err = read_file(path, ENTRY_MAX_BYTES, &entry->bytes, &entry->size);
	if (err) {
		remedy_suggest("install offlet for riscv64, or name its folder with --stock");
		return err;
	}
	if (entry->size >= LINUX_ENTRY_TABLE_OFFSET + sizeof(*table))
		memcpy(table, entry->bytes + LINUX_ENTRY_TABLE_OFFSET, sizeof(*table));
	if (table->magic != LINUX_ENTRY_MAGIC ||
	    strncmp(table->version, OFFLET_VERSION, sizeof(table->version)) != 0)
		return fail(-ENOEXEC,
			    "%s is not from offlet %s; use that version's files for riscv64", path,
			    OFFLET_VERSION);
	table->reports = packing->request->reports_address;
	table->patience_ticks = PATIENCE_SECONDS * packing->request->counter_hz;
	return 0;
}

static int read_for_store(struct packing *packing, const char *path, struct contents *file)
{
	uint64_t store_size = packing->request->store.size;
	int err = read_file(path, store_size, &file->bytes, &file->size);

	if (err == -EFBIG) {
		packing->in_hand = LINUX_STORE_REGION;
		return fail(err, "%s alone is larger than the store; make the store larger", path);
	}
	if (err)
		remedy_suggest("give a file's path, which counts from the partition's file");
	return err;
}

static int list_taken(struct packing *packing)
{
	const struct linux_store_request *request = packing->request;

	packing->taken = calloc(request->keep_clear_count + 1, sizeof(*packing->taken));
	if (!packing->taken)
		return fail_memory();
	for (size_t i = 0; i < request->keep_clear_count; i++)
		packing->taken[packing->taken_count++] = request->keep_clear[i];
	packing->taken[packing->taken_count++] = request->store;
	return 0;
}

static int read_tree(struct packing *packing)
{
	const struct linux_store_request *request = packing->request;
	struct board_tree *tree = &packing->tree;
	int err;

	packing->in_hand = LINUX_STORE_TREE;
	tree->fdt = malloc(fdt_totalsize(request->tree));
	if (!tree->fdt)
		return fail_memory();
	memcpy(tree->fdt, request->tree, fdt_totalsize(request->tree));
	err = board_tree_index(tree);
	if (err)
		return err;
	packing->next_free = store_tree_ram_start(tree);
	return store_tree_devices(tree, &packing->table.devices);
}

static int place(struct packing *packing, const char *what, uint64_t size, u64 *address)
{
	struct room_wanted wanted = {
		.lowest = packing->next_free,
		/* The stub's last block may run past the file's end. */
		.size = MAX(size, roundup(size, LINUX_ENTRY_BLOCK_BYTES)),
		.alignment = COPY_ALIGNMENT,
		.taken = packing->taken,
		.taken_count = packing->taken_count,
	};
	uint64_t found;

	if (!store_tree_find_room(&packing->tree, &wanted, &found))
		return fail(-ENOSPC,
			    "%s needs %" PRIu64 " MiB of Linux's RAM in one piece, above %#" PRIx64
			    ", and there is no such room; make the regions smaller, or move them "
			    "together at the end of RAM",
			    what, in_mib(size), wanted.lowest);
	*address = found;
	packing->next_free = found + wanted.size;
	return 0;
}

static int add_image(struct packing *packing)
{
	const char *path = packing->request->image_path;
	struct contents *image = &packing->files[LINUX_ENTRY_IMAGE];
	u64 *address = &packing->table.copies[LINUX_ENTRY_IMAGE].to;
	struct image_needs needs;
	uint64_t usual_address;
	int err;

	packing->in_hand = LINUX_STORE_IMAGE;
	err = read_for_store(packing, path, image);
	if (err)
		return err;
	err = store_image_needs(path, image->bytes, image->size, &needs);
	if (err)
		return err;
	if (__builtin_add_overflow(packing->next_free, needs.offset, &usual_address))
		return fail(-ENOEXEC, "the header of %s is damaged; copy the kernel again", path);

	packing->next_free = usual_address;
	err = place(packing, path, needs.size, address);
	if (err)
		return err;
	if (!needs.can_move && *address != usual_address)
		return fail(-ENOSPC,
			    "%s has no Image header, so as a boot loader it needs the %" PRIu64
			    " MiB at %#" PRIx64 ", which aren't free; move the regions above them",
			    path, in_mib(needs.size), usual_address);
	return 0;
}

static int add_initrd(struct packing *packing)
{
	const char *path = packing->request->initrd_path;
	struct contents *initrd = &packing->files[LINUX_ENTRY_INITRD];
	int err;

	if (!path)
		return 0;
	packing->in_hand = LINUX_STORE_INITRD;
	err = read_for_store(packing, path, initrd);
	if (err)
		return err;
	if (!initrd->size)
		return fail(-EINVAL, "%s is empty; make it again, or leave out the initrd", path);
	return place(packing, path, initrd->size, &packing->table.copies[LINUX_ENTRY_INITRD].to);
}

/* It gives libfdt's errors. */
static int fill_chosen(const struct packing *packing, void *tree)
{
	/* A seed that is the same at every start would be trusted, and is no secret. */
	static const char *const stale[] = { "linux,initrd-start", "linux,initrd-end", "rng-seed",
					     "kaslr-seed" };
	uint64_t initrd = packing->table.copies[LINUX_ENTRY_INITRD].to;
	uint64_t initrd_size = packing->files[LINUX_ENTRY_INITRD].size;
	int chosen = fdt_path_offset(tree, "/chosen"), err;

	if (chosen == -FDT_ERR_NOTFOUND)
		chosen = fdt_add_subnode(tree, 0, "chosen");
	if (chosen < 0)
		return chosen;
	for (size_t i = 0; i < ARRAY_SIZE(stale); i++)
		fdt_delprop(tree, chosen, stale[i]);

	if (packing->request->arguments) {
		err = fdt_setprop_string(tree, chosen, "bootargs", packing->request->arguments);
		if (err)
			return err;
	}
	if (!initrd_size)
		return 0;
	err = fdt_setprop_u64(tree, chosen, "linux,initrd-start", initrd);
	if (err)
		return err;
	return fdt_setprop_u64(tree, chosen, "linux,initrd-end", initrd + initrd_size);
}

static int add_tree(struct packing *packing)
{
	const struct linux_store_request *request = packing->request;
	struct contents *tree = &packing->files[LINUX_ENTRY_TREE];
	size_t room = fdt_totalsize(request->tree) + CHOSEN_BYTES;
	int err;

	packing->in_hand = LINUX_STORE_ARGUMENTS;
	if (request->arguments && strlen(request->arguments) >= ARGUMENTS_MAX_BYTES)
		return fail(-E2BIG,
			    "the arguments have %zu bytes, and Linux takes %d; shorten them",
			    strlen(request->arguments), ARGUMENTS_MAX_BYTES - 1);

	packing->in_hand = LINUX_STORE_TREE;
	tree->bytes = calloc(1, room);
	if (!tree->bytes)
		return fail_memory();
	err = fdt_open_into(request->tree, tree->bytes, room);
	if (!err)
		err = fill_chosen(packing, tree->bytes);
	if (!err)
		err = fdt_pack(tree->bytes);
	if (err)
		return fail(-EINVAL,
			    "can't fill in the tree's /chosen (%s); make it again with dtc",
			    fdt_strerror(err));
	tree->size = fdt_totalsize(tree->bytes);
	return place(packing, "the device tree", tree->size,
		     &packing->table.copies[LINUX_ENTRY_TREE].to);
}

static int add_stack(struct packing *packing)
{
	u64 bottom;
	int err = place(packing, "the entry's stack", LINUX_ENTRY_STACK_BYTES, &bottom);

	if (err)
		return err;
	packing->table.stack_top = bottom + LINUX_ENTRY_STACK_BYTES;
	return 0;
}

/* Each file begins a page of the store. */
static int pack(struct packing *packing, struct linux_store *store)
{
	const struct manifest_region *region = &packing->request->store;
	struct linux_entry_copy *copies = packing->table.copies;
	size_t size = roundup(packing->entry.size, PARTITION_PAGE_BYTES);
	char *bytes;

	for (int file = 0; file < LINUX_ENTRY_FILES; file++) {
		copies[file].from = region->address + size;
		copies[file].blocks = howmany(packing->files[file].size, LINUX_ENTRY_BLOCK_BYTES);
		size += roundup(packing->files[file].size, PARTITION_PAGE_BYTES);
	}
	packing->in_hand = LINUX_STORE_REGION;
	if (size > region->size)
		return fail(-ENOSPC,
			    "Linux's files need %" PRIu64 " MiB, which is more than the store has; "
			    "make the store larger",
			    in_mib(size));

	bytes = calloc(1, size);
	if (!bytes)
		return fail_memory();
	memcpy(bytes, packing->entry.bytes, packing->entry.size);
	memcpy(bytes + LINUX_ENTRY_TABLE_OFFSET, &packing->table, sizeof(packing->table));
	for (int file = 0; file < LINUX_ENTRY_FILES; file++)
		if (packing->files[file].size)
			memcpy(bytes + (copies[file].from - region->address),
			       packing->files[file].bytes, packing->files[file].size);
	*store = (struct linux_store){ bytes, size };
	return 0;
}

int linux_store_make(const struct linux_store_request *request, struct linux_store *store,
		     enum linux_store_input *at_fault)
{
	static int (*const steps[])(struct packing *) = {
		read_entry, list_taken, read_tree, add_image, add_initrd, add_tree, add_stack,
	};
	cleanup(packing_free) struct packing packing = { .request = request };
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(steps); i++)
		err = steps[i](&packing);
	if (!err)
		err = pack(&packing, store);
	if (err)
		*at_fault = packing.in_hand;
	return err;
}
