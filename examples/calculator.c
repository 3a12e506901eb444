// SPDX-License-Identifier: MIT
/* hypRPC: `calculator` serves, and `calculator A B` calls it. On arm64, use -mgeneral-regs-only. */
#include <offlet/offlet.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MULTIPLY };

static long multiply(long a, long b, long unused, long unused_too)
{
	return a * b;
}

static int serve(void)
{
	struct hyp_server *server;

	return hyp_server_new("calculator", &server) ||
	       hyp_server_publish(server, MULTIPLY, multiply) ||
	       hyp_server_start(server, HYP_SAME_CPU, NULL, NULL) || pause();
}

static int call(long a, long b)
{
	struct hyp_client *client;
	long product;

	return hyp_client_open("calculator", &client) ||
	       hyp_client_call(client, MULTIPLY, a, b, 0, 0, &product) ||
	       printf("%ld\n", product) < 0;
}

int main(int argc, char **argv)
{
	int failed;

	if (argc == 3)
		failed = call(strtol(argv[1], NULL, 0), strtol(argv[2], NULL, 0));
	else
		failed = serve();
	if (failed) {
		fprintf(stderr, "%s\n", hyp_error());
		return 1;
	}
	return 0;
}
