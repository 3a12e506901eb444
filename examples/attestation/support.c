// SPDX-License-Identifier: MIT
#include "support.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>

#define MOST_HEX_DIGITS 128

void start_libsodium(void)
{
	if (sodium_init() < 0)
		errx(EXIT_TROUBLE, "libsodium won't start; check that /dev/urandom can be read");
}

bool parse_hex(const char *hex, unsigned char *bytes, size_t size)
{
	if (strlen(hex) != 2 * size)
		return false;
	return !sodium_hex2bin(bytes, size, hex, 2 * size, NULL, NULL, NULL);
}

void write_hex_line(FILE *file, const char *label, const unsigned char *bytes, size_t size)
{
	char hex[MOST_HEX_DIGITS + 1];

	fprintf(file, "%s %s\n", label, sodium_bin2hex(hex, sizeof(hex), bytes, size));
}

bool read_hex_line(FILE *file, const char *label, unsigned char *bytes, size_t size)
{
	char found[16], hex[MOST_HEX_DIGITS + 1];

	if (fscanf(file, "%15s %128s ", found, hex) != 2)
		return false;
	return !strcmp(found, label) && parse_hex(hex, bytes, size);
}

void close_written(FILE *file, const char *path)
{
	if (ferror(file) || fclose(file))
		errx(EXIT_TROUBLE, "can't write %s: %s; make room for it", path, strerror(errno));
}
