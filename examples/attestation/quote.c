// SPDX-License-Identifier: MIT
#include "quote.h"

#include <errno.h>
#include <string.h>

#include "support.h"

#define HEADING "offlet-path-quote 1\n"
/* A pair's line has at most 64 bytes, and the other lines have under 512 together. */
#define MOST_QUOTE_SIZE (64 * MOST_PAIRS + 512)
#define SIGNATURE_LINE_SIZE (strlen("signature \n") + 2 * crypto_sign_BYTES)

static const char *const status_names[] = {
	[PATH_UNFINISHED] = "unfinished", [PATH_COMPLETE] = "complete",
	[PATH_LOST_CALL] = "lost-call",	  [PATH_EXTRA_CALL] = "extra-call",
	[PATH_OVERFLOW] = "overflow",
};

/* The signature is of bytes, so they are gathered in memory. */
static FILE *open_text(char *text, size_t size, const char *mode)
{
	FILE *file = fmemopen(text, size, mode);

	if (!file)
		errx(EXIT_TROUBLE, "out of memory; free some");
	return file;
}

void identity_write(FILE *file, const struct identity *identity)
{
	write_hex_line(file, "program", identity->program, sizeof(identity->program));
	fprintf(file, "user %u\n", identity->uid);
}

bool identity_read(FILE *file, struct identity *identity)
{
	if (!read_hex_line(file, "program", identity->program, sizeof(identity->program)))
		return false;
	return fscanf(file, "user %u ", &identity->uid) == 1;
}

static void write_fields(FILE *file, const struct quote *quote)
{
	fputs(HEADING, file);
	write_hex_line(file, "nonce", quote->nonce, sizeof(quote->nonce));
	identity_write(file, &quote->identity);
	fprintf(file, "status %s\n", status_names[quote->status]);
	for (size_t i = 0; i < quote->pair_count; i++) {
		const struct pair *pair = &quote->pairs[i];

		fprintf(file, "pair 0x%lx 0x%lx %lu\n", pair->from, pair->to, pair->count);
	}
}

void quote_write(FILE *file, const struct quote *quote, const unsigned char *secret_key)
{
	unsigned char signature[crypto_sign_BYTES];
	char text[MOST_QUOTE_SIZE];
	FILE *fields = open_text(text, sizeof(text), "w");

	write_fields(fields, quote);
	close_written(fields, "the quote");
	crypto_sign_detached(signature, NULL, (unsigned char *)text, strlen(text), secret_key);
	fputs(text, file);
	write_hex_line(file, "signature", signature, sizeof(signature));
}

static bool read_status(FILE *file, enum path_status *status)
{
	char name[16];

	if (fscanf(file, "status %15s ", name) != 1)
		return false;
	for (size_t i = 0; i < sizeof(status_names) / sizeof(*status_names); i++) {
		if (!strcmp(name, status_names[i])) {
			*status = i;
			return true;
		}
	}
	return false;
}

static bool read_fields(FILE *file, struct quote *quote)
{
	char heading[sizeof(HEADING)];

	if (!fgets(heading, sizeof(heading), file) || strcmp(heading, HEADING) != 0)
		return false;
	if (!read_hex_line(file, "nonce", quote->nonce, sizeof(quote->nonce)))
		return false;
	if (!identity_read(file, &quote->identity) || !read_status(file, &quote->status))
		return false;
	for (quote->pair_count = 0; !feof(file); quote->pair_count++) {
		struct pair *pair = &quote->pairs[quote->pair_count];

		if (quote->pair_count == MOST_PAIRS)
			return false;
		if (fscanf(file, "pair %lx %lx %lu ", &pair->from, &pair->to, &pair->count) != 3)
			return false;
	}
	return true;
}

/* Returns how many bytes are signed, which is all but the last line. */
static size_t check_signature(char *text, size_t size, const unsigned char *public_key)
{
	unsigned char signature[crypto_sign_BYTES];
	size_t signed_size;
	FILE *last_line;

	if (size <= SIGNATURE_LINE_SIZE)
		refuse("the file is too short for a quote; see whether the measurer failed");
	signed_size = size - SIGNATURE_LINE_SIZE;
	last_line = open_text(text + signed_size, SIGNATURE_LINE_SIZE, "r");
	if (!read_hex_line(last_line, "signature", signature, sizeof(signature)))
		refuse("the file doesn't end with a signature; give a whole quote");
	fclose(last_line);
	if (crypto_sign_verify_detached(signature, (unsigned char *)text, signed_size, public_key))
		refuse("the signature is wrong: the quote was changed, or another key signed it");
	return signed_size;
}

void quote_read(const char *path, const unsigned char *public_key, struct quote *quote)
{
	FILE *file = fopen(path, "r"), *fields;
	char text[MOST_QUOTE_SIZE];
	size_t size = 0;

	if (file)
		size = fread(text, 1, sizeof(text), file);
	if (!file || ferror(file))
		errx(EXIT_TROUBLE, "can't read %s: %s; name a quote", path, strerror(errno));
	fclose(file);
	if (size == sizeof(text))
		refuse("the file is too long for a quote; give what the measurer wrote");

	fields = open_text(text, check_signature(text, size, public_key), "r");
	if (!read_fields(fields, quote))
		refuse("the quote is in an unknown format; use the measurer's own verifier");
	fclose(fields);
}
