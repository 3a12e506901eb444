// SPDX-License-Identifier: MIT
#include "machine.h"

#include <limits.h>
#include <stdarg.h>

static void read_board(struct machine *machine)
{
	char *board = machine->board;
	size_t size = sizeof(machine->board);

	read_line(board, size, "%s/sys/firmware/devicetree/base/model", machine->root);
	if (!*board)
		read_line(board, size, "%s/sys/class/dmi/id/product_name", machine->root);
	if (!*board)
		copy_text(board, size, "unknown board");
}

static bool can_hold_cores(const struct machine *machine)
{
	if (*machine->architecture)
		return machine->is_riscv || !strcmp(machine->architecture, "aarch64");
	/* Older kernels don't give their architecture, and then a device tree is the best sign. */
	return *machine->compatible;
}

static bool has_realtime_kernel(const char *root)
{
	char text[128];

	read_line(text, sizeof(text), "%s/sys/kernel/realtime", root);
	if (*text == '1')
		return true;
	read_line(text, sizeof(text), "%s/proc/sys/kernel/version", root);
	return strstr(text, "PREEMPT_RT");
}

/* QEMU's copies of real boards can't be told from them, so the lab leaves a file there. */
static bool is_emulated(const struct machine *machine)
{
	return strstr(machine->compatible, "linux,dummy-virt") ||
	       strstr(machine->compatible, "riscv-virtio") || strstr(machine->board, "QEMU") ||
	       path_exists("%s/etc/offlet/emulated", machine->root);
}

void machine_read(struct machine *machine, const char *root)
{
	*machine = (struct machine){ .root = root };
	read_line(machine->compatible, sizeof(machine->compatible),
		  "%s/sys/firmware/devicetree/base/compatible", root);
	read_line(machine->kernel, sizeof(machine->kernel), "%s/proc/sys/kernel/osrelease", root);
	read_line(machine->architecture, sizeof(machine->architecture), "%s/proc/sys/kernel/arch",
		  root);
	read_board(machine);
	machine->is_riscv = !strcmp(machine->architecture, "riscv64");
	machine->can_hold = can_hold_cores(machine);
	machine->realtime = has_realtime_kernel(root);
	machine->emulated = is_emulated(machine);
}

size_t machine_find_paths(const struct machine *machine, glob_t *found, const char *format, ...)
{
	char below_root[PATH_MAX / 2], pattern[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(below_root, sizeof(below_root), format, args);
	va_end(args);
	if (snprintf(pattern, sizeof(pattern), "%s%s", machine->root, below_root) >= PATH_MAX)
		return 0;
	if (glob(pattern, GLOB_BRACE, NULL, found))
		return 0;
	return found->gl_pathc;
}
