/* SPDX-License-Identifier: MIT */
/* The writer of kmod/encrypted/format.h. */
#ifndef ENCRYPT_ENCRYPT_FILE_H
#define ENCRYPT_ENCRYPT_FILE_H

#include "flat_image.h"
#include "key_file.h"

struct to_encrypt {
	const struct hypfile *file;
	const struct flat_image *image; /* of that file */
	const char *function;
	const struct key *key;
};

/* The caller frees *@bytes. */
int encrypt_file(const struct to_encrypt *given, char **bytes, size_t *size);

/* The id by which a fault's place names the unencrypted build, which has these @bytes */
void work_out_build_id(const char *bytes, size_t size, unsigned char *id);

#endif
