/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A payload's file, as `offletctl partition` makes it and the payload reads it. The two are of one
 * version. In order, with each offset counting from the file's start, it has:
 *
 *	the engine, with its struct engine_header
 *	a struct manifest, at the engine's `engine_bytes`, with its tasks
 *	the circuits' links
 *	the hyplets' pages, which are used where they lie
 *
 * All else that the payload needs, it takes from the memory after the file.
 */
#ifndef PROTOCOL_MANIFEST_H
#define PROTOCOL_MANIFEST_H

#include "encrypted/own_addresses.h"
#include "partition_reports.h"

#define MANIFEST_VERSION_SIZE 32

/* It follows the jump that the file begins with. */
#define ENGINE_HEADER_OFFSET 8

struct engine_header {
	u64 magic; /* PARTITION_MAGIC */
	char version[MANIFEST_VERSION_SIZE]; /* OFFLET_VERSION */
	u64 protocol; /* PARTITION_PROTOCOL */
	u64 engine_bytes; /* with its variables; whole pages */
	u64 task_bytes; /* the most that a task takes after the file, but for its hyplet's memory */
};

#define MANIFEST_MAX_CHIPS 4

/* The one kind of GPIO chip that the payload has a driver for */
#define MANIFEST_CHIP_COMPATIBLE "sifive,gpio0"
#define MANIFEST_CHIP_DRIVER "sifive_gpio" /* Linux's for the same, as gpio_banks.h has it */
#define MANIFEST_PIN_COST_NS 200 /* a read of the register, and a write */

/* The payload reaches no physical address from here on. */
#define MANIFEST_ADDRESS_LIMIT (255ULL << 30)

struct manifest_region {
	u64 address; /* physical */
	u64 size;
};

struct manifest_chip {
	char name[HYPLET_NAME_SIZE];
	u64 address;
};

/* What the partition's file and the board's device tree say */
struct manifest_settings {
	struct manifest_region memory, reports;
	u64 shared_page;
	u64 hart;
	u64 counter_hz;
	u64 has_sstc;
	u64 flags; /* PARTITION_ALLOWS_SET and PARTITION_RESTARTS_LINUX */
	u64 silence_ns; /* with no heartbeat for this long, Linux is restarted */
	u64 emulator_grace_ns; /* as the module's grace_us */
	u64 chip_count;
	struct manifest_chip chips[MANIFEST_MAX_CHIPS];
};

/* Whole pages of a hyplet's memory. The first `stored` bytes are in the file; the rest are zeros.
 */
struct manifest_pages {
	u64 start; /* as the hyplet sees it */
	u64 size;
	u64 kind; /* enum hyplet_region_kind */
	u64 offset;
	u64 stored;
};

/* A lone task, or one part of a circuit. A circuit's parts are in their order, the head first. */
struct manifest_task {
	struct hyplet_config config;
	u64 links_offset; /* only for a head */
	u64 link_count;

	/* The rest is only for a task with a hyplet. */
	u64 entry;
	u64 digest;
	struct hyplet_variables values, params; /* `bits` are the hyplet's addresses for them */
	u64 services_pointer; /* the address of its pointer to the services, or 0 */
	u64 pages_count;
	struct manifest_pages pages[ENCRYPTED_MAX_SEGMENTS];
};

struct manifest {
	u64 checksum; /* see manifest_checksum() */
	u64 head_checksum; /* see manifest_head_checksum() */
	u64 file_bytes; /* whole pages */
	struct manifest_settings settings;
	u64 task_count;
	struct manifest_task tasks[];
};

static inline u64 manifest_sum_of(const u64 *first, const void *end)
{
	u64 sum = PARTITION_MAGIC;

	for (const u64 *word = first; (const void *)word < end; word++)
		sum = partition_mix(sum, *word);
	return sum;
}

/* Of what the payload must be able to trust before it can report anything */
static inline u64 manifest_head_checksum(const struct manifest *manifest)
{
	return manifest_sum_of(&manifest->file_bytes, manifest->tasks);
}

/* Of the rest of the file, which a boot stage may have loaded only in part */
static inline u64 manifest_checksum(const struct manifest *manifest, u64 engine_bytes)
{
	return manifest_sum_of((const u64 *)manifest->tasks,
			       (const char *)manifest + (manifest->file_bytes - engine_bytes));
}

/* A page table covers 2 MiB. A run of pages may begin and end inside one, and cross a GiB. */
static inline u64 manifest_table_bytes(u64 size)
{
	return (size / (2 << 20) + 4) * PARTITION_PAGE_BYTES;
}

/* How much of the partition's memory the file and all that the payload adds to it can take */
static inline u64 manifest_memory_needed(const struct engine_header *engine,
					 const struct manifest *manifest)
{
	u64 bytes = manifest->file_bytes + manifest->task_count * engine->task_bytes;

	for (u64 i = 0; i < manifest->task_count; i++) {
		const struct manifest_task *task = &manifest->tasks[i];

		for (u64 n = 0; n < task->pages_count; n++)
			bytes += task->pages[n].size - task->pages[n].stored +
				 manifest_table_bytes(task->pages[n].size);
	}
	return bytes;
}

#endif
