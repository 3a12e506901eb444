// SPDX-License-Identifier: MIT
#include "saved_text.h"

#include "terminal.h"

void show_saved_params(FILE *stream, const json_t *report)
{
	json_t *saved = report_get(report, "saved_params"), *value;
	const char *key;

	if (!json_object_size(saved))
		return;
	fputs("  saved   ", stream);
	json_object_foreach(saved, key, value) {
		const json_t *now = json_object_get(report_get(report, "params"), key);
		struct text number = value_text(value);

		fprintf(stream, "  %s=%s", text_plain(key).s, number.s);
		if (!now || json_object_get(report_get(report, "wires"), key))
			fputs(" (unused)", stream);
		else if (strcmp(number.s, value_text(now).s) != 0)
			fprintf(stream, " (now %s)", value_text(now).s);
	}
	fputc('\n', stream);
}

void show_saved_list(FILE *stream, const json_t *stores)
{
	json_t *store, *value;
	const char *key;
	size_t index;

	if (json_array_size(stores))
		fputc('\n', stream);
	json_array_foreach(stores, index, store) {
		fprintf(stream, "Saved for %s:", text_plain(report_string(store, "task")).s);
		json_object_foreach(report_get(store, "params"), key, value)
			fprintf(stream, "  %s=%s", text_plain(key).s, value_text(value).s);
		if (*report_string(store, "error"))
			fprintf(stream, "  %s%s%s", colour(stream, YELLOW),
				text_plain(report_string(store, "error")).s, colour(stream, PLAIN));
		fputc('\n', stream);
	}
}
