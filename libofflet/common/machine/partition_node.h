/* SPDX-License-Identifier: MIT */
/* What the device tree says of a partition. Anyone can read that, with no module and no daemon. */
#ifndef MACHINE_PARTITION_NODE_H
#define MACHINE_PARTITION_NODE_H

#include "machine.h"

struct partition_node {
	bool exists;
	bool has_reports; /* so the payload is offlet's, and not the user's own */
	int hart; /* or -1 if the node doesn't say */
};

void partition_node_read(struct partition_node *node, const struct machine *machine);

#endif
