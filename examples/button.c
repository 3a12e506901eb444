// SPDX-License-Identifier: MIT
/* hypISR: time a button in its interrupt. Usage: button LINE. Build it with -mgeneral-regs-only. */
#include <offlet/offlet.h>
#include <stdio.h>

static long pressed_ns;

static long on_press(long now_ns, long count, long unused, long unused_too)
{
	pressed_ns = now_ns;
	return 1; /* wake the program */
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("usage: button LINE\n", stderr);
		return 1;
	}
	if (hyp_map(&pressed_ns, sizeof(pressed_ns)) ||
	    hyp_assign_edge(argv[1], HYP_RISING, on_press) || hyp_wait()) {
		fprintf(stderr, "%s\n", hyp_error());
		return 1;
	}
	printf("pressed; the program heard of it %ld ns after the hyplet\n",
	       hyp_gettime() - pressed_ns);
	return 0;
}
