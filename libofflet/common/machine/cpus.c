// SPDX-License-Identifier: MIT
/* Which cores there are, and which of them could be held. */
#include "machine.h"
#include "pi_config.h"

#define CPU_DIRECTORY "%s/sys/devices/system/cpu"

bool cpu_list_has(const char *list, unsigned int cpu)
{
	while (*list >= '0' && *list <= '9') {
		char *end;
		unsigned long first = strtoul(list, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (cpu >= first && cpu <= last)
			return true;
		list = *end ? end + 1 : end;
	}
	return false;
}

/*
 * sysfs shows a core that was never started just like one that was unplugged. But any core that
 * Linux has run on has counted some softirqs, and every possible core has a column of those.
 */
static void find_never_started(bool *never, const struct machine *machine)
{
	auto_free char *table = NULL, *path = NULL;
	char *rest;
	size_t size;

	if (asprintf(&path, "%s/proc/softirqs", machine->root) < 0)
		path = NULL;
	if (!path || read_file(path, 1 << 20, &table, &size))
		return;
	memset(never, true, HYPLET_MAX_CPUS);
	for (rest = strchr(table, ':'); rest; rest = strchr(rest, ':')) {
		rest++;
		for (unsigned int cpu = 0; *rest == ' ' && cpu < HYPLET_MAX_CPUS; cpu++) {
			const char *start = rest;

			never[cpu] &= !strtoull(rest, &rest, 10);
			if (rest == start)
				break;
		}
	}
}

/*
 * This finds the cores that nr_cpus= hides. On RISC-V the module can't hold such a hart, and the
 * nodes are no count of CPUs either: SiFive's chips describe a monitor hart that Linux never gets.
 */
static unsigned int count_in_device_tree(const struct machine *machine)
{
	glob_t found cleanup(globfree) = {};

	if (machine->is_riscv)
		return 0;
	return machine_find_paths(machine, &found, "/sys/firmware/devicetree/base/cpus/cpu@*");
}

/* One more than the last number in a list such as "0,2-7". */
static unsigned int cpu_list_end(const char *list)
{
	const char *last = list + strlen(list);

	while (last > list && last[-1] != ',' && last[-1] != '-')
		last--;
	return strtoul(last, NULL, 10) + 1;
}

void cpus_read(struct cpus *cpus, const struct machine *machine)
{
	char present[1024], online[1024], possible[1024];
	unsigned int described = count_in_device_tree(machine), end;
	bool never[HYPLET_MAX_CPUS] = {};

	read_line(present, sizeof(present), CPU_DIRECTORY "/present", machine->root);
	read_line(online, sizeof(online), CPU_DIRECTORY "/online", machine->root);
	read_line(possible, sizeof(possible), CPU_DIRECTORY "/possible", machine->root);
	if (strcmp(online, present) != 0)
		find_never_started(never, machine);

	memset(cpus, 0, sizeof(*cpus));
	end = cpu_list_end(present);
	for (unsigned int cpu = 0; (cpu < end || cpu < described) && cpu < HYPLET_MAX_CPUS; cpu++) {
		if (cpu_list_has(online, cpu)) {
			bool can_unplug =
				path_exists(CPU_DIRECTORY "/cpu%u/online", machine->root, cpu);

			cpus->kind[cpu] = can_unplug ? CPU_ONLINE : CPU_FIXED;
			cpus->online++;
		} else if (cpu_list_has(present, cpu)) {
			cpus->kind[cpu] = never[cpu] ? CPU_RESERVED : CPU_OFFLINE;
		} else if (cpu < described && !cpu_list_has(possible, cpu)) {
			cpus->kind[cpu] = CPU_RESERVED; /* hidden by nr_cpus= */
		}
		if (cpus->kind[cpu] != CPU_ABSENT)
			cpus->count = cpu + 1;
	}
}

bool cpus_is_online(const struct cpus *cpus, unsigned int cpu)
{
	return cpus->kind[cpu] == CPU_ONLINE || cpus->kind[cpu] == CPU_FIXED;
}

/*
 * A Pi 5's own firmware powers a core off and can't power it on again. Upstream TF-A can, and an
 * armstub= line in config.txt is taken to mean that it is installed.
 */
static bool is_stock_pi5(const struct machine *machine)
{
	return strstr(machine->compatible, "brcm,bcm2712") && !pi5_config_has_armstub(machine);
}

/* Firmware with a spin table in place of PSCI can start each core only once. */
static bool has_spin_table(const struct machine *machine)
{
	char method[32];

	read_line(method, sizeof(method),
		  "%s/sys/firmware/devicetree/base/cpus/cpu@1/enable-method", machine->root);
	return !strcmp(method, "spin-table");
}

int cpus_check(const struct cpus *cpus, const struct machine *machine, unsigned int cpu)
{
	enum cpu_kind kind = cpu < HYPLET_MAX_CPUS ? cpus->kind[cpu] : CPU_ABSENT;

	if (!machine->can_hold)
		return fail(
			-EOPNOTSUPP,
			"only an arm64 or riscv64 machine can hold a core; use `runtime: thread`, `offletctl simulate` or tools/lab");
	if (kind == CPU_ABSENT)
		return fail(-ENODEV, "there is no CPU %u; this machine has CPUs 0 to %u", cpu,
			    cpus->count - 1);
	if (has_spin_table(machine) &&
	    (kind != CPU_RESERVED || path_exists(CPU_DIRECTORY "/cpu%u", machine->root, cpu)))
		return fail(
			-EOPNOTSUPP,
			"this firmware has no PSCI, so it can't restart CPU %u; add nr_cpus=%u to the kernel command line to reserve CPU %u",
			cpu, cpus->count - 1, cpus->count - 1);
	if (kind == CPU_RESERVED)
		return 0;
	if (is_stock_pi5(machine))
		return fail(
			-EOPNOTSUPP,
			"a Pi 5's stock firmware never brings an unplugged core back; add maxcpus=3 to /boot/firmware/cmdline.txt and reboot");
	if (kind != CPU_OFFLINE && cpus->online == 1)
		return fail(
			-EBUSY,
			"CPU %u is the last online core, which Linux needs; use another cpu, or share one that is held",
			cpu);
	if (kind == CPU_FIXED && machine->is_riscv)
		return fail(
			-EOPNOTSUPP,
			"Linux can't unplug CPU %u; use a kernel with CONFIG_HOTPLUG_CPU, and firmware with SBI's HSM extension",
			cpu);
	if (kind == CPU_FIXED)
		return fail(
			-EOPNOTSUPP,
			"Linux can't unplug CPU %u; use another cpu, or a kernel with CONFIG_HOTPLUG_CPU",
			cpu);
	return 0;
}
