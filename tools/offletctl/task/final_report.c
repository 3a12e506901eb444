// SPDX-License-Identifier: MIT
#include "final_report.h"

#include "output/terminal.h"

int final_report_show(const json_t *report, FILE *stream, const struct options *options)
{
	if (options->json)
		show_json(stdout, report, SHOW_INDENTED);
	else
		show_report(stream, report, REPORT_WITH_HISTOGRAM);
	if (strcmp(report_string(report, "state"), "failed") != 0)
		return 0;
	return fail(-EIO, "%s %s failed: %s", report_is_circuit(report) ? "circuit" : "task",
		    report_string(report, "name"), fault_text(report).s);
}
