// SPDX-License-Identifier: MIT
/* offletctl check */
#include "common/hypfile/architecture.h"
#include "common/machine/bus_controllers.h"
#include "common/taskfile/taskfile.h"
#include "options.h"
#include "output/source_json.h"
#include "output/terminal.h"
#include "task/admit_files.h"
#include "task/checked.h"
#include "task/circuit_plan.h"
#include "task/warnings.h"

/* Every file is read before any verdict is shown, since one file can crowd another off its core. */
struct candidate {
	const char *path;
	struct checked checked;
	char *unread; /* the failure, if it is of a kind that has no place in the file */
};

struct candidates {
	size_t count;
	struct candidate *at;
};

static void candidates_clear(struct candidates *files)
{
	for (size_t i = 0; i < files->count; i++) {
		checked_clear(&files->at[i].checked);
		free(files->at[i].unread);
	}
	free(files->at);
}

static bool is_valid(const struct candidate *file)
{
	return !file->unread && !file->checked.task->source->error_count;
}

static int resolve_line(const struct taskfile *task, const struct task_line *line)
{
	/* Only the module calls a GPIO driver from outside Linux, so only it needs a vetted one. */
	if (task->runtime != RUNTIME_OFFLINE)
		return gpio_pin_resolve(line->pin, &task->config, true);
	return gpio_pin_resolve_for_module(line->pin, &task->config, line->input_key,
					   task->trust_gpio_driver);
}

static void resolve_lines(struct taskfile *task)
{
	for (struct task_line *line = task->lines; line < task->lines + task->line_count; line++) {
		if (resolve_line(task, line))
			source_error(task->source, line->at, "%s", failure());
		else
			taskfile_check_own_line(task, line);
	}
}

static void check_lines(struct taskfile *head)
{
	struct machine machine;

	machine_read(&machine, "");
	warn_of_ignored_bias(head);
	for (size_t i = 0; i < head->part_count; i++) {
		struct taskfile *part = head->parts[i];

		if (bus_controller_check(&part->config.bus, &machine))
			source_error(part->source, part->bus_at, "%s", failure());
		resolve_lines(part);
	}
	taskfile_share_lines(head);
}

/* What is wrong with the file is kept for its verdict, so this fails only without memory. */
static int check_alone(struct candidate *file, const struct options *options)
{
	struct checked *checked = &file->checked;

	if (!checked_read(checked, file->path, READ_TO_CHECK)) {
		warn_of_bit_order(checked->task);
		if (options->lines)
			check_lines(checked->task);
		return 0;
	}
	if (checked->task && checked->task->source->error_count)
		return 0;
	file->unread = strdup(failure());
	return file->unread ? 0 : fail_memory();
}

static bool has_namesake(struct checked *const *set, size_t count, const struct taskfile *task)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(set[i]->task->config.name, task->config.name))
			return true;
	return false;
}

/* Two tasks of one name never run at once, so only the first is in the set. */
static int check_together(struct candidates *files)
{
	auto_free struct checked **set = calloc(files->count, sizeof(struct checked *));
	size_t count = 0;

	if (!set)
		return fail_memory();
	for (size_t i = 0; i < files->count; i++) {
		struct checked *checked = &files->at[i].checked;

		if (!is_valid(&files->at[i]) || has_namesake(set, count, checked->task))
			continue;
		for (size_t earlier = 0; earlier < count; earlier++)
			warn_of_lines_in_both(checked->task, set[earlier]->task);
		set[count++] = checked;
	}
	return admit_files(set, count);
}

static json_t *errors_of(const struct candidate *file)
{
	const struct taskfile *task = file->checked.task;

	if (file->unread)
		return json_pack("[{sn sn so}]", "line", "column", "message",
				 report_text(file->unread, SIZE_MAX));
	return source_errors_json(task->source);
}

static json_t *warnings_of(const struct taskfile *task)
{
	return task ? source_warnings_json(task->source) : json_array();
}

/* NULL unless the file is a valid circuit */
static json_t *plan_of(const struct candidate *file)
{
	if (!is_valid(file) || !HYPLET_IN_CIRCUIT(&file->checked.task->config))
		return NULL;
	return circuit_plan(&file->checked);
}

static const char *caveat_of(const struct checked *checked)
{
	for (size_t i = 0; i < checked->task->part_count; i++) {
		if (!checked->files[i] || architecture_instructions(checked->files[i]->machine))
			continue;
		if (i)
			return " (the instructions of hyplets that are not for arm64 or riscv64 were not analysed)";
		return " (its hyplet is not for arm64 or riscv64, so its instructions were not analysed)";
	}
	return "";
}

static void show_verdict(const struct candidate *file)
{
	const struct taskfile *task = file->checked.task;
	auto_json json_t *plan = plan_of(file);

	fflush(stdout);
	if (task)
		source_show_warnings(task->source, stderr);
	if (file->unread) {
		set_failure("%s", file->unread);
		show_failure();
	} else if (source_verdict(task->source)) {
		show_failure();
	} else {
		printf("%s: ok%s\n", text_plain(file->path).s, caveat_of(&file->checked));
	}
	if (plan)
		show_circuit_plan(plan);
}

static json_t *verdict_as_json(const struct candidate *file)
{
	return json_pack("{so sb so so so*}", "file", report_text(file->path, SIZE_MAX), "ok",
			 is_valid(file), "errors", errors_of(file), "warnings",
			 warnings_of(file->checked.task), "circuit", plan_of(file));
}

static int show_verdicts(const struct candidates *files, const struct options *options)
{
	auto_json json_t *results = json_array(), *report = NULL;
	bool ok = true;

	for (size_t i = 0; i < files->count; i++) {
		ok &= is_valid(&files->at[i]);
		if (options->json)
			json_array_append_new(results, verdict_as_json(&files->at[i]));
		else
			show_verdict(&files->at[i]);
	}
	report = json_pack("{sb sO}", "ok", ok, "files", results);
	if (options->json)
		show_json(stdout, report, SHOW_INDENTED);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int check_main(const struct options *options)
{
	struct candidates files cleanup(candidates_clear) = {};
	int err;

	files.at = calloc(options->word_count, sizeof(*files.at));
	if (!files.at)
		return fail_memory();
	for (int i = 0; i < options->word_count; i++) {
		struct candidate *file = &files.at[files.count++];

		file->path = options->words[i];
		err = check_alone(file, options);
		if (err)
			return err;
	}
	err = check_together(&files);
	if (err)
		return err;
	return show_verdicts(&files, options);
}

const struct verb verb_check = {
	.name = "check",
	.summary = "Validate task files and their hyplets, alone and as a set",
	.arguments = "FILE...",
	.least_words = 1,
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.options = { OPTION_LINES, OPTION_JSON },
	.examples = { "spindle.yaml", "--lines /etc/offlet/tasks/*.yaml" },
	.run = check_main,
};
