// SPDX-License-Identifier: MIT
#include "unit_notes.h"

#include "client/fetch.h"
#include "client/unit_states.h"
#include "common/taskfile/taskfile.h"
#include "terminal.h"

struct text unit_failure_text(const json_t *unit)
{
	const char *name = report_string(unit, "unit");
	struct text text;

	snprintf(
		text.s, sizeof(text.s),
		"%s has failed, though offletd has no failed task for it, as after a refused start; see `journalctl -eu '%s'`, and clear it with `offletctl reset %s`",
		name, name, report_string(unit, "task"));
	return text;
}

void show_unit_note(const json_t *units, const json_t *report)
{
	const char *name = report_string(report, "name");
	char path[PATH_MAX];
	const json_t *unit;
	struct text whole;

	snprintf(whole.s, sizeof(whole.s), "%.*s", (int)strcspn(name, ":"), name);
	unit = unit_states_find(units, whole.s);
	if (report_is_trouble(report)) {
		if (units && !unit && taskfile_installed(whole.s, path))
			printf("%s: systemd shows no failure, as after `systemctl reset-failed` or a run by hand; the task stays failed, with any outputs held safe, until it starts again or `offletctl reset %s`\n",
			       whole.s, whole.s);
	} else if (unit_has_failed(unit) && report_is_live(report)) {
		printf("%s: this run is not that of %s, which failed earlier; clear that with `systemctl reset-failed`\n",
		       whole.s, report_string(unit, "unit"));
	} else if (unit_has_failed(unit)) {
		printf("%s: %s\n", whole.s, unit_failure_text(unit).s);
	}
}

json_t *units_failed_alone(const json_t *units, const json_t *reports)
{
	json_t *alone = json_array(), *unit, *report;
	size_t index, other;

	json_array_foreach(units, index, unit) {
		bool is_explained = false;

		json_array_foreach(reports, other, report)
			if (json_equal(report_get(report, "name"), report_get(unit, "task")))
				is_explained = report_is_trouble(report) || report_is_live(report);
		if (unit_has_failed(unit) && !is_explained)
			json_array_append(alone, unit);
	}
	return alone;
}
