/* SPDX-License-Identifier: MIT */
/* A task's status as JSON, from which all tables, exports and D-Bus properties are made. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>

#include "common/machine/machine.h"
#include "common/task/runtime.h"

#define auto_json cleanup(json_decref_p)
DEFINE_CLEANUP(json_t *, json_decref)

/* These are indexed by enum hyplet_state and by enum hyplet_type. */
extern const char *const state_names[], *const type_names[];

/*
 * A thread task's status comes from its own process, so this trusts nothing in @status: names may
 * lack terminators, and numbers may be out of range.
 */
json_t *report_task(const struct hyplet_status *status, enum runtime runtime,
		    const struct machine *machine, uint64_t counter_hz);

/* The same, for a task whose clock is @ahead_ns ahead of CLOCK_MONOTONIC_RAW */
json_t *report_task_by_clock(const struct hyplet_status *status, enum runtime runtime,
			     const struct machine *machine, uint64_t counter_hz, int64_t ahead_ns);

/* A date in UTC, from a time by such a clock. A time of 0 gives a JSON null. */
json_t *report_date(uint64_t time_ns, int64_t ahead_ns);

/*
 * A circuit's report, from the array @parts of its parts' own reports, the head's first. It does
 * not take over @parts.
 */
json_t *report_circuit(const json_t *parts);
bool report_is_circuit(const json_t *report);
bool report_is_member(const json_t *report);

/* The report of the member with the short @name, such as "wheel", or NULL */
const json_t *report_find_member(const json_t *circuit, const char *name);

/* "wheel", from the report of rover:wheel */
const char *report_member_name(const json_t *member);

/* A new array like @reports, but with each circuit's members in place of the circuit */
json_t *report_list_tasks(const json_t *reports);

json_t *report_lateness(const struct hyplet_stats *stats);

/* The lateness of all the cycles of an array of reports, as if they were one task's */
json_t *report_joint_lateness(const json_t *reports);

/* calls_and_worst.c. `call_ns` is a JSON null if there was no call. */
json_t *report_calls(const struct hyplet_call_times *calls);
json_t *report_worst(const struct hyplet_worst_cycles *worst);

/* The same over an array of reports. Each of the worst cycles then names its "task". */
json_t *report_joint_calls(const json_t *reports);
json_t *report_joint_worst(const json_t *reports);

/*
 * How many cycles of the array @worst have the "cause" and the "behind" of the one at @first. It is
 * 0 if an earlier one has them too, so a loop over the array meets each cause once.
 */
size_t report_count_alike(const json_t *worst, size_t first);

/* The word for an enum hyplet_cause, or NULL; and back, with HYPLET_CAUSE_NONE for any other word
 */
const char *cause_name(uint64_t cause);
enum hyplet_cause cause_named(const char *name);

/* A simulated clock says nothing about timing: its calls take no time, and no cycle is late. */
bool report_is_simulated(const json_t *report);

json_t *report_value(uint32_t type, uint64_t bits);

/* Fails unless @report, which was read from the file @path, can be shown without misreading it. */
int report_check_saved(const json_t *report, const char *path);

/* Makes a string of valid UTF-8, whatever @text holds. At most @size bytes of it are read. */
json_t *report_text(const char *text, size_t size);

/* The same, but an empty @text gives null. */
json_t *report_text_or_null(const char *text, size_t size);

/* One word for a kind of fault, and a sentence. */
const char *reason_name(uint64_t reason);
const char *reason_detail(uint64_t reason);

/* The word for an enum hyplet_reading, or NULL */
const char *reading_name(uint64_t reading);

/* Readers for a path such as "lateness_ns.max". What is missing reads as "" or 0. */
json_t *report_get(const json_t *report, const char *path);
const char *report_string(const json_t *report, const char *path);
json_int_t report_integer(const json_t *report, const char *path);
double report_number(const json_t *report, const char *path);

/* Like json_string_value(), but anything that is not a string reads as "". */
const char *report_string_value(const json_t *value);

/* feed_report.c. It gives a JSON null for a task with no feed. */
json_t *report_feed(const struct hyplet_feed_status *feed);

#endif
