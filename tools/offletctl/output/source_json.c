// SPDX-License-Identifier: MIT
#include "source_json.h"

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

json_t *source_errors_json(const struct source *source)
{
	return list_of(source->errors, source->error_count);
}

json_t *source_warnings_json(const struct source *source)
{
	return list_of(source->warnings, source->warning_count);
}
