// SPDX-License-Identifier: MIT
/* offletctl doctor. It only reads. */
#include <glob.h>
#include <stdarg.h>

#include "common/machine/machine.h"
#include "common/util/remedy.h"
#include "options.h"
#include "output/terminal.h"

#define CPUS "/sys/devices/system/cpu"

enum verdict { OK, WARN, FAIL };

struct visit {
	struct machine machine;
	struct cpus cpus;
	int cpu; /* the one that a task would get, or else the last */
	json_t *checks;
	const char *check;
};

/* The text is "reason; remedy", or only a reason. */
printf_like(3, 4) static void note(struct visit *visit, enum verdict verdict, const char *format,
				   ...)
{
	static const char *const names[] = { "ok", "warn", "fail" };
	char text[1024], *remedy;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	remedy = verdict ? remedy_split(text) : NULL;
	json_array_append_new(visit->checks,
			      json_pack("{ss ss so so}", "check", visit->check, "verdict",
					names[verdict], "reason", report_text(text, sizeof(text)),
					"remedy",
					remedy ? report_text(remedy, sizeof(text)) : json_null()));
}

printf_like(3, 4) static size_t
	find(const struct visit *visit, glob_t *found, const char *format, ...)
{
	char pattern[PATH_MAX];
	int length = snprintf(pattern, sizeof(pattern) / 2, "%s", visit->machine.root);
	va_list args;

	va_start(args, format);
	vsnprintf(pattern + length % (sizeof(pattern) / 2), sizeof(pattern) / 2, format, args);
	va_end(args);
	return glob(pattern, GLOB_BRACE, NULL, found) ? 0 : found->gl_pathc;
}

static bool any(const struct visit *visit, const char *pattern)
{
	glob_t found cleanup(globfree) = {};

	return find(visit, &found, "%s", pattern);
}

#define READ(buffer, format, ...) \
	read_line(buffer, sizeof(buffer), "%s" format, visit->machine.root, ##__VA_ARGS__)

static void check_cores(struct visit *visit)
{
	int err = -ENODEV;

	visit->cpu = (int)visit->cpus.count - 1;
	for (int cpu = visit->cpu; err && cpu >= 0; cpu--) {
		err = cpus_check(&visit->cpus, &visit->machine, cpu);
		visit->cpu = err ? visit->cpu : cpu;
	}
	if (err && cpus_check(&visit->cpus, &visit->machine, visit->cpu))
		note(visit, FAIL, "%s", failure());
	else if (visit->cpus.kind[visit->cpu] == CPU_RESERVED)
		note(visit, OK, "CPU %d is reserved: Linux never started it", visit->cpu);
	else
		note(visit, OK, "CPU %d supports hotplug", visit->cpu);
}

static void check_firmware(struct visit *visit)
{
	if (any(visit, "/sys/firmware/devicetree/base/timer/{allwinner,fsl,hisilicon}?erratum-*"))
		note(visit, FAIL,
		     "the counter has an erratum and can misread; use `runtime: thread`");
	else if (any(visit, "/sys/firmware/devicetree/base/psci/power-domain-*"))
		note(visit, WARN,
		     "Linux manages the clusters' power, and may cut one in which only a held core runs; keep a core of that cluster online and out of deep idle");
	else if (any(visit, "/sys/firmware/devicetree/base/{psci,firmware/psci}/method"))
		note(visit, OK, "the device tree offers PSCI");
	else if (any(visit, "/sys/firmware/acpi"))
		note(visit, OK, "it boots through ACPI, which on arm64 comes with PSCI");
	else if (visit->cpus.kind[visit->cpu] == CPU_RESERVED)
		note(visit, OK,
		     "there is no PSCI, but a reserved core starts through its spin table");
	else
		note(visit, FAIL,
		     "there is no PSCI, so an unplugged core can't be restarted; reserve one with nr_cpus=%d on the kernel command line",
		     visit->cpu);
}

static void check_module(struct visit *visit)
{
	glob_t found cleanup(globfree) = {};

	if (any(visit, "/sys/module/hyplet"))
		note(visit, OK, "hyplet.ko is loaded");
	else if (find(visit, &found,
		      "{,/usr}/lib/modules/%s/{updates,updates/dkms,extra}/hyplet.ko*",
		      visit->machine.kernel))
		note(visit, OK, "hyplet.ko is installed for Linux %s", visit->machine.kernel);
	else
		note(visit, FAIL,
		     "hyplet.ko is not installed for Linux %s; install offlet-dkms and this kernel's headers",
		     visit->machine.kernel);
}

static void check_lockdown(struct visit *visit)
{
	char lockdown[128], enforce[8];
	bool locked =
		*READ(lockdown, "/sys/kernel/security/lockdown") && !strstr(lockdown, "[none]");

	if ((locked || *READ(enforce, "/sys/module/module/parameters/sig_enforce") == 'Y') &&
	    !any(visit, "/sys/module/hyplet"))
		note(visit, WARN,
		     "the kernel is locked down and loads only signed modules; enrol DKMS's key with `mokutil --import /var/lib/dkms/mok.pub`");
	else
		note(visit, OK, "nothing keeps the kernel from loading it");
}

static void check_gpio(struct visit *visit)
{
	glob_t chips cleanup(globfree) = {};
	size_t count = find(visit, &chips, "/sys/bus/gpio/devices/gpiochip*");

	for (size_t i = 0; i < count; i++) {
		const char *chip = basename(chips.gl_pathv[i]);
		struct gpio_driver driver;

		gpio_driver_of(&driver, &visit->machine, chip);
		if (driver.safe)
			note(visit, OK, "%s has the driver %s: %s", chip, driver.name, driver.note);
		else
			note(visit, WARN,
			     "%s has the driver %s, which %s; use its lines only with `runtime: thread`",
			     chip, driver.name, driver.note);
	}
	if (!count)
		note(visit, WARN,
		     "there is no GPIO chip, so tasks can have no lines; enable the board's GPIO driver");
}

/* cpufreq lists a policy's cores as "0 1 2 3". An offline core has no link to its policy. */
static void check_frequency(struct visit *visit)
{
	glob_t policies cleanup(globfree) = {};
	size_t count = find(visit, &policies, CPUS "/cpufreq/policy*");
	char related[256] = "", governor[64] = "";
	bool has_company = false;
	size_t i = 0;

	for (; i < count; i++)
		if (cpu_list_has(read_line(related, sizeof(related), "%s/related_cpus",
					   policies.gl_pathv[i]),
				 visit->cpu))
			break;
	if (i == count && (!count || visit->cpus.kind[visit->cpu] != CPU_RESERVED)) {
		note(visit, OK, "Linux doesn't change the frequency of CPU %d", visit->cpu);
		return;
	}
	/* A core that Linux never started is in no policy; take it to be in the last. */
	read_line(governor, sizeof(governor), "%s/scaling_governor",
		  policies.gl_pathv[i - (i == count)]);
	if (!strcmp(governor, "performance") || !strcmp(governor, "userspace"))
		note(visit, OK, "the %s governor keeps the frequency of CPU %d steady", governor,
		     visit->cpu);
	else
		note(visit, WARN,
		     "the %s governor ignores a held core, yet changes the clock that CPU %d shares; write performance to its scaling_governor",
		     governor, visit->cpu);

	visit->check = "cluster";
	for (int cpu = 0; cpu < (int)visit->cpus.count; cpu++)
		has_company |= cpu != visit->cpu && cpu_list_has(related, cpu) &&
			       visit->cpus.kind[cpu] <= CPU_ONLINE;
	if (has_company)
		note(visit, OK,
		     "CPU %d shares its clock with CPUs %s: keep one of them online, or cpufreq stops throttling",
		     visit->cpu, related);
	else
		note(visit, WARN,
		     "holding CPU %d leaves its cluster with no online core, so cpufreq can't throttle it when hot; use a core of another cluster",
		     visit->cpu);
}

static void check_tracing(struct visit *visit)
{
	char tracer[64], probes[4096];

	READ(tracer, "/sys/kernel/tracing/current_tracer");
	if (*tracer && strcmp(tracer, "nop") != 0)
		note(visit, WARN,
		     "the %s tracer is on, and would run on a held core inside the GPIO driver; write nop to /sys/kernel/tracing/current_tracer",
		     tracer);
	else if (*READ(probes, "/sys/kernel/tracing/kprobe_events") ||
		 *READ(probes, "/sys/kernel/debug/kprobes/list"))
		note(visit, WARN,
		     "kprobes are set, and one in a GPIO driver fails every task that uses it; remove them");
	else
		note(visit, OK,
		     *tracer ? "no tracer or kprobe is on" : "no tracer is visible to this user");
}

static void check_pcie(struct visit *visit)
{
	char policy[128];

	if (!strstr(visit->machine.compatible, "brcm,bcm2712"))
		return;
	if (strstr(READ(policy, "/sys/module/pcie_aspm/parameters/policy"), "[performance]") ||
	    !*policy)
		note(visit, OK, "PCIe power saving doesn't delay the GPIO");
	else
		note(visit, WARN,
		     "PCIe power saving delays each access to the Pi 5's GPIO; add pcie_aspm.policy=performance to the kernel command line");
}

static void show_check(const json_t *check)
{
	const char *verdict = report_string(check, "verdict");

	printf("%s%-4s%s  %-9s  %s%s%s\n",
	       colour(stdout, *verdict == 'o' ? GREEN :
			      *verdict == 'w' ? YELLOW :
						RED),
	       *verdict == 'o' ? "ok" :
	       *verdict == 'w' ? "WARN" :
				 "FAIL",
	       colour(stdout, PLAIN), report_string(check, "check"),
	       text_plain(report_string(check, "reason")).s,
	       *report_string(check, "remedy") ? "; " : "",
	       text_plain(report_string(check, "remedy")).s);
}

static int doctor_main(const struct options *options)
{
	static const struct {
		const char *name;
		void (*run)(struct visit *visit);
		bool anywhere;
	} checks[] = {
		{ "hotplug", check_cores, true }, { "firmware", check_firmware },
		{ "module", check_module },	  { "lockdown", check_lockdown },
		{ "gpio", check_gpio, true },	  { "frequency", check_frequency, true },
		{ "tracing", check_tracing },	  { "pcie", check_pcie },
	};
	auto_json json_t *results = json_array(), *report = NULL;
	struct visit visit = { .checks = results };
	const json_t *check;
	bool fit = true;
	size_t index;

	machine_read(&visit.machine, options->root ?: "");
	cpus_read(&visit.cpus, &visit.machine);
	if (!visit.cpus.count)
		return fail(-ENOENT, "%s" CPUS " lists no CPU; mount sysfs, or check --root",
			    visit.machine.root);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		visit.check = checks[i].name;
		if (visit.machine.can_hold || checks[i].anywhere)
			checks[i].run(&visit);
	}
	if (!options->json)
		printf("%s, Linux %s%s\n", text_plain(visit.machine.board).s,
		       text_plain(visit.machine.kernel).s,
		       visit.machine.emulated ? ", emulated" : "");
	json_array_foreach(results, index, check) {
		fit &= *report_string(check, "verdict") != 'f';
		if (!options->json)
			show_check(check);
	}
	report = json_pack("{sb so so sb sO}", "fit", fit, "board",
			   report_text(visit.machine.board, SIZE_MAX), "kernel",
			   report_text(visit.machine.kernel, SIZE_MAX), "emulated",
			   visit.machine.emulated, "checks", results);
	if (options->json)
		show_json(stdout, report, SHOW_INDENTED);
	return !fit;
}

const struct verb verb_doctor = {
	.name = "doctor",
	.summary = "Say whether this machine is fit; it changes nothing",
	.arguments = "",
	.options = { OPTION_ROOT, OPTION_JSON },
	.examples = { "", "--json" },
	.run = doctor_main,
};
