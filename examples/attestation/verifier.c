// SPDX-License-Identifier: MIT
/*
 * Gives out nonces, learns from quotes of good runs, and checks the quotes of others. It needs no
 * offlet, so it can run on another machine. Its files are in the working directory.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "model.h"
#include "support.h"

#define USAGE "usage: path-verifier challenge | learn QUOTE | check QUOTE"

/* Without it, two verifiers at once could both accept one nonce. It lasts until the exit. */
static void lock_directory(void)
{
	int fd = open(".", O_RDONLY);

	if (fd < 0 || flock(fd, LOCK_EX))
		errx(EXIT_TROUBLE, "can't lock this directory: %s; use one of your own",
		     strerror(errno));
}

/* This replaces the last nonce, so a good quote can't be kept back for a later challenge. */
static void challenge(void)
{
	unsigned char nonce[NONCE_SIZE];
	char hex[2 * NONCE_SIZE + 1];
	FILE *file = fopen("nonce", "w");

	if (!file)
		errx(EXIT_TROUBLE, "can't keep the nonce: %s; use a directory of your own",
		     strerror(errno));
	randombytes_buf(nonce, sizeof(nonce));
	write_hex_line(file, "nonce", nonce, sizeof(nonce));
	close_written(file, "nonce");
	puts(sodium_bin2hex(hex, sizeof(hex), nonce, sizeof(nonce)));
}

static void use_up_nonce(const struct quote *quote)
{
	unsigned char nonce[NONCE_SIZE];
	FILE *file = fopen("nonce", "r");

	if (!file || !read_hex_line(file, "nonce", nonce, sizeof(nonce)))
		refuse("no challenge is open, so the quote may be a replay; make a new challenge");
	fclose(file);
	if (memcmp(nonce, quote->nonce, sizeof(nonce)) != 0)
		refuse("the nonce is not the latest challenge's, so the quote may be a replay");
	if (unlink("nonce"))
		errx(EXIT_TROUBLE, "can't remove the nonce: %s; use a directory of your own",
		     strerror(errno));
}

static void read_public_key(unsigned char *key)
{
	FILE *file = fopen("measurer.pub", "r");

	if (!file)
		errx(EXIT_TROUBLE, "can't read measurer.pub: %s; copy the measurer's to here",
		     strerror(errno));
	if (!read_hex_line(file, "public-key", key, crypto_sign_PUBLICKEYBYTES))
		errx(EXIT_TROUBLE, "measurer.pub is no public key; copy the measurer's to here");
	fclose(file);
}

static void check_status(enum path_status status)
{
	switch (status) {
	case PATH_COMPLETE:
		return;
	case PATH_UNFINISHED:
		refuse("the path has no end: the program died, or its last call was lost");
	case PATH_LOST_CALL:
		refuse("a call was lost, so part of the path is unknown");
	case PATH_EXTRA_CALL:
		refuse("a call was repeated, or came after the path's end");
	case PATH_OVERFLOW:
		refuse("the path has over %d pairs of blocks; instrument less code", MOST_PAIRS);
	}
}

/*
 * Returns only with a quote that is genuine, fresh and whole. The signature comes first, so that a
 * forgery can't use the nonce up.
 */
static void receive_quote(const char *path, struct quote *quote)
{
	unsigned char public_key[crypto_sign_PUBLICKEYBYTES];

	read_public_key(public_key);
	quote_read(path, public_key, quote);
	use_up_nonce(quote);
	check_status(quote->status);
}

static void learn(const char *path)
{
	struct model model;
	struct quote quote;

	model_load(&model);
	receive_quote(path, &quote);
	model_learn(&model, &quote);
	model_save(&model);
	printf("learnt: %zu legal pairs\n", model.pair_count);
}

static void check(const char *path)
{
	struct model model;
	struct quote quote;

	model_load(&model);
	if (!model.pair_count)
		errx(EXIT_TROUBLE,
		     "there is no model here; give good runs to `path-verifier learn`");
	receive_quote(path, &quote);
	model_check(&model, &quote);
	puts("verified");
}

int main(int argc, char **argv)
{
	start_libsodium();
	lock_directory();
	if (argc == 2 && !strcmp(argv[1], "challenge"))
		challenge();
	else if (argc == 3 && !strcmp(argv[1], "learn"))
		learn(argv[2]);
	else if (argc == 3 && !strcmp(argv[1], "check"))
		check(argv[2]);
	else
		errx(EXIT_TROUBLE, USAGE);
	return 0;
}
