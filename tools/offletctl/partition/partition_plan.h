/* SPDX-License-Identifier: MIT */
/*
 * A partition's file, weighed against its board. Each step below fills in its part of the plan. It
 * puts what it refuses among the errors of the file that is to blame, and fails only if there is
 * no place to point at, such as when memory runs out.
 */
#ifndef PARTITION_PARTITION_PLAN_H
#define PARTITION_PARTITION_PLAN_H

#include "board_tree.h"
#include "common/taskfile/partition_file.h"
#include "common/util/text.h"
#include "task/checked.h"

/* What is left to OpenSBI at the start of RAM. Linux's kernel follows it. */
#define FIRMWARE_BYTES (2ULL << 20)

/* The number of an interrupt at a hart's own controller */
#define MACHINE_EXTERNAL_INTERRUPT 11

enum plan_region_id { REGION_MEMORY, REGION_REPORTS, REGION_SHARED_PAGE, REGION_STORE, REGIONS };

struct plan_device {
	const struct board_node *node;
	struct position at;
};

/* One PMP entry's worth of devices' registers */
struct plan_window {
	struct manifest_region region;
	const struct plan_device *device; /* the first that needs it */
};

#define PLAN_MOST_WINDOWS 64

struct built_file {
	char *bytes; /* NULL if the partition has no such file */
	size_t size;
};

enum built_id { BUILT_FIRMWARE_TREE, BUILT_LINUX_TREE, BUILT_PAYLOAD, BUILT_STORE, BUILT_FILES };

struct partition_plan {
	struct partition_file *file;
	struct board_tree board;
	const char *stock_directory;

	const struct board_node *hart, *boot_hart;

	struct manifest_region firmware;
	struct manifest_region regions[REGIONS]; /* one that the file lacks has no size */

	size_t device_count, window_count;
	struct plan_device devices[PARTITION_FILE_MOST_DEVICES];
	struct plan_window windows[PLAN_MOST_WINDOWS];
	unsigned int partition_pmp_entries, linux_pmp_entries;

	struct manifest_settings settings;
	const struct board_node *chips[MANIFEST_MAX_CHIPS]; /* those of `settings` */
	size_t task_file_count;
	struct checked *task_files[HYPLET_CORE_TASKS];

	struct built_file built[BUILT_FILES];
};

#define plan_error_at(plan, at, ...) source_error(&(plan)->file->source, at, __VA_ARGS__)

/* An error at the value of @key, which is a path of keys such as "memory.size" */
#define plan_error(plan, key, ...) \
	plan_error_at(plan, partition_file_position((plan)->file, key), __VA_ARGS__)

static inline bool regions_overlap(struct manifest_region a, struct manifest_region b)
{
	return a.address < b.address + b.size && b.address < a.address + a.size;
}

static inline bool region_holds(struct manifest_region outer, struct manifest_region inner)
{
	return inner.address >= outer.address &&
	       inner.address + inner.size <= outer.address + outer.size;
}

/*
 * partition_plan.c: takes every step for the partition's file at @path. The other two paths are
 * NULL for their defaults. If it returns 0, ask plan_is_valid(). plan_clear() must follow either
 * way.
 */
int plan_make(struct partition_plan *plan, const char *path, const char *board_path,
	      const char *stock_directory);
bool plan_is_valid(const struct partition_plan *plan);
void plan_clear(struct partition_plan *plan);

/* plan_harts.c */
void plan_harts(struct partition_plan *plan);
bool is_hart(const struct board_node *node);
bool plan_linux_has_hart(const struct partition_plan *plan, const struct board_node *node);

/* plan_regions.c */
int plan_regions(struct partition_plan *plan);

/* Adds an error unless the region has @needed bytes for @what, such as "the payload". */
int plan_check_room(struct partition_plan *plan, enum plan_region_id id, uint64_t needed,
		    const char *what);

/* As the file would have it, such as "4MiB"; rounded up to whole KiB */
struct text size_text(uint64_t bytes);

/* plan_devices.c */
void plan_devices(struct partition_plan *plan);

/* The item of `devices` that is @node or lies above it. NULL if Linux keeps the node. */
const struct plan_device *plan_device_of(const struct partition_plan *plan,
					 const struct board_node *node);

/* both_sides.c: refuses a device or a reset line that Linux or firmware would still use. */
void refuse_devices_of_both_sides(struct partition_plan *plan);

/* Whether @node tells how to reset the board or switch it off. Only firmware keeps such a node. */
bool is_reset_node(const struct board_node *node);

/* The reset node that has this line, or NULL */
const struct board_node *reset_node_of_line(const struct board_tree *board,
					    const struct board_node *chip, uint32_t offset);

/* plan_pmp.c */
void plan_pmp(struct partition_plan *plan);

/* Whether @node is an interrupt controller that only machine mode can reach */
bool is_firmwares_controller(const struct board_tree *board, const struct board_node *node);

/* plan_tasks.c */
int plan_tasks(struct partition_plan *plan);

/* plan_lines.c. The first finds the partition's GPIO chips, and the second a file's lines. */
void plan_chips(struct partition_plan *plan);
void plan_lines(struct partition_plan *plan, struct checked *task_file);

/* plan_payload.c */
int plan_payload(struct partition_plan *plan);

/* Finds one of riscv64's stock files. If it is missing, this adds an error at @key. */
bool plan_find_stock(struct partition_plan *plan, const char *name, const char *key,
		     char path[PATH_MAX]);

/* domain_trees.c */
void plan_trees(struct partition_plan *plan);

/* plan_store.c: it needs linux.dtb. */
int plan_store(struct partition_plan *plan);

#endif
