/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What `offletctl partition` tells the stub at the start of Linux's store. The stub's file has
 * this table with only its magic and version set. Addresses are physical.
 */
#ifndef PROTOCOL_LINUX_ENTRY_TABLE_H
#define PROTOCOL_LINUX_ENTRY_TABLE_H

#include "manifest.h"

/* Where the table is in the file; firmware/linux_entry.lds puts it there. */
#define LINUX_ENTRY_TABLE_OFFSET 32
#define LINUX_ENTRY_MAGIC 0x5952544e45585e4fULL

#define LINUX_ENTRY_STACK_BYTES 4096
#define LINUX_ENTRY_MAX_UARTS 16
#define LINUX_ENTRY_MAX_CONTEXTS 128

/* The stub copies whole blocks of this size. */
#define LINUX_ENTRY_BLOCK_BYTES 64

enum linux_entry_file {
	LINUX_ENTRY_IMAGE,
	LINUX_ENTRY_TREE,
	LINUX_ENTRY_INITRD,
	LINUX_ENTRY_FILES
};

struct linux_entry_copy {
	u64 from;
	u64 to;
	u64 blocks;
};

/* The register that enables a UART's interrupts */
struct linux_entry_uart {
	u64 address;
	u64 width; /* 1 or 4 bytes */
};

struct linux_entry_devices {
	u64 plic; /* or 0 if the board has none */
	u64 source_count;
	u64 context_count;
	u32 contexts[LINUX_ENTRY_MAX_CONTEXTS]; /* the PLIC's, for S-mode on Linux's harts */
	u64 uart_count;
	struct linux_entry_uart uarts[LINUX_ENTRY_MAX_UARTS];
};

struct linux_entry_table {
	u64 stack_top; /* first, for linux_entry_start.S */
	u64 magic;
	char version[MANIFEST_VERSION_SIZE]; /* OFFLET_VERSION */

	u64 reports; /* or 0 if there is no payload to wait for */
	u64 patience_ticks;
	struct linux_entry_devices devices;
	struct linux_entry_copy copies[LINUX_ENTRY_FILES];
};

#endif
