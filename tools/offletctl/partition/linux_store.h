/* SPDX-License-Identifier: MIT */
/* The store from which Linux starts, every time: an entry stub, and clean copies of its files. */
#ifndef PARTITION_LINUX_STORE_H
#define PARTITION_LINUX_STORE_H

#include <stddef.h>
#include <stdint.h>

#include "partition/protocol/manifest.h"

/* It lies beside riscv64's stock hyplets. */
#define LINUX_ENTRY_NAME "linux-entry.bin"

struct linux_store_request {
	const char *entry_path;
	struct manifest_region store; /* Linux's domain is to start at its address */

	/*
	 * The copies go into the tree's memory. They keep clear of what the tree reserves, which
	 * must include the firmware, and of the store and these regions.
	 */
	const struct manifest_region *keep_clear;
	size_t keep_clear_count;

	const void *tree; /* linux.dtb, with the partition's hart and devices disabled */
	const char *image_path;
	const char *initrd_path; /* or NULL */
	const char *arguments; /* or NULL, to keep the tree's own */

	/* Linux waits for the state in these reports. 0 with a user's own payload. */
	uint64_t reports_address;
	uint64_t counter_hz;
};

enum linux_store_input {
	LINUX_STORE_ENTRY,
	LINUX_STORE_REGION,
	LINUX_STORE_TREE,
	LINUX_STORE_IMAGE,
	LINUX_STORE_INITRD,
	LINUX_STORE_ARGUMENTS,
};

struct linux_store {
	char *bytes; /* to be freed */
	size_t size;
};

/* If it fails, failure() has the cause and the remedy, and @at_fault is the input to point at. */
int linux_store_make(const struct linux_store_request *request, struct linux_store *store,
		     enum linux_store_input *at_fault);

#endif
