/* SPDX-License-Identifier: MIT */
/* A partition's file, as far as its text tells. offlet-partition(5) describes the format. */
#ifndef TASKFILE_PARTITION_FILE_H
#define TASKFILE_PARTITION_FILE_H

#include "tree.h"
#include "uapi/abi.h"

#define PARTITION_FILE_MOST_DEVICES 32
#define PARTITION_FILE_ARGUMENTS_SIZE 1024 /* as riscv64's Linux has it */

struct written_region {
	uint64_t address, size;
};

/* The items of a list, each of which is a scalar with some text */
struct written_paths {
	size_t count;
	const struct node *at[HYPLET_CORE_TASKS];
};

/* A key that the file lacks leaves its field zero or empty, but for `pmp_entries`. */
struct partition_file {
	struct source source;
	struct tree tree; /* kept, so that a later check can point at any key */

	char description[HYPLET_TEXT_SIZE];
	char board[PATH_MAX];
	uint64_t hart;
	struct written_region memory, reports;
	uint64_t shared_page;
	struct written_paths devices, tasks;
	char payload[PATH_MAX];
	bool allow_set;
	uint32_t pmp_entries;
	uint64_t emulator_grace_ns;

	/* The keys of `linux` */
	uint64_t boot_hart;
	struct written_region store;
	char image[PATH_MAX], initrd[PATH_MAX];
	char arguments[PARTITION_FILE_ARGUMENTS_SIZE];
	uint64_t restart_after_ns;
};

/* Returns 0 once there is a file to look at, even one with errors. Ask source_verdict(). */
int partition_file_read(const char *path, struct partition_file **ret);
void partition_file_free(struct partition_file *file);

/* @key is a path of keys, such as "linux.store.size". */
bool partition_file_has(const struct partition_file *file, const char *key);

/* Where its value is; all zeros if the file lacks it */
struct position partition_file_position(const struct partition_file *file, const char *key);

/* Whether a file with this @root is meant as a partition's, and not as a task's */
bool partition_file_is_meant(const struct node *root);

#endif
