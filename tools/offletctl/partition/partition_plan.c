// SPDX-License-Identifier: MIT
/* The order of the steps. A step runs only if what it builds on is sound. */
#include "partition_plan.h"

#include "common/hypfile/architecture.h"

/* Where the riscv64 package has its stock files, if it is unpacked on another kind of machine */
#define FOREIGN_STOCK_DIRECTORY "/usr/lib/riscv64-linux-gnu/offlet"

bool plan_is_valid(const struct partition_plan *plan)
{
	for (size_t i = 0; i < plan->task_file_count; i++)
		if (plan->task_files[i]->task->source->error_count)
			return false;
	return !plan->file->source.error_count;
}

static void read_board(struct partition_plan *plan, const char *board_path)
{
	const struct partition_file *file = plan->file;

	if (board_path) {
		COPY_TEXT(plan->board.path, board_path);
	} else if (*file->board) {
		path_beside(plan->board.path, file->source.path, file->board);
	} else {
		plan_error(
			plan, "board",
			"the partition has no 'board'; name the board's own device tree, as in 'board: board.dtb' or with --board");
		return;
	}
	if (board_tree_read(&plan->board))
		plan_error(plan, "board", "%s", failure());
}

static const char *default_stock_directory(void)
{
	return architecture_own() == EM_RISCV ? hypfile_stock_directory() : FOREIGN_STOCK_DIRECTORY;
}

static int divide_board(struct partition_plan *plan)
{
	plan_harts(plan);
	plan_devices(plan);
	refuse_devices_of_both_sides(plan);
	plan_pmp(plan);
	return plan_regions(plan);
}

int plan_make(struct partition_plan *plan, const char *path, const char *board_path,
	      const char *stock_directory)
{
	int err = partition_file_read(path, &plan->file);

	if (err || !plan_is_valid(plan))
		return err;
	plan->stock_directory = stock_directory ? stock_directory : default_stock_directory();
	read_board(plan, board_path);
	if (!plan_is_valid(plan))
		return 0;
	err = divide_board(plan);
	if (err || !plan_is_valid(plan))
		return err;
	plan_trees(plan);
	if (!plan_is_valid(plan))
		return 0;
	err = plan_store(plan);
	if (err)
		return err;
	return plan_payload(plan);
}

void plan_clear(struct partition_plan *plan)
{
	for (size_t i = 0; i < BUILT_FILES; i++)
		free(plan->built[i].bytes);
	for (size_t i = 0; i < plan->task_file_count; i++) {
		checked_clear(plan->task_files[i]);
		free(plan->task_files[i]);
	}
	board_tree_clear(&plan->board);
	partition_file_free(plan->file);
}
