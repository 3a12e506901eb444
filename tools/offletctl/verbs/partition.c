// SPDX-License-Identifier: MIT
/* offletctl partition */
#include "options.h"
#include "output/source_json.h"
#include "output/terminal.h"
#include "partition/output_folder.h"

/* The files that the boot stage must put at a fixed address */
static const struct load {
	enum built_id file;
	enum plan_region_id region;
} loads[] = {
	{ BUILT_PAYLOAD, REGION_MEMORY },
	{ BUILT_STORE, REGION_STORE },
};

/* Number 0 is the partition's own file, and the task files follow. */
static struct source *source_of(const struct partition_plan *plan, size_t number)
{
	return number ? plan->task_files[number - 1]->task->source : &plan->file->source;
}

static void show_complaints(const struct partition_plan *plan)
{
	for (size_t i = 0; i <= plan->task_file_count; i++) {
		source_show_warnings(source_of(plan, i), stderr);
		if (source_verdict(source_of(plan, i)))
			show_failure();
	}
}

static void show_plan(const struct partition_plan *plan, const char *folder)
{
	const struct partition_file *file = plan->file;

	printf("%s: ok\n", text_plain(file->source.path).s);
	printf("The partition has hart %ju. Of %u PMP entries it uses %u, and Linux %u.\n",
	       (uintmax_t)file->hart, file->pmp_entries, plan->partition_pmp_entries,
	       plan->linux_pmp_entries);
	if (folder)
		printf("The boot stage must load, from %s:\n", text_plain(folder).s);
	else
		printf("With --output, this writes what the boot stage must load:\n");
	printf("  %-16s as OpenSBI's device tree\n", built_names[BUILT_FIRMWARE_TREE]);
	for (const struct load *load = loads; load < loads + ARRAY_SIZE(loads); load++)
		if (plan->built[load->file].bytes)
			printf("  %-16s at 0x%llx (%s)\n", built_names[load->file],
			       plan->regions[load->region].address,
			       size_text(plan->built[load->file].size).s);
	if (!plan->built[BUILT_STORE].bytes)
		printf("  %-16s as before, and clear of the partition's regions\n", "Linux");
}

static json_t *loads_as_json(const struct partition_plan *plan)
{
	json_t *list = json_array();

	for (const struct load *load = loads; load < loads + ARRAY_SIZE(loads); load++)
		if (plan->built[load->file].bytes)
			json_array_append_new(
				list,
				json_pack("{ss sI sI}", "file", built_names[load->file], "address",
					  (json_int_t)plan->regions[load->region].address, "size",
					  (json_int_t)plan->built[load->file].size));
	return list;
}

static json_t *files_as_json(const struct partition_plan *plan)
{
	json_t *list = json_array();

	for (size_t i = 0; i <= plan->task_file_count; i++) {
		const struct source *source = source_of(plan, i);

		json_array_append_new(list, json_pack("{so sb so so}", "file",
						      report_text(source->path, SIZE_MAX), "ok",
						      !source->error_count, "errors",
						      source_errors_json(source), "warnings",
						      source_warnings_json(source)));
	}
	return list;
}

static void show_as_json(const struct partition_plan *plan)
{
	auto_json json_t *report =
		json_pack("{sb so}", "ok", plan_is_valid(plan), "files", files_as_json(plan));

	if (plan_is_valid(plan))
		json_object_update_new(
			report,
			json_pack("{sI s{si si si} so}", "hart", (json_int_t)plan->file->hart,
				  "pmp_entries", "board", plan->file->pmp_entries, "partition",
				  plan->partition_pmp_entries, "linux", plan->linux_pmp_entries,
				  "load", loads_as_json(plan)));
	show_json(stdout, report, SHOW_INDENTED);
}

static int partition_main(const struct options *options)
{
	struct partition_plan plan cleanup(plan_clear) = {};
	int err = plan_make(&plan, options->words[0], options->board, options->stock);

	if (err)
		return err;
	if (!options->json)
		show_complaints(&plan);
	if (options->output && plan_is_valid(&plan)) {
		err = output_folder_write(options->output, &plan);
		if (err)
			return err;
	}
	if (options->json)
		show_as_json(&plan);
	else if (plan_is_valid(&plan))
		show_plan(&plan, options->output);
	return plan_is_valid(&plan) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb verb_partition = {
	.name = "partition",
	.summary = "Check a RISC-V partition's file, and build what its firmware needs",
	.arguments = "FILE",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_PARTITION_OUTPUT, OPTION_BOARD, OPTION_STOCK, OPTION_JSON },
	.examples = { "board.yaml", "board.yaml --board hifive-unleashed-a00.dtb --output boot" },
	.run = partition_main,
};
