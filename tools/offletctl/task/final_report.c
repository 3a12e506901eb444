// SPDX-License-Identifier: MIT
#include "final_report.h"

#include "common/systemd/journal.h"
#include "output/terminal.h"

static int fail_as_reported(const json_t *report)
{
	return fail(-EIO, "%s %s failed: %s", report_is_circuit(report) ? "circuit" : "task",
		    report_string(report, "name"), fault_text(report).s);
}

int final_report_show(const json_t *report, FILE *stream, const struct options *options)
{
	if (options->json)
		show_json(stdout, report, SHOW_INDENTED);
	else
		show_report(stream, report, REPORT_WITH_HISTOGRAM);
	if (strcmp(report_string(report, "state"), "failed") != 0)
		return 0;
	return fail_as_reported(report);
}

int final_report_log_and_show(const json_t *report, FILE *stream, const struct options *options)
{
	if (!report_is_trouble(report))
		return final_report_show(report, stream, options);
	fail_as_reported(report);
	if (!journal_fault(report, failure(), "") || !stream_is_journal(stderr))
		return final_report_show(report, stream, options);
	/* Each line of a summary would be one more entry. `offletctl stats` still has it all. */
	if (options->json || !stream_is_journal(stream))
		final_report_show(report, stream, options);
	return EXIT_FAILURE;
}
