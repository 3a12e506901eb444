/* SPDX-License-Identifier: MIT */
/* What sysfs, /proc and the device tree say of a machine. @root is "", or a copy of another's. */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include <glob.h>

#include "uapi/abi.h"
#include "common/util/util.h"

struct machine {
	const char *root;
	char board[128];
	char compatible[512];
	char kernel[128];
	char architecture[32];
	bool is_riscv;
	bool can_hold; /* the module supports its architecture; cpus_check() says which cores */
	bool realtime;
	bool emulated;
};

void machine_read(struct machine *machine, const char *root);

/* Globs under the machine's root, and returns the number of matches. Follow it with globfree(). */
printf_like(3, 4) size_t
	machine_find_paths(const struct machine *machine, glob_t *found, const char *format, ...);

enum cpu_kind {
	CPU_ABSENT,
	CPU_FIXED, /* online, and Linux can't unplug it */
	CPU_ONLINE,
	CPU_OFFLINE,
	CPU_RESERVED, /* Linux has never run on it */
};

struct cpus {
	unsigned int count;
	unsigned int online;
	enum cpu_kind kind[HYPLET_MAX_CPUS];
};

void cpus_read(struct cpus *cpus, const struct machine *machine);

bool cpus_is_online(const struct cpus *cpus, unsigned int cpu);

/* 0 if @cpu can be taken from Linux without risk, or why not. */
int cpus_check(const struct cpus *cpus, const struct machine *machine, unsigned int cpu);

/* Whether a list such as "0-2,5" holds @cpu. */
bool cpu_list_has(const char *list, unsigned int cpu);

/* What a driver does when asked for a pull-up or pull-down. Linux reports success either way. */
enum gpio_bias { GPIO_BIAS_UNKNOWN, GPIO_BIAS_APPLIED, GPIO_BIAS_IGNORED };

/* What one access to a line costs with the cheapest of the known drivers */
#define GPIO_LEAST_COST_NS 100

struct gpio_driver {
	char name[64];
	bool safe; /* its get and set can be called from a held core */
	const char *note;
	unsigned int cost_ns;
	enum gpio_bias bias;
};

/* @chip is a name such as gpiochip0. */
void gpio_driver_of(struct gpio_driver *driver, const struct machine *machine, const char *chip);

struct gpio_line {
	char device[32];
	char label[HYPLET_NAME_SIZE];
	unsigned int offset;
	bool used;
	char consumer[HYPLET_NAME_SIZE];
};

/* Find a line by its name, or as CHIP_LABEL:OFFSET, on this machine. */
int gpio_line_find(const char *name, struct gpio_line *line);

/* A line that an earlier run of @task still has counts as free. */
int gpio_line_check_free(const struct gpio_line *line, const char *name, const char *task);

/*
 * Replace the name in @pin->chip by a chip's label and an offset, for the task @task. Unless
 * @trust, its driver must be one that is known to be safe.
 */
int gpio_pin_resolve(struct hyplet_pin *pin, const struct hyplet_config *task, bool trust);

/*
 * What an open-drain output's edge costs the module with the GPIO driver named @driver. If it can't
 * make one, this fails with words that follow the driver's name, and with no remedy.
 */
int gpio_open_drain_cost_ns(const struct machine *machine, const char *driver, bool trust);

/*
 * As gpio_pin_resolve(), and then give an open-drain output its cost in the module, or refuse it.
 * @input_key, if not NULL, is the key by which a second pin could read its wire.
 */
int gpio_pin_resolve_for_module(struct hyplet_pin *pin, const struct hyplet_config *task,
				const char *input_key, bool trust);

#endif
