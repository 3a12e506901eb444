/* SPDX-License-Identifier: MIT */
/* A quote: the measurer's signed account of one run. docs/attestation.md gives its text. */
#ifndef ATTESTATION_QUOTE_H
#define ATTESTATION_QUOTE_H

#include <sodium.h>
#include <stdbool.h>
#include <stdio.h>

#define NONCE_SIZE 32
#define MOST_PAIRS 512

enum path_status { PATH_UNFINISHED, PATH_COMPLETE, PATH_LOST_CALL, PATH_EXTRA_CALL, PATH_OVERFLOW };

/* How often block @to came straight after block @from */
struct pair {
	unsigned long from, to, count;
};

/* Whose path it is */
struct identity {
	unsigned char program[crypto_hash_sha256_BYTES];
	unsigned int uid;
};

struct quote {
	unsigned char nonce[NONCE_SIZE];
	struct identity identity;
	enum path_status status;
	size_t pair_count;
	struct pair pairs[MOST_PAIRS];
};

void quote_write(FILE *file, const struct quote *quote, const unsigned char *secret_key);

/* Refuses a quote that @public_key's owner didn't sign, before it parses any of the fields. */
void quote_read(const char *path, const unsigned char *public_key, struct quote *quote);

/* The lines "program" and "user", which a model has too */
void identity_write(FILE *file, const struct identity *identity);
bool identity_read(FILE *file, struct identity *identity);

#endif
