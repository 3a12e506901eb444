// SPDX-License-Identifier: MIT
/* offletctl check */
#include "common.h"

static int check_lines(struct taskfile *task)
{
	for (size_t i = 0; i < task->wire_count; i++)
		if (gpio_pin_resolve(task->wires[i].pin, task->config.name,
				     task->trust_gpio_driver || task->runtime != RUNTIME_OFFLINE))
			source_error(&task->source, task->wires[i].at, "%s", failure());
	return source_verdict(&task->source);
}

static json_t *errors_of(const struct taskfile *task)
{
	json_t *errors = json_array();

	if (!task)
		json_array_append_new(errors, json_pack("{sn sn so}", "line", "column", "message",
							report_text(failure(), SIZE_MAX)));
	for (size_t i = 0; task && i < task->source.error_count && i < SOURCE_MOST_ERRORS; i++) {
		const struct source_error *error = &task->source.errors[i];

		json_array_append_new(errors,
				      json_pack("{si si so}", "line", error->at.line, "column",
						error->at.column, "message",
						report_text(error->message ?: "", SIZE_MAX)));
	}
	return errors;
}

static bool check_file(const char *path, const struct options *options, json_t *results)
{
	auto_checked struct checked checked = {};
	int err = checked_read(&checked, path, false);

	if (!err && options->lines)
		err = check_lines(checked.task);
	if (options->json)
		json_array_append_new(results,
				      json_pack("{so sb so}", "file", report_text(path, SIZE_MAX),
						"ok", !err, "errors", errors_of(checked.task)));
	else if (err)
		show_failure();
	else
		printf("%s: ok%s\n", text_plain(path).s,
		       checked.file && checked.file->machine != EM_AARCH64 ?
			       " (its hyplet is not for arm64, so its instructions were not analysed)" :
			       "");
	return !err;
}

int verb_check(const struct options *options)
{
	auto_json json_t *results = json_array(), *report = NULL;
	bool ok = true;

	for (int i = 0; i < options->word_count; i++)
		ok &= check_file(options->words[i], options, results);
	report = json_pack("{sb sO}", "ok", ok, "files", results);
	if (options->json)
		show_json(stdout, report, true);
	return !ok;
}
