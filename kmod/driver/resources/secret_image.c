// SPDX-License-Identifier: GPL-2.0-only
#include "secret_image.h"

#include <linux/mm.h>

#include "support/support.h"

static int give_pages(struct image *image, struct image_region *region)
{
	unsigned long wanted = region->size >> PAGE_SHIFT;

	region->pages = memory_alloc(wanted * sizeof(*region->pages));
	if (!region->pages)
		return -ENOMEM;
	while (region->count < wanted) {
		void *page = page_alloc();

		if (!page)
			return -ENOMEM;
		region->pages[region->count++] = virt_to_page(page);
		cond_resched();
	}
	return image_map_region(image, region);
}

static int add_regions(struct image *image, const struct hyplet_region *regions)
{
	int err;

	image->secret = memory_alloc(sizeof(*image->secret));
	if (!image->secret)
		return -ENOMEM;
	err = image_create_space(image);
	for (u64 i = 0; !err && i < image->region_count; i++) {
		struct image_region *region = &image->regions[i];

		region->start = regions[i].start;
		region->size = regions[i].size;
		region->kind = regions[i].kind;
		if (region->kind != HYPLET_RINGS && region->kind != HYPLET_QUEUE)
			err = give_pages(image, region);
	}
	return err;
}

struct image *secret_image_create(const struct hyplet_region *regions, u64 count)
{
	struct image *image = memory_alloc(struct_size(image, regions, count));
	int err;

	if (!image)
		return ERR_PTR(-ENOMEM);
	image->region_count = count;
	err = add_regions(image, regions);
	if (err) {
		image_free(image);
		return ERR_PTR(err);
	}
	return image;
}

static void write_region(struct image_region *region, u64 offset, const void *bytes, u64 size)
{
	while (size) {
		void *page = page_address(region->pages[offset >> PAGE_SHIFT]);
		u64 length = min_t(u64, size, PAGE_SIZE - offset_in_page(offset));

		memcpy(page + offset_in_page(offset), bytes, length);
		offset += length;
		bytes += length;
		size -= length;
		cond_resched();
	}
}

void secret_image_write(struct image *image, u64 address, const void *bytes, u64 size)
{
	for (u64 i = 0; i < image->region_count; i++) {
		struct image_region *region = &image->regions[i];

		if (region->pages && address - region->start < region->size)
			write_region(region, address - region->start, bytes, size);
	}
}

void secret_image_complete(struct image *image)
{
	for (u64 i = 0; i < image->region_count; i++) {
		const struct image_region *region = &image->regions[i];

		if (region->kind != HYPLET_TEXT)
			continue;
		for (unsigned long n = 0; n < region->count; n++) {
			arch_text_written(page_address(region->pages[n]));
			cond_resched();
		}
	}
	arch_text_complete();
}
