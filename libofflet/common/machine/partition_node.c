// SPDX-License-Identifier: MIT
#include "partition_node.h"

#include <endian.h>
#include <libgen.h>
#include <sys/stat.h>

#include "uapi/partition_page.h"

/* A device tree's numbers are big-endian. */
static int read_cell(const char *folder, const char *property, int if_missing)
{
	auto_free char *bytes = NULL;
	char path[PATH_MAX];
	uint32_t cell;
	size_t size;

	snprintf(path, sizeof(path), "%s/%s", folder, property);
	if (read_file(path, sizeof(cell), &bytes, &size) || size != sizeof(cell))
		return if_missing;
	memcpy(&cell, bytes, sizeof(cell));
	return (int)(be32toh(cell) & INT16_MAX);
}

/* The reports are the second entry of `reg`. The node's parent says how long an entry is. */
static bool has_reports(const char *folder)
{
	int cells =
		read_cell(folder, "../#address-cells", 2) + read_cell(folder, "../#size-cells", 1);
	char path[PATH_MAX];
	struct stat reg;

	snprintf(path, sizeof(path), "%s/reg", folder);
	return !stat(path, &reg) && (size_t)reg.st_size > cells * sizeof(uint32_t);
}

void partition_node_read(struct partition_node *node, const struct machine *machine)
{
	glob_t found cleanup(globfree) = {};
	size_t count = 0;

	*node = (struct partition_node){ .hart = -1 };
	if (machine->is_riscv)
		count = machine_find_paths(machine, &found,
					   "/sys/firmware/devicetree/base/*/compatible");
	for (size_t i = 0; i < count; i++) {
		char compatible[64];
		const char *folder;

		read_line(compatible, sizeof(compatible), "%s", found.gl_pathv[i]);
		if (strcmp(compatible, PARTITION_COMPATIBLE) != 0)
			continue;
		folder = dirname(found.gl_pathv[i]);
		node->exists = true;
		node->has_reports = has_reports(folder);
		node->hart = read_cell(folder, "offlet,hart", -1);
		return;
	}
}
