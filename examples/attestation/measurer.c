// SPDX-License-Identifier: MIT
/*
 * Measures one run of another user's program, and signs a quote of it. Each run has a measurer of
 * its own, so there is no state to reset, and an earlier run's client can't reach this one's tally.
 */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate.h"
#include "protocol.h"
#include "support.h"
#include "tally.h"

#define USAGE "usage: path-measurer same|held KEY USER NONCE QUOTE"
/* A call takes microseconds at most, but an emulator may pause its CPU for far longer. */
#define BUDGET_NS 100000000

enum argument { ARG_WHERE = 1, ARG_KEY, ARG_USER, ARG_NONCE, ARG_QUOTE, ARG_COUNT };

static int parse_where(const char *where)
{
	if (!strcmp(where, "same"))
		return HYP_SAME_CPU;
	if (!strcmp(where, "held"))
		return HYP_ANY_CPU;
	errx(EXIT_TROUBLE, "the hyplet can't run on '%s'; " USAGE, where);
}

/* Finds what it can without reading the key, since the program shouldn't run in vain. */
static FILE *open_key(const char *path)
{
	FILE *file = fopen(path, "r");
	struct stat status;

	if (!file || fstat(fileno(file), &status))
		errx(EXIT_TROUBLE, "can't read %s: %s; make a key with path-keygen, as this user",
		     path, strerror(errno));
	if (status.st_size != crypto_sign_SECRETKEYBYTES)
		errx(EXIT_TROUBLE, "%s is no secret key; name the .key that path-keygen made",
		     path);
	if (status.st_uid != geteuid() || status.st_mode & (S_IRWXG | S_IRWXO))
		errx(EXIT_TROUBLE, "others can get at %s; make a new key with path-keygen", path);
	return file;
}

/* It must be new, so that a slip on the command line can't overwrite the key. */
static FILE *create_quote(const char *path)
{
	FILE *file = fopen(path, "wx");

	if (!file)
		errx(EXIT_TROUBLE, "can't create %s: %s; name a new file for the quote", path,
		     strerror(errno));
	return file;
}

static struct hyp_server *start_server(int cpu, struct gate *gate)
{
	struct hyp_server *server;
	int err = hyp_server_new(MEASURER_NAME, &server);

	if (err == -EADDRINUSE)
		errx(EXIT_TROUBLE, "another measurer is running; let it finish, or stop it");
	if (err || hyp_set_budget(BUDGET_NS) || tally_publish(server) ||
	    hyp_server_start(server, cpu, gate_admit, gate))
		errx(EXIT_TROUBLE, "%s", hyp_error());
	return server;
}

/* The key comes into memory only here, when there is no hyplet any more. */
static void sign(FILE *output, const struct quote *quote, FILE *key_file)
{
	unsigned char key[crypto_sign_SECRETKEYBYTES];

	/* Unlike fread(), this leaves no copy in a buffer. */
	if (read(fileno(key_file), key, sizeof(key)) != sizeof(key))
		errx(EXIT_TROUBLE, "can't read the whole key; make a new one with path-keygen");
	quote_write(output, quote, key);
	sodium_memzero(key, sizeof(key));
}

int main(int argc, char **argv)
{
	struct hyp_server *server;
	FILE *key_file, *output;
	struct quote quote;
	struct gate gate;
	int cpu;

	if (argc != ARG_COUNT)
		errx(EXIT_TROUBLE, USAGE);
	start_libsodium();
	cpu = parse_where(argv[ARG_WHERE]);
	key_file = open_key(argv[ARG_KEY]);
	gate_init(&gate, argv[ARG_USER]);
	/* The nonce comes before the run, so the run is later than the challenge. */
	if (!parse_hex(argv[ARG_NONCE], quote.nonce, sizeof(quote.nonce)))
		errx(EXIT_TROUBLE, "'%s' is no nonce; give what `path-verifier challenge` prints",
		     argv[ARG_NONCE]);
	output = create_quote(argv[ARG_QUOTE]);

	/* If the hyplet faults or runs away, its signal ends this process, and nothing is signed.
	 */
	server = start_server(cpu, &gate);
	puts("ready");
	fflush(stdout);
	gate_await_exit(&gate);
	hyp_server_free(server);

	quote.identity = gate.identity;
	tally_copy(&quote);
	sign(output, &quote, key_file);
	close_written(output, argv[ARG_QUOTE]);
	return 0;
}
