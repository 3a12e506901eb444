// SPDX-License-Identifier: MIT
/* Each access to a GPIO chip crosses a bus, and a read waits for the answer. */
#include "touch.h"

static struct bus {
	FILE *report;
	bool in_cycle;
	unsigned int reads, writes;
} bus;

void bus_begin(FILE *report)
{
	bus = (struct bus){ report };
}

void bus_access(const struct access *access)
{
	if (!access->is_gpio)
		return;
	if (access->is_store)
		bus.writes++;
	else
		bus.reads++;
}

void bus_cycle(void)
{
	if (bus.in_cycle)
		fprintf(bus.report, "{\"record\": \"cycle\", \"reads\": %u, \"writes\": %u}\n",
			bus.reads, bus.writes);
	bus = (struct bus){ bus.report, .in_cycle = true };
}
