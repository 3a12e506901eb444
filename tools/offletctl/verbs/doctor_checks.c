// SPDX-License-Identifier: MIT
#include "doctor_checks.h"

#include <glob.h>
#include <limits.h>
#include <stdarg.h>

#include "common/util/remedy.h"

#define CPUS "/sys/devices/system/cpu"

enum verdict { OK, WARN, FAIL };

struct survey {
	struct machine machine;
	struct cpus cpus;
	int cpu; /* the one that a task would get, or else the last */
	json_t *checks; /* their results so far */
	const char *check; /* the name of the one in progress */
};

/* The text is "reason; remedy", or only a reason. */
printf_like(3, 4) static void note(struct survey *survey, enum verdict verdict, const char *format,
				   ...)
{
	static const char *const names[] = { "ok", "warn", "fail" };
	char text[1024], *remedy;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	remedy = verdict == OK ? NULL : remedy_split(text);
	json_array_append_new(survey->checks,
			      json_pack("{ss ss so so}", "check", survey->check, "verdict",
					names[verdict], "reason", report_text(text, sizeof(text)),
					"remedy",
					remedy ? report_text(remedy, sizeof(text)) : json_null()));
}

/* Globs under the root of the machine that is being examined, and returns the number of matches. */
printf_like(3, 4) static size_t
	find_paths(const struct survey *survey, glob_t *found, const char *format, ...)
{
	char below_root[PATH_MAX / 2], pattern[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(below_root, sizeof(below_root), format, args);
	va_end(args);
	if (snprintf(pattern, sizeof(pattern), "%s%s", survey->machine.root, below_root) >=
	    PATH_MAX)
		return 0;
	return glob(pattern, GLOB_BRACE, NULL, found) ? 0 : found->gl_pathc;
}

static bool has_path(const struct survey *survey, const char *pattern)
{
	glob_t found cleanup(globfree) = {};

	return find_paths(survey, &found, "%s", pattern);
}

#define READ_UNDER_ROOT(buffer, format, ...) \
	read_line(buffer, sizeof(buffer), "%s" format, survey->machine.root, ##__VA_ARGS__)

/* The highest core that can be taken from Linux, or else the last */
static int choose_cpu(const struct survey *survey)
{
	int last = (int)survey->cpus.count - 1;

	for (int cpu = last; cpu >= 0; cpu--)
		if (!cpus_check(&survey->cpus, &survey->machine, cpu))
			return cpu;
	return last;
}

static void check_cores(struct survey *survey)
{
	if (cpus_check(&survey->cpus, &survey->machine, survey->cpu))
		note(survey, FAIL, "%s", failure());
	else if (survey->cpus.kind[survey->cpu] == CPU_RESERVED)
		note(survey, OK, "CPU %d is reserved: Linux never started it", survey->cpu);
	else
		note(survey, OK, "CPU %d supports hotplug", survey->cpu);
}

static void check_firmware(struct survey *survey)
{
	if (has_path(survey,
		     "/sys/firmware/devicetree/base/timer/{allwinner,fsl,hisilicon}?erratum-*"))
		note(survey, FAIL,
		     "the counter has an erratum and can misread; use `runtime: thread`");
	else if (has_path(survey, "/sys/firmware/devicetree/base/psci/power-domain-*"))
		note(survey, WARN,
		     "Linux manages the clusters' power, and may cut one in which only a held core runs; keep a core of that cluster online and out of deep idle");
	else if (has_path(survey, "/sys/firmware/devicetree/base/{psci,firmware/psci}/method"))
		note(survey, OK, "the device tree offers PSCI");
	else if (has_path(survey, "/sys/firmware/acpi"))
		note(survey, OK, "it boots through ACPI, which on arm64 comes with PSCI");
	else if (survey->cpus.kind[survey->cpu] == CPU_RESERVED)
		note(survey, OK,
		     "there is no PSCI, but a reserved core starts through its spin table");
	else
		note(survey, FAIL,
		     "there is no PSCI, so an unplugged core can't be restarted; reserve one with nr_cpus=%d on the kernel command line",
		     survey->cpu);
}

static void check_module(struct survey *survey)
{
	glob_t found cleanup(globfree) = {};

	if (has_path(survey, "/sys/module/hyplet"))
		note(survey, OK, "hyplet.ko is loaded");
	else if (find_paths(survey, &found,
			    "{,/usr}/lib/modules/%s/{updates,updates/dkms,extra}/hyplet.ko*",
			    survey->machine.kernel))
		note(survey, OK, "hyplet.ko is installed for Linux %s", survey->machine.kernel);
	else
		note(survey, FAIL,
		     "hyplet.ko is not installed for Linux %s; install offlet-dkms and this kernel's headers",
		     survey->machine.kernel);
}

static void check_lockdown(struct survey *survey)
{
	char lockdown[128], enforce[8];
	bool locked = *READ_UNDER_ROOT(lockdown, "/sys/kernel/security/lockdown") &&
		      !strstr(lockdown, "[none]");

	if ((locked ||
	     *READ_UNDER_ROOT(enforce, "/sys/module/module/parameters/sig_enforce") == 'Y') &&
	    !has_path(survey, "/sys/module/hyplet"))
		note(survey, WARN,
		     "the kernel is locked down and loads only signed modules; enrol DKMS's key with `mokutil --import /var/lib/dkms/mok.pub`");
	else
		note(survey, OK, "nothing keeps the kernel from loading it");
}

static void check_gpio(struct survey *survey)
{
	glob_t chips cleanup(globfree) = {};
	size_t count = find_paths(survey, &chips, "/sys/bus/gpio/devices/gpiochip*");

	for (size_t i = 0; i < count; i++) {
		const char *chip = basename(chips.gl_pathv[i]);
		struct gpio_driver driver;

		gpio_driver_of(&driver, &survey->machine, chip);
		if (driver.safe)
			note(survey, OK, "%s has the driver %s: %s", chip, driver.name,
			     driver.note);
		else
			note(survey, WARN,
			     "%s has the driver %s, which %s; use its lines only with `runtime: thread`",
			     chip, driver.name, driver.note);
	}
	if (!count)
		note(survey, WARN,
		     "there is no GPIO chip, so tasks can have no lines; enable the board's GPIO driver");
}

static void check_governor(struct survey *survey, const char *policy)
{
	char governor[64];

	read_line(governor, sizeof(governor), "%s/scaling_governor", policy);
	if (!strcmp(governor, "performance") || !strcmp(governor, "userspace"))
		note(survey, OK, "the %s governor keeps the frequency of CPU %d steady", governor,
		     survey->cpu);
	else
		note(survey, WARN,
		     "the %s governor ignores a held core, yet changes the clock that CPU %d shares; write performance to its scaling_governor",
		     governor, survey->cpu);
}

/* @cluster lists the cores that share a clock. */
static void check_cluster(struct survey *survey, const char *cluster)
{
	bool has_company = false;

	survey->check = "cluster";
	for (int cpu = 0; cpu < (int)survey->cpus.count; cpu++) {
		enum cpu_kind kind = survey->cpus.kind[cpu];

		if (cpu != survey->cpu && cpu_list_has(cluster, cpu) && kind != CPU_OFFLINE &&
		    kind != CPU_RESERVED)
			has_company = true;
	}
	if (has_company)
		note(survey, OK,
		     "CPU %d shares its clock with CPUs %s: keep one of them online, or cpufreq stops throttling",
		     survey->cpu, cluster);
	else
		note(survey, WARN,
		     "holding CPU %d leaves its cluster with no online core, so cpufreq can't throttle it when hot; use a core of another cluster",
		     survey->cpu);
}

/* An offline core has no link to its cpufreq policy, so this searches each policy's list. */
static void check_frequency(struct survey *survey)
{
	glob_t policies cleanup(globfree) = {};
	size_t count = find_paths(survey, &policies, CPUS "/cpufreq/policy*");
	/* A core that Linux never started is in no policy. Take it to be in the last. */
	bool takes_last = survey->cpus.kind[survey->cpu] == CPU_RESERVED;

	for (size_t i = 0; i < count; i++) {
		char cluster[256];

		read_line(cluster, sizeof(cluster), "%s/related_cpus", policies.gl_pathv[i]);
		if (cpu_list_has(cluster, survey->cpu) || (takes_last && i == count - 1)) {
			check_governor(survey, policies.gl_pathv[i]);
			check_cluster(survey, cluster);
			return;
		}
	}
	note(survey, OK, "Linux doesn't change the frequency of CPU %d", survey->cpu);
}

static void check_tracing(struct survey *survey)
{
	char tracer[64], probes[4096];

	READ_UNDER_ROOT(tracer, "/sys/kernel/tracing/current_tracer");
	if (*tracer && strcmp(tracer, "nop") != 0)
		note(survey, WARN,
		     "the %s tracer is on, and would run on a held core inside the GPIO driver; write nop to /sys/kernel/tracing/current_tracer",
		     tracer);
	else if (*READ_UNDER_ROOT(probes, "/sys/kernel/tracing/kprobe_events") ||
		 *READ_UNDER_ROOT(probes, "/sys/kernel/debug/kprobes/list"))
		note(survey, WARN,
		     "kprobes are set, and one in a GPIO driver fails every task that uses it; remove them");
	else if (*tracer)
		note(survey, OK, "no tracer or kprobe is on");
	else
		note(survey, OK, "no tracer is visible to this user");
}

static void check_pcie(struct survey *survey)
{
	char policy[128];

	if (!strstr(survey->machine.compatible, "brcm,bcm2712"))
		return;
	if (strstr(READ_UNDER_ROOT(policy, "/sys/module/pcie_aspm/parameters/policy"),
		   "[performance]") ||
	    !*policy)
		note(survey, OK, "PCIe power saving doesn't delay the GPIO");
	else
		note(survey, WARN,
		     "PCIe power saving delays each access to the Pi 5's GPIO; add pcie_aspm.policy=performance to the kernel command line");
}

struct check {
	const char *name;
	void (*run)(struct survey *survey);
	bool is_for_any_machine; /* even one that can't hold a core */
};

static const struct check all_checks[] = {
	{ .name = "hotplug", .run = check_cores, .is_for_any_machine = true },
	{ .name = "firmware", .run = check_firmware },
	{ .name = "module", .run = check_module },
	{ .name = "lockdown", .run = check_lockdown },
	{ .name = "gpio", .run = check_gpio, .is_for_any_machine = true },
	{ .name = "frequency", .run = check_frequency, .is_for_any_machine = true },
	{ .name = "tracing", .run = check_tracing },
	{ .name = "pcie", .run = check_pcie },
};

int doctor_examine(const struct machine *machine, json_t *results)
{
	struct survey survey = { .machine = *machine, .checks = results };

	cpus_read(&survey.cpus, machine);
	if (!survey.cpus.count)
		return fail(-ENOENT, "%s" CPUS " lists no CPU; mount sysfs, or check --root",
			    machine->root);
	survey.cpu = choose_cpu(&survey);
	for (size_t i = 0; i < ARRAY_SIZE(all_checks); i++) {
		survey.check = all_checks[i].name;
		if (machine->can_hold || all_checks[i].is_for_any_machine)
			all_checks[i].run(&survey);
	}
	return 0;
}
