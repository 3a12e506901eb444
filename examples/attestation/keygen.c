// SPDX-License-Identifier: MIT
/* Makes the measurer's Ed25519 keys: measurer.key, which is secret, and measurer.pub. */
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>

#include "support.h"

static FILE *create(const char *path, mode_t mode)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, mode);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		errx(EXIT_TROUBLE, "can't create %s: %s; use a directory of your own with no keys",
		     path, strerror(errno));
	return file;
}

int main(int argc, char **argv)
{
	unsigned char public_key[crypto_sign_PUBLICKEYBYTES];
	unsigned char secret_key[crypto_sign_SECRETKEYBYTES];
	FILE *public_file, *secret_file;

	if (argc != 1)
		errx(EXIT_TROUBLE, "usage: path-keygen");
	start_libsodium();
	secret_file = create("measurer.key", 0600);
	public_file = create("measurer.pub", 0644);

	crypto_sign_keypair(public_key, secret_key);
	fwrite(secret_key, 1, sizeof(secret_key), secret_file);
	write_hex_line(public_file, "public-key", public_key, sizeof(public_key));
	close_written(secret_file, "measurer.key");
	close_written(public_file, "measurer.pub");
	return 0;
}
