/* SPDX-License-Identifier: GPL-2.0-only */
/* A hyplet's memory: copies of its text and constants, its pinned data, and its page table. */
#ifndef RESOURCES_IMAGE_H
#define RESOURCES_IMAGE_H

#include "arch.h"
#include "encrypted/format.h"
#include "port_types.h"

struct image_region {
	u64 start;
	u64 size;
	enum hyplet_region_kind kind;
	unsigned long count; /* how many of `pages` are held */
	struct page **pages;
};

/* What an encrypted hyplet's file has said, besides what is in its pages */
struct image_secret {
	u8 build_id[ENCRYPTED_BUILD_ID_SIZE];
	u64 column_addresses[HYPLET_MAX_VARIABLES];
};

struct image {
	struct arch_space space;
	void *stub;
	struct image_secret *secret; /* NULL unless secret_image.h has made it */
	u64 region_count;
	struct image_region regions[];
};

/* Takes the calling process's pages, which may block for long: call it without hyplet_lock. */
struct image *image_create(struct hyplet_seal *seal, u64 memory_limit);

/* Two steps of image_create(), which a secret image takes too */
int image_create_space(struct image *image);
int image_map_region(struct image *image, const struct image_region *region);

/* Add the rings and fill in @call. After this, nothing more can be mapped. */
int image_finish(struct image *image, const struct hyplet_seal *seal, struct hyplet_shared *shared,
		 struct port_call *call);

/* Map a feed's @queue, which is of whole pages, in the region that the seal has left for it. */
int image_add_queue(struct image *image, void *queue, u64 size, u64 *address, char *why);

/* No core may be able to run it. */
void image_free(struct image *image);

/* The kernel's address for an aligned word of the hyplet's data, or NULL. */
u64 *image_word(const struct image *image, u64 address);

bool image_shares_range(const struct image *image, u64 start, u64 end);

/* Whether the process still sees the very pages that the hyplet does. Needs mmap_lock. */
bool image_is_still_shared(const struct image *image, struct mm_struct *mm);

#endif
