/* SPDX-License-Identifier: MIT */
/* What the measurer, the verifier and the key's maker share. Each runs once, so errors exit. */
#ifndef ATTESTATION_SUPPORT_H
#define ATTESTATION_SUPPORT_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>

#define EXIT_REFUSED 1 /* the verifier doesn't accept the quote */
#define EXIT_TROUBLE 2 /* anything else */

#define refuse(...) errx(EXIT_REFUSED, "refused: " __VA_ARGS__)

void start_libsodium(void);

/* Whether @hex is exactly @size bytes */
bool parse_hex(const char *hex, unsigned char *bytes, size_t size);

/* A line of the form "LABEL HEX", of up to 64 bytes */
void write_hex_line(FILE *file, const char *label, const unsigned char *bytes, size_t size);
bool read_hex_line(FILE *file, const char *label, unsigned char *bytes, size_t size);

/* A full disk may show only when the file is closed. */
void close_written(FILE *file, const char *path);

#endif
