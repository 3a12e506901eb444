/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The image of an encrypted hyplet. All its pages are the module's own, data and stack too, and no
 * process maps any. image_free() wipes them.
 */
#ifndef RESOURCES_SECRET_IMAGE_H
#define RESOURCES_SECRET_IMAGE_H

#include "image.h"

/* Its pages are zeros. @regions are of whole pages, in rising order, and one is the rings. */
struct image *secret_image_create(const struct hyplet_region *regions, u64 count);

/* The bytes must lie within one region that has pages. */
void secret_image_write(struct image *image, u64 address, const void *bytes, u64 size);

/* Once all has been written, and before it is run */
void secret_image_complete(struct image *image);

#endif
