/* SPDX-License-Identifier: MIT */
/* What the store needs to know from Linux's device tree. */
#ifndef PARTITION_STORE_TREE_H
#define PARTITION_STORE_TREE_H

#include "board_tree.h"
#include "partition/protocol/linux_entry_table.h"

/* The PLIC and the UARTs that the stub is to quiet. @devices starts as zeros. */
int store_tree_devices(const struct board_tree *tree, struct linux_entry_devices *devices);

/* The address of the first byte of RAM, reserved or not. UINT64_MAX if there is none. */
uint64_t store_tree_ram_start(const struct board_tree *tree);

struct room_wanted {
	uint64_t lowest;
	uint64_t size;
	uint64_t alignment; /* a power of two */
	const struct manifest_region *taken;
	size_t taken_count;
};

/* Finds the lowest place in RAM that is neither reserved by the tree nor taken. */
bool store_tree_find_room(const struct board_tree *tree, const struct room_wanted *wanted,
			  uint64_t *address);

#endif
