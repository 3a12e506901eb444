/* SPDX-License-Identifier: MIT */
/* Entries with fields in systemd's journal. offletd(8) lists them, so they only grow. */
#ifndef SYSTEMD_JOURNAL_H
#define SYSTEMD_JOURNAL_H

#include <syslog.h>

#include "common/report/report.h"

/* Each kind of entry has its MESSAGE_ID. */
#define JOURNAL_TASK_FAILED "fda8d3d753b44de69741788fa1cc3460"
#define JOURNAL_CORE_TAKEN "d722fd8c953c4922a54a4b4d9be9feef"
#define JOURNAL_CORE_RETURNED "2e097975630a46e88ae90a879abcf40d"
#define JOURNAL_CORE_STRANDED "e494a9b5c1cb431ca39afa45a1592edf"

/* Whether what is written to @stream ends in the journal, as in a unit */
bool stream_is_journal(FILE *stream);

/*
 * Both return whether the journal has taken the entry.
 *
 * @report is that of a failed task or circuit. A caller that is not the task's own process gives
 * the task's @unit, and any other "". `journalctl -u` believes that only of root.
 */
bool journal_fault(const json_t *report, const char *message, const char *unit);
bool journal_core(int priority, const char *id, unsigned int cpu, const char *message);

#endif
