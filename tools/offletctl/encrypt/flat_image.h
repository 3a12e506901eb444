/* SPDX-License-Identifier: MIT */
/*
 * A hyplet and the libm that it uses, laid out at fixed addresses with every relocation made. No
 * dynamic linker may see an encrypted hyplet, so this does that work beforehand.
 */
#ifndef ENCRYPT_FLAT_IMAGE_H
#define ENCRYPT_FLAT_IMAGE_H

#include "common/hypfile/hypfile.h"
#include "encrypted/format.h"

struct flat_image {
	size_t count;
	struct encrypted_segment segments[ENCRYPTED_MAX_SEGMENTS];
	char *bytes[ENCRYPTED_MAX_SEGMENTS]; /* each segment's stored ones */
	char libm_path[PATH_MAX]; /* empty if it has none */
};

/*
 * The hyplet's own addresses count from ENCRYPTED_IMAGE_START. @image starts as zeros, and @file is
 * for a machine that link_rules_of() knows.
 */
int flat_image_link(struct flat_image *image, const struct hypfile *file);
void flat_image_clear(struct flat_image *image);

/* False if the word at @address is not among the stored bytes */
bool flat_image_read(const struct flat_image *image, uint64_t address, uint64_t *word);
bool flat_image_write(struct flat_image *image, uint64_t address, uint64_t word);

/* The address of a variable that the hyplet has declared; 0 if its record can't be read */
uint64_t flat_image_variable(const struct flat_image *image, const struct declared *declared);

#endif
