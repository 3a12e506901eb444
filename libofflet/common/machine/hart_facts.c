// SPDX-License-Identifier: MIT
#include "hart_facts.h"

#include <limits.h>

#define MOST_CPUINFO_BYTES (4U << 20)

/* An ISA string is like rv64imafdc_zicsr_sstc. This cuts it into its words. */
static bool has_extension(char *isa, const char *extension)
{
	for (const char *word; (word = strsep(&isa, "_ \t"));)
		if (!strcmp(word, extension))
			return true;
	return false;
}

/* The line "isa" has what all harts have in common, which is what Linux and the module use. */
static void read_cpuinfo(struct hart_facts *facts, const struct machine *machine)
{
	auto_free char *text = NULL;
	char path[PATH_MAX], *rest;
	size_t size;

	snprintf(path, sizeof(path), "%s/proc/cpuinfo", machine->root);
	if (read_file(path, MOST_CPUINFO_BYTES, &text, &size))
		return;
	facts->is_known_to_lack_clock = strstr(text, "sifive,u54") || strstr(text, "sifive,u74") ||
					strstr(text, "sifive,bullet0");
	rest = text;
	for (char *line; (line = strsep(&rest, "\n"));) {
		if (!strncmp(line, "isa", strlen("isa"))) {
			facts->has_sstc = has_extension(line, "sstc");
			return;
		}
	}
}

/* A device tree's numbers are big-endian, and this one may have one cell or two. */
static uint64_t read_counter_hz(const struct machine *machine)
{
	auto_free char *bytes = NULL;
	char path[PATH_MAX];
	uint64_t hz = 0;
	size_t size;

	snprintf(path, sizeof(path), "%s/sys/firmware/devicetree/base/cpus/timebase-frequency",
		 machine->root);
	if (read_file(path, sizeof(hz), &bytes, &size) || size % sizeof(uint32_t))
		return 0;
	for (size_t i = 0; i < size; i++)
		hz = hz << CHAR_BIT | (unsigned char)bytes[i];
	return hz;
}

static bool read_module_parameter(const struct machine *machine, const char *name, uint64_t *value)
{
	char text[32];

	read_line(text, sizeof(text), "%s/sys/module/hyplet/parameters/%s", machine->root, name);
	*value = strtoull(text, NULL, 10);
	return *text;
}

void hart_facts_read(struct hart_facts *facts, const struct machine *machine)
{
	glob_t switches cleanup(globfree) = {};

	*facts = (struct hart_facts){ .counter_hz = read_counter_hz(machine) };
	facts->can_be_stopped =
		machine_find_paths(machine, &switches, "/sys/devices/system/cpu/cpu[0-9]*/online");
	read_cpuinfo(facts, machine);
	facts->is_measured =
		read_module_parameter(machine, "clock_read_ns", &facts->clock_read_ns) &&
		read_module_parameter(machine, "timer_set_ns", &facts->timer_set_ns);
}
