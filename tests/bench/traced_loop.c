// SPDX-License-Identifier: MIT
/* A loop of one instrumented block. The plugin counts the instructions from marker to marker. */
#include <err.h>
#include <offlet/offlet.h>

#include "../../examples/attestation/hook.h"
#include "marker.h"

#define ROUNDS 3000

static __attribute__((noinline)) void go_round(void)
{
	for (int i = 0; i < ROUNDS; i++)
		mark();
}

/* Its own blocks would come before the path's beginning, and after its end. */
__attribute__((no_sanitize_coverage)) int main(void)
{
	if (path_begin())
		errx(1, "%s", hyp_error());
	go_round();
	path_end();
	return 0;
}
