// SPDX-License-Identifier: MIT
/*
 * kmod/compat.h and debian/offlet-dkms.dkms refuse the same kernels as this does.
 * tests/pc/test_unfit_kernels.py keeps the three in step.
 */
#include "kernel_fitness.h"

#include <limits.h>
#include <zlib.h>

#define OLDEST_KERNEL "6.1"
#define OR_THREADS ", or use `runtime: thread`"

DEFINE_CLEANUP(gzFile, gzclose)

static void note_option(struct kernel_config *config, const char *line)
{
	/* Linux 6.18 renamed CONFIG_CFI_CLANG. */
	if (!strcmp(line, "CONFIG_CFI_CLANG=y") || !strcmp(line, "CONFIG_CFI=y"))
		config->has_cfi = true;
	else if (!strcmp(line, "CONFIG_GPIO_CDEV=y"))
		config->has_gpio_cdev = true;
	else if (!strcmp(line, "CONFIG_GPIOLIB=y"))
		config->has_gpiolib = true;
	else if (!strcmp(line, "CONFIG_HOTPLUG_CPU=y"))
		config->has_hotplug_cpu = true;
	else if (!strcmp(line, "CONFIG_MMU_NOTIFIER=y"))
		config->has_mmu_notifier = true;
	else if (!strcmp(line, "CONFIG_MODULES=y"))
		config->has_modules = true;
}

/* zlib reads a plain file too. One that is empty or damaged must not seem to lack every option. */
static void read_config_file(struct kernel_config *config, const char *path)
{
	gzFile file cleanup(gzclose_p) = gzopen(path, "re");
	char line[256];
	int status;

	*config = (struct kernel_config){};
	if (!file)
		return;
	while (gzgets(file, line, sizeof(line))) {
		line[strcspn(line, "\r\n")] = '\0';
		note_option(config, line);
		if (!strcmp(line, "CONFIG_ARM64=y") || !strcmp(line, "CONFIG_RISCV=y"))
			config->is_known = true;
	}
	gzerror(file, &status);
	if (status != Z_OK)
		config->is_known = false;
}

void kernel_config_read(struct kernel_config *config, const struct machine *machine)
{
	/* The kernel's own copy comes first, since only that is sure to be the running one's. */
	static const char *const places[] = {
		"%s/proc/config.gz",
		"%s/boot/config-%s",
		"%s/lib/modules/%s/build/.config",
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char path[PATH_MAX];

		snprintf(path, sizeof(path), places[i], machine->root, machine->kernel);
		read_config_file(config, path);
		if (config->is_known)
			return;
	}
}

int kernel_check(const struct kernel_config *config, const struct machine *machine)
{
	if (*machine->kernel && strverscmp(machine->kernel, OLDEST_KERNEL) < 0)
		return fail(-EOPNOTSUPP,
			    "hyplet.ko needs Linux " OLDEST_KERNEL
			    " or later, and this is %s; install a newer kernel" OR_THREADS,
			    machine->kernel);
	if (!config->is_known)
		return 0;
	if (config->has_cfi)
		return fail(
			-EOPNOTSUPP,
			"hyplet.ko can't run on a kernel with CFI, as this one is; install one without CONFIG_CFI_CLANG or CONFIG_CFI" OR_THREADS);
	if (!config->has_modules)
		return fail(
			-EOPNOTSUPP,
			"this kernel can't load modules; install one with CONFIG_MODULES" OR_THREADS);
	if (!config->has_mmu_notifier)
		return fail(
			-EOPNOTSUPP,
			"hyplet.ko needs CONFIG_MMU_NOTIFIER, which this kernel lacks; install one with CONFIG_KVM, which turns it on" OR_THREADS);
	if (!config->has_gpiolib)
		return fail(
			-EOPNOTSUPP,
			"hyplet.ko needs CONFIG_GPIOLIB, which this kernel lacks; install one that has it");
	return 0;
}
