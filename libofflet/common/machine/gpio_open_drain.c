// SPDX-License-Identifier: MIT
/*
 * Which GPIO drivers can change a line's direction outside Linux, as an open-drain output does at
 * every edge. That is other code than their get and set, and takes other locks.
 */
#include <fnmatch.h>
#include <limits.h>

#include "machine.h"

/* What one change is reckoned to cost */
#define NO_LOCK_NS 500
#define ONE_LOCK_NS 500
#define TWO_LOCKS_NS 1000
#define THREE_LOCKS_NS 1500
#define SIX_TRIPS_NS 1000
#define SEARCH_BY_NAME_NS 3000
#define OVER_PCIE_NS 5000

#define TAKES_MUTEX "takes a mutex to change a line's direction"

struct direction_code {
	const char *driver; /* a pattern for fnmatch() */
	unsigned int cost_ns; /* 0 if it always takes a mutex */
	bool sleeps_on_rt; /* its lock is a spinlock_t */
	const char *prints_in; /* a function with dev_dbg() under that lock */

	/* If only some releases will do: what the others do, and the first good one of each series
	 */
	const char *before_fix;
	const char *fixed_in[4];
	const char *fixed_from; /* the first series whose every release is good */
};

static const struct direction_code known[] = {
	{ "pinctrl-bcm2835", ONE_LOCK_NS, .sleeps_on_rt = true,
	  .prints_in = "bcm2835_pinctrl_fsel_set",
	  .before_fix = "changes ten lines' directions at once with no lock",
	  .fixed_in = { "6.1.28" }, .fixed_from = "6.4" },
	{ "davinci_gpio", ONE_LOCK_NS, .sleeps_on_rt = true },
	{ "pl061_gpio", ONE_LOCK_NS },
	{ "offlet-rig", GPIO_LEAST_COST_NS },
	{ "rockchip-gpio", TWO_LOCKS_NS, .before_fix = TAKES_MUTEX,
	  .fixed_in = { "6.1.162", "6.6.123", "6.12.69", "6.18.9" }, .fixed_from = "6.19" },
	{ "gpio-mxc", TWO_LOCKS_NS },
	{ "sifive_gpio", TWO_LOCKS_NS },
	{ "starfive-jh7110-*-pinctrl", THREE_LOCKS_NS },
	{ "sun[0-9]*-pinctrl", SEARCH_BY_NAME_NS },
	{ "gpio-vf610", 0 },
	{ "tegra186-gpio", SIX_TRIPS_NS },
	{ "tegra-gpio", NO_LOCK_NS, .before_fix = TAKES_MUTEX,
	  .fixed_in = { "6.1.184", "6.12.97" } },
	/* The module refuses mainline's driver of this name on PREEMPT_RT. */
	{ "pinctrl-rp1", OVER_PCIE_NS },
	/* basic-mmio-gpio isn't here, since a chip of its kind may have no direction to change. */
};

/* Debian 12 calls every one of its kernels 6.1.0, and gives the true release elsewhere. */
static void read_release(char *release, size_t size, const struct machine *machine)
{
	static const char maker[] = "Debian ";
	char version[128];
	const char *at;

	read_line(version, sizeof(version), "%s/proc/sys/kernel/version", machine->root);
	at = strstr(version, maker);
	copy_text(release, size, at ? at + strlen(maker) : machine->kernel);
	release[strspn(release, "0123456789.")] = '\0';
}

static bool has_fix(const struct direction_code *code, const char *release)
{
	for (size_t i = 0; i < ARRAY_SIZE(code->fixed_in) && code->fixed_in[i]; i++) {
		const char *fixed = code->fixed_in[i];
		size_t series_length = strrchr(fixed, '.') + 1 - fixed;

		if (!strncmp(release, fixed, series_length))
			return strverscmp(release, fixed) >= 0;
	}
	return code->fixed_from && strverscmp(release, code->fixed_from) >= 0;
}

/* A line of that file is like: FILE:LINE [MODULE]FUNCTION =p "FORMAT" */
static bool has_debug_prints_on(const struct machine *machine, const char *function)
{
	char path[PATH_MAX], wanted[64], line[512];
	bool is_on = false;
	FILE *file;

	snprintf(path, sizeof(path), "%s/proc/dynamic_debug/control", machine->root);
	snprintf(wanted, sizeof(wanted), "]%s =p", function);
	file = fopen(path, "re");
	if (!file)
		return false;
	while (!is_on && fgets(line, sizeof(line), file))
		is_on = strstr(line, wanted);
	fclose(file);
	return is_on;
}

static const struct direction_code *find_code(const char *driver)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!fnmatch(known[i].driver, driver, 0))
			return &known[i];
	return NULL;
}

int gpio_open_drain_cost_ns(const struct machine *machine, const char *driver, bool trust)
{
	const struct direction_code *code = find_code(driver);
	char release[sizeof(machine->kernel)];

	if (!code && trust)
		return TWO_LOCKS_NS;
	if (!code)
		return fail(-EOPNOTSUPP, "is not known to change a line's direction outside Linux");
	if (!code->cost_ns)
		return fail(-EOPNOTSUPP, TAKES_MUTEX);
	if (code->sleeps_on_rt && machine->realtime)
		return fail(-EOPNOTSUPP,
			    "changes a line's direction under a lock that can sleep on PREEMPT_RT");
	/* A vendor's kernel may have the fix under an older number. */
	read_release(release, sizeof(release), machine);
	if (code->before_fix && !trust && !has_fix(code, release))
		return fail(-EOPNOTSUPP, "%s in some kernels, and %s is not known to have the fix",
			    code->before_fix, release);
	if (code->prints_in && has_debug_prints_on(machine, code->prints_in))
		return fail(
			-EOPNOTSUPP,
			"would print at each edge until you write 'func %s -p' to /proc/dynamic_debug/control",
			code->prints_in);
	return (int)code->cost_ns;
}
