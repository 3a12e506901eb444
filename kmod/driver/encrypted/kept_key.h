/* SPDX-License-Identifier: GPL-2.0-only */
/* The key for encrypted hyplets. It is written once, and only kept_key.c ever reads it. */
#ifndef ENCRYPTED_KEPT_KEY_H
#define ENCRYPTED_KEPT_KEY_H

#include <linux/seq_file.h>

#include "encrypted/format.h"

/* With hyplet_lock held. It wipes the key in @request, whatever it returns. */
int key_load(struct hyplet_key *request);

/* This and the rest need no lock. */
bool key_is_loaded(void);

/* As Linux goes down, so that the next kernel doesn't find the key in memory */
void key_wipe(void);

/* For HYPLET_KEY_FILE */
void key_show(struct seq_file *file);

/* Authenticates a file that has passed encrypted_check(), and decrypts it where it lies. */
int key_decrypt_file(struct encrypted_header *header, char *why);

/* Only after a file has been decrypted. @encrypted has HYPLET_ENCRYPTED_PLACE_SIZE bytes. */
void key_encrypt_place(const struct encrypted_place *place, u8 *encrypted);

#endif
