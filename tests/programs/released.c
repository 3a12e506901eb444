// SPDX-License-Identifier: MIT
/*
 * A program that uses only the first release's API, since the tests build it from tests/frozen.
 * All its hyplets run on CPU 1.
 */
#include "check.h"

#define CPU 1
#define BUDGET_NS 200000
#define PERIOD_NS 20000000
#define CYCLES 3

enum { MULTIPLY };

static long count;

static long step(long now_ns, long cycle, long unused, long unused_too)
{
	if (++count == CYCLES) {
		hyp_print("counted to %ld\n", count);
		hyp_wake();
	}
	return 0;
}

static void run_hyplet(void)
{
	struct {
		struct hyp_status status;
		long after; /* a library with a larger status would overwrite this */
	} guarded = { .after = -1 };

	count = 0;
	if (hyp_assign_periodic(CPU, step, PERIOD_NS)) {
		printf("refused: %s\n", hyp_error());
		return;
	}
	CHECK(!hyp_wait() && !hyp_status(step, &guarded.status) && guarded.after == -1);
	CHECK(guarded.status.running && guarded.status.cycles >= CYCLES - 1);
	CHECK(!guarded.status.faults && !guarded.status.runaways && !guarded.status.reason);
	CHECK(print_hyp() == 1 && !hyp_unassign_offlet(step));
}

/* Runs a hyplet for each line of input, so that a test can upgrade offlet in between. */
static void on_request(const char *unused)
{
	char line[16];

	CHECK(!hyp_map(&count, sizeof(count)) && !hyp_set_budget(BUDGET_NS));
	while (fgets(line, sizeof(line), stdin))
		run_hyplet();
}

static long multiply(long a, long b, long unused, long unused_too)
{
	return a * b;
}

static void serve(const char *unused)
{
	struct hyp_server *server;

	CHECK(!hyp_set_budget(BUDGET_NS) && !hyp_server_new("products", &server));
	CHECK(!hyp_server_publish(server, MULTIPLY, multiply));
	CHECK(!hyp_server_start(server, CPU, NULL, NULL));
	pause();
}

static void ask(const char *unused)
{
	struct hyp_client *client;
	long product;

	CHECK(!hyp_client_open("products", &client));
	CHECK(!hyp_client_call(client, MULTIPLY, 6, 7, 0, 0, &product) && product == 42);
	hyp_client_close(client);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "on-request", on_request }, { "serve", serve }, { "ask", ask }, {}
	};

	return run_scenario(scenarios, argc, argv);
}
