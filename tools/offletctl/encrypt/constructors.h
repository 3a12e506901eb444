/* SPDX-License-Identifier: MIT */
/* A plain hyplet's process runs its constructors. An encrypted one or a partition's has none. */
#ifndef ENCRYPT_CONSTRUCTORS_H
#define ENCRYPT_CONSTRUCTORS_H

#include "flat_image.h"

enum linked_for { FOR_ENCRYPTION, FOR_PARTITION };

/* Fails if @file, which is linked in @image, has any but the compiler's and offlet's own. */
int check_no_constructors(const struct hypfile *file, const struct flat_image *image,
			  enum linked_for purpose);

#endif
