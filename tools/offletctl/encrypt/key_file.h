/* SPDX-License-Identifier: MIT */
/* The file of a key for encrypted hyplets: 64 hexadecimal digits. */
#ifndef ENCRYPT_KEY_FILE_H
#define ENCRYPT_KEY_FILE_H

#include "common/util/text.h"
#include "uapi/abi.h"

struct key {
	unsigned char bytes[HYPLET_KEY_SIZE];
	unsigned char id[HYPLET_KEY_ID_SIZE]; /* the start of their BLAKE2b-256 */
};

void key_wipe(struct key *key);
#define auto_key cleanup(key_wipe)

/* Makes a random key, in a file that must not exist yet and that only its owner can read. */
int key_file_create(const char *path, struct key *key);

/* "-" is standard input. */
int key_file_read(const char *path, struct key *key);

struct text key_id_text(const unsigned char *id);

#endif
