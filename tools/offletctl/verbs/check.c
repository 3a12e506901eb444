// SPDX-License-Identifier: MIT
/* offletctl check */
#include "common/machine/machine.h"
#include "common/taskfile/taskfile.h"
#include "options.h"
#include "output/terminal.h"
#include "task/checked.h"
#include "task/warnings.h"

static int check_lines(struct taskfile *task)
{
	/* Only the module calls a GPIO driver from outside Linux, so only it needs a vetted one. */
	bool any_driver_will_do = task->trust_gpio_driver || task->runtime != RUNTIME_OFFLINE;

	warn_of_ignored_bias(task);
	for (size_t i = 0; i < task->line_count; i++)
		if (gpio_pin_resolve(task->lines[i].pin, task->config.name, any_driver_will_do))
			source_error(task->source, task->lines[i].at, "%s", failure());
	return source_verdict(task->source);
}

static json_t *list_of(const struct source_error *list, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count && i < SOURCE_MOST_ERRORS; i++) {
		const char *message = list[i].message ? list[i].message : "";

		json_array_append_new(array, json_pack("{si si so}", "line", list[i].at.line,
						       "column", list[i].at.column, "message",
						       report_text(message, SIZE_MAX)));
	}
	return array;
}

/* With no @task, the file couldn't be read at all, and failure() says why. */
static json_t *errors_of(const struct taskfile *task)
{
	if (task)
		return list_of(task->source->errors, task->source->error_count);
	return json_pack("[{sn sn so}]", "line", "column", "message",
			 report_text(failure(), SIZE_MAX));
}

static json_t *warnings_of(const struct taskfile *task)
{
	return task ? list_of(task->source->warnings, task->source->warning_count) : json_array();
}

static void show_verdict(const char *path, const struct checked *checked, int err)
{
	if (checked->task) {
		fflush(stdout);
		source_show_warnings(checked->task->source, stderr);
	}
	if (err)
		show_failure();
	else if (checked->files[0] && checked->files[0]->machine != EM_AARCH64)
		printf("%s: ok (its hyplet is not for arm64, so its instructions were not analysed)\n",
		       text_plain(path).s);
	else
		printf("%s: ok\n", text_plain(path).s);
}

static json_t *verdict_as_json(const char *path, const struct checked *checked, int err)
{
	return json_pack("{so sb so so}", "file", report_text(path, SIZE_MAX), "ok", !err, "errors",
			 errors_of(checked->task), "warnings", warnings_of(checked->task));
}

/* Returns whether the file is valid. */
static bool check_file(const char *path, const struct options *options, json_t *results)
{
	auto_checked struct checked checked = {};
	int err = checked_read(&checked, path, READ_TO_CHECK);

	if (!err)
		warn_of_bit_order(checked.task);
	if (!err && options->lines)
		err = check_lines(checked.task);
	if (options->json)
		json_array_append_new(results, verdict_as_json(path, &checked, err));
	else
		show_verdict(path, &checked, err);
	return !err;
}

static int check_main(const struct options *options)
{
	auto_json json_t *results = json_array(), *report = NULL;
	bool ok = true;

	for (int i = 0; i < options->word_count; i++)
		ok &= check_file(options->words[i], options, results);
	report = json_pack("{sb sO}", "ok", ok, "files", results);
	if (options->json)
		show_json(stdout, report, SHOW_INDENTED);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb verb_check = {
	.name = "check",
	.summary = "Validate task files and their hyplets",
	.arguments = "FILE...",
	.least_words = 1,
	.most_words = VERB_ANY_NUMBER_OF_WORDS,
	.options = { OPTION_LINES, OPTION_JSON },
	.examples = { "spindle.yaml", "--lines /etc/offlet/tasks/*.yaml" },
	.run = check_main,
};
