// SPDX-License-Identifier: MIT
#include "doctor_checks.h"

#include <limits.h>
#include <stdarg.h>

#include "client/fetch.h"
#include "common/machine/cpu_choice.h"
#include "common/machine/dram_clock.h"
#include "common/machine/hart_facts.h"
#include "common/machine/kernel_fitness.h"
#include "common/machine/key_state.h"
#include "common/machine/partition_node.h"
#include "common/util/remedy.h"
#include "common/util/text.h"
#include "encrypt/secrecy.h"
#include "output/partition_text.h"

#define CPUS "/sys/devices/system/cpu"

/* From this tick on, a short call's length or a cycle's lateness is mostly rounding. */
#define COARSE_TICK_NS 500

enum verdict { OK, WARN, FAIL };

struct survey {
	struct machine machine;
	struct cpus cpus;
	struct kernel_config kernel_config;
	struct hart_facts harts; /* only on RISC-V */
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

static bool has_path(const struct survey *survey, const char *pattern)
{
	glob_t found cleanup(globfree) = {};

	return machine_find_paths(&survey->machine, &found, "%s", pattern);
}

#define READ_UNDER_ROOT(buffer, format, ...) \
	read_line(buffer, sizeof(buffer), "%s" format, survey->machine.root, ##__VA_ARGS__)

static int choose_cpu(const struct survey *survey)
{
	bool is_candidate[HYPLET_MAX_CPUS] = {};
	int chosen;

	for (unsigned int cpu = 0; cpu < survey->cpus.count; cpu++)
		is_candidate[cpu] = !cpus_check(&survey->cpus, &survey->machine, cpu);
	chosen = cpus_choose(&survey->cpus, &survey->machine, is_candidate);
	if (chosen < 0)
		return (int)survey->cpus.count - 1;
	return chosen;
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

static void warn_of_cluster_power(struct survey *survey)
{
	note(survey, WARN,
	     "Linux manages the clusters' power, and may cut one in which only a held core runs; keep a core of that cluster online and out of deep idle");
}

static void check_arm64_firmware(struct survey *survey)
{
	if (has_path(survey,
		     "/sys/firmware/devicetree/base/timer/{allwinner,fsl,hisilicon}?erratum-*"))
		note(survey, FAIL,
		     "the counter has an erratum and can misread; use `runtime: thread`");
	else if (has_path(survey, "/sys/firmware/devicetree/base/psci/power-domain-*"))
		warn_of_cluster_power(survey);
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

/* Linux doesn't list the firmware's extensions, but with no HSM it offers to unplug no hart. */
static void check_riscv_firmware(struct survey *survey)
{
	const struct kernel_config *config = &survey->kernel_config;

	if (!survey->harts.can_be_stopped && config->is_known && config->has_hotplug_cpu)
		note(survey, FAIL,
		     "the firmware lacks SBI's HSM extension, so it can't start or stop a hart; install OpenSBI 0.7 or later");
	else if (!survey->harts.can_be_stopped)
		note(survey, WARN,
		     "Linux can unplug no hart, so nothing shows that the firmware has SBI's HSM extension; see that `dmesg` says \"SBI HSM extension detected\"");
	else if (has_path(survey, "/sys/firmware/devicetree/base/cpus/domain-idle-states"))
		warn_of_cluster_power(survey);
	else
		note(survey, OK, "it starts and stops harts through SBI's HSM extension");
}

static void check_firmware(struct survey *survey)
{
	if (survey->machine.is_riscv)
		check_riscv_firmware(survey);
	else
		check_arm64_firmware(survey);
}

static void check_hart_counter(struct survey *survey)
{
	uint64_t hz = survey->harts.counter_hz, tick_ns;

	if (!hz) {
		note(survey, OK, "no device tree gives its rate, but each task's report does");
		return;
	}
	tick_ns = (NSEC_PER_SEC + hz - 1) / hz;
	if (tick_ns >= COARSE_TICK_NS)
		note(survey, WARN,
		     "it ticks only every %s, so deadlines and all measured times are rounded to that; choose periods that are multiples of it",
		     text_duration((double)tick_ns).s);
	else
		note(survey, OK, "it ticks every %s", text_duration((double)tick_ns).s);
}

static void check_hart_clock(struct survey *survey)
{
	const struct hart_facts *harts = &survey->harts;

	if (harts->is_measured && harts->clock_read_ns)
		note(survey, WARN,
		     "each reading traps to firmware and takes %s, which admission counts, and by which a cycle may start late; call hyp_gettime() sparingly, since it counts against a budget",
		     text_duration((double)harts->clock_read_ns).s);
	else if (harts->is_measured)
		note(survey, OK, "a hart reads it without firmware");
	else if (harts->is_known_to_lack_clock)
		note(survey, WARN,
		     "on SiFive's U54 and U74 each reading traps to firmware; to see what that costs, run `sudo modprobe hyplet` and ask again");
	else
		note(survey, OK,
		     "whether a reading traps to firmware is not known until hyplet.ko is loaded");
}

static void check_hart_timer(struct survey *survey)
{
	const struct hart_facts *harts = &survey->harts;

	if (harts->is_measured && harts->timer_set_ns)
		note(survey, OK,
		     "with no Sstc, setting it is a call to firmware and takes about %s, which admission counts",
		     text_duration((double)harts->timer_set_ns).s);
	else if (harts->is_measured || harts->has_sstc)
		note(survey, OK, "with Sstc, a hart sets it without firmware");
	else
		note(survey, OK,
		     "with no Sstc, setting it is a call to firmware, which hyplet.ko times as it loads");
}

/* Most tasks have a rate, so the lack of these is no warning. */
static void check_hart_interrupts(struct survey *survey)
{
	note(survey, OK,
	     "online hyplets, same-core hypRPC and routed interrupts are not available on RISC-V, so a task needs a rate and a held core");
}

/* Only the daemon can read how the partition is. It is not started for this. */
static void check_partition(struct survey *survey)
{
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *status = NULL;
	struct partition_node node;
	const json_t *partition;

	partition_node_read(&node, &survey->machine);
	if (!node.exists)
		return;
	if (!*survey->machine.root)
		status = fetch_status_if_up(&bus);
	partition = report_get(status, "partition");
	if (!json_is_object(partition))
		note(survey, WARN,
		     "the device tree has one, but offletd doesn't say how it is; run `systemctl restart offletd` on that machine, and ask there again");
	else if (*partition_complaint(partition).s)
		note(survey, report_is_trouble(partition) ? FAIL : WARN, "%s",
		     partition_complaint(partition).s);
	else
		note(survey, OK, "%s", partition_text(partition).s);
}

/* hyplet.ko builds without these two options, but some of offlet doesn't work. */
static void check_kernel_options(struct survey *survey)
{
	const struct kernel_config *config = &survey->kernel_config;
	bool lacks_hotplug =
		!config->has_hotplug_cpu && survey->cpus.kind[survey->cpu] != CPU_RESERVED;

	if (lacks_hotplug)
		note(survey, FAIL,
		     "this kernel lacks CONFIG_HOTPLUG_CPU, so it can't unplug a core; reserve one with %s=%d on the kernel command line",
		     survey->machine.is_riscv ? "maxcpus" : "nr_cpus", survey->cpu);
	if (!config->has_gpio_cdev)
		note(survey, WARN,
		     "this kernel lacks CONFIG_GPIO_CDEV, so tasks can have no lines; install one that has it");
	else if (!lacks_hotplug)
		note(survey, OK, "its version and configuration suit offlet");
}

static void check_kernel(struct survey *survey)
{
	if (kernel_check(&survey->kernel_config, &survey->machine))
		note(survey, FAIL, "%s", failure());
	else if (survey->kernel_config.is_known)
		check_kernel_options(survey);
	else
		note(survey, OK,
		     "it is new enough, but neither /proc/config.gz nor /boot gives its configuration");
}

static void check_module(struct survey *survey)
{
	glob_t found cleanup(globfree) = {};

	/* check_kernel() has given the cause, and no package would help. */
	if (kernel_check(&survey->kernel_config, &survey->machine))
		return;
	if (has_path(survey, "/sys/module/hyplet"))
		note(survey, OK, "hyplet.ko is loaded");
	else if (machine_find_paths(
			 &survey->machine, &found,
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

/* Until a key is loaded there is no secret, and so nothing to warn of. */
static void check_secrets(struct survey *survey)
{
	char id[KEY_ID_TEXT_SIZE];
	enum key_state state = key_state_read(survey->machine.root, id);
	struct secrecy secrecy = secrecy_of(&survey->machine);

	if (state == KEY_UNSUPPORTED)
		note(survey, OK,
		     "encrypted hyplets can't run, since this kernel lacks CONFIG_CRYPTO_LIB_CHACHA20POLY1305");
	else if (state == KEY_NOT_LOADED)
		note(survey, OK, "no key is loaded. An encrypted hyplet would be hidden %s",
		     secrecy.extent);
	else if (secrecy.remedy)
		note(survey, WARN, "the key %s is loaded. An encrypted hyplet is hidden %s; %s", id,
		     secrecy.extent, secrecy.remedy);
	else
		note(survey, OK, "the key %s is loaded. An encrypted hyplet is hidden %s", id,
		     secrecy.extent);
}

/* Most tasks have no open-drain output, so the lack of them is no warning. */
static void note_usable_chip(struct survey *survey, const char *chip,
			     const struct gpio_driver *driver)
{
	if (gpio_open_drain_cost_ns(&survey->machine, driver->name, false) < 0)
		note(survey, OK, "%s has the driver %s: %s; open drain takes two pins, since it %s",
		     chip, driver->name, driver->note, failure());
	else
		note(survey, OK, "%s has the driver %s: %s; open drain works", chip, driver->name,
		     driver->note);
}

static void check_gpio(struct survey *survey)
{
	glob_t chips cleanup(globfree) = {};
	size_t count =
		machine_find_paths(&survey->machine, &chips, "/sys/bus/gpio/devices/gpiochip*");

	for (size_t i = 0; i < count; i++) {
		const char *chip = basename(chips.gl_pathv[i]);
		struct gpio_driver driver;

		gpio_driver_of(&driver, &survey->machine, chip);
		if (driver.safe)
			note_usable_chip(survey, chip, &driver);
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

static void check_cluster(struct survey *survey, const struct clusters *clusters,
			  const char *policy)
{
	char members[256];

	survey->check = "cluster";
	if (cluster_would_be_empty(clusters, &survey->cpus, survey->cpu))
		note(survey, WARN,
		     "holding CPU %d leaves its cluster with no online core, so cpufreq can't throttle it when hot; use a core of another cluster",
		     survey->cpu);
	else
		note(survey, OK,
		     "CPU %d shares its clock with CPUs %s: keep one of them online, or cpufreq stops throttling",
		     survey->cpu, read_line(members, sizeof(members), "%s/related_cpus", policy));
}

static void check_frequency(struct survey *survey)
{
	struct clusters clusters;
	char policy[PATH_MAX];

	clusters_read(&clusters, &survey->cpus, &survey->machine);
	if (clusters.policy[survey->cpu] == NO_CPUFREQ_POLICY) {
		note(survey, OK, "Linux doesn't change the frequency of CPU %d", survey->cpu);
		return;
	}
	snprintf(policy, sizeof(policy), "%s" CPUS "/cpufreq/policy%d", survey->machine.root,
		 clusters.policy[survey->cpu]);
	check_governor(survey, policy);
	check_cluster(survey, &clusters, policy);
}

static void check_dram(struct survey *survey)
{
	if (dram_clock_check_safe(&survey->machine))
		note(survey, FAIL, "%s", failure());
	else if (dram_clock_check_steady(&survey->machine))
		note(survey, WARN, "%s", failure());
	else
		note(survey, OK, "no driver that offlet knows of changes the DRAM's clock");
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
	bool is_only_for_riscv;
};

static const struct check all_checks[] = {
	{ .name = "hotplug", .run = check_cores, .is_for_any_machine = true },
	{ .name = "firmware", .run = check_firmware },
	{ .name = "kernel", .run = check_kernel },
	{ .name = "module", .run = check_module },
	{ .name = "counter", .run = check_hart_counter, .is_only_for_riscv = true },
	{ .name = "clock", .run = check_hart_clock, .is_only_for_riscv = true },
	{ .name = "timer", .run = check_hart_timer, .is_only_for_riscv = true },
	{ .name = "interrupt", .run = check_hart_interrupts, .is_only_for_riscv = true },
	{ .name = "partition", .run = check_partition, .is_only_for_riscv = true },
	{ .name = "lockdown", .run = check_lockdown },
	{ .name = "secrets", .run = check_secrets },
	{ .name = "gpio", .run = check_gpio, .is_for_any_machine = true },
	{ .name = "frequency", .run = check_frequency, .is_for_any_machine = true },
	{ .name = "dram", .run = check_dram },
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
	kernel_config_read(&survey.kernel_config, machine);
	if (machine->is_riscv)
		hart_facts_read(&survey.harts, machine);
	survey.cpu = choose_cpu(&survey);
	for (size_t i = 0; i < ARRAY_SIZE(all_checks); i++) {
		if (all_checks[i].is_only_for_riscv && !machine->is_riscv)
			continue;
		survey.check = all_checks[i].name;
		if (machine->can_hold || all_checks[i].is_for_any_machine)
			all_checks[i].run(&survey);
	}
	return 0;
}
