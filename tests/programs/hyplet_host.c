// SPDX-License-Identifier: MIT
/*
 * The services, for a hyplet that tests/hosted.py calls directly. That lets a test do what no
 * simulation does: call it late, give it a NaN, or start its count at 2^32.
 */
#include <offlet/hyplet.h>
#include <string.h>

extern struct hyp_declaration __start_hyp_declarations[], __stop_hyp_declarations[];

const struct hyp_declaration *host_find(const char *name);

double host_period_ns;
long host_next_ns, host_last_set_ns, host_rows;

const struct hyp_declaration *host_find(const char *name)
{
	for (struct hyp_declaration *at = __start_hyp_declarations; at != __stop_hyp_declarations;
	     at++)
		if (at->address && !strcmp(at->name, name))
			return at;
	return NULL;
}

double hyp_period_ns(void)
{
	return host_period_ns;
}

long hyp_last_set_ns(void)
{
	return host_last_set_ns;
}

void hyp_next(long at_ns)
{
	host_next_ns = at_ns;
}

void hyp_emit(void)
{
	host_rows++;
}

void hyp_print_integers(const char *format, ...)
{
}
