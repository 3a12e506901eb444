/* SPDX-License-Identifier: MIT */
/* What the store needs to know from Linux's device tree. */
#ifndef PARTITION_STORE_TREE_H
#define PARTITION_STORE_TREE_H

#include "common/util/util.h"
#include "partition/protocol/linux_entry_table.h"

/* The PLIC and the UARTs that the stub is to quiet. @devices starts as zeros. */
int store_tree_devices(const void *tree, struct linux_entry_devices *devices);

int store_tree_counter_hz(const void *tree, uint64_t *hz);

/* The address of the first byte of RAM, reserved or not */
int store_tree_ram_start(const void *tree, uint64_t *address);

struct room_wanted {
	uint64_t lowest;
	uint64_t size;
	uint64_t alignment; /* a power of two */
	const struct manifest_region *taken;
	size_t taken_count;
};

/* Finds the lowest place in RAM that is neither reserved by the tree nor taken. */
bool store_tree_find_room(const void *tree, const struct room_wanted *wanted, uint64_t *address);

#endif
