// SPDX-License-Identifier: MIT
#include "machine.h"

void machine_read(struct machine *machine, const char *root)
{
	char word[128];

	*machine = (struct machine){ root };
	read_line(machine->compatible, sizeof(machine->compatible),
		  "%s/sys/firmware/devicetree/base/compatible", root);
	read_line(machine->kernel, sizeof(machine->kernel), "%s/proc/sys/kernel/osrelease", root);
	if (!*read_line(machine->board, sizeof(machine->board),
			"%s/sys/firmware/devicetree/base/model", root) &&
	    !*read_line(machine->board, sizeof(machine->board), "%s/sys/class/dmi/id/product_name",
			root))
		COPY_TEXT(machine->board, "unknown board");

	read_line(machine->architecture, sizeof(machine->architecture), "%s/proc/sys/kernel/arch",
		  root);
	machine->is_arm64 = *machine->architecture ? !strcmp(machine->architecture, "aarch64") :
						     *machine->compatible;
	machine->realtime =
		*read_line(word, sizeof(word), "%s/sys/kernel/realtime", root) == '1' ||
		strstr(read_line(word, sizeof(word), "%s/proc/sys/kernel/version", root),
		       "PREEMPT_RT");
	/* QEMU's Pi can't be told from a real one, so the lab leaves a file. */
	machine->emulated = strstr(machine->compatible, "linux,dummy-virt") ||
			    strstr(machine->board, "QEMU") ||
			    path_exists("%s/etc/offlet/emulated", root);
}
