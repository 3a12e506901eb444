/* SPDX-License-Identifier: MIT */
/*
 * What the daemon has made of a partition's reports. The payload may be dead or of another version,
 * and a hyplet can write its own rings, so whatever is used as an index or a name is checked first.
 *
 * A view needs only the memory and the time, and so a test can make one.
 */
#ifndef PARTITION_PARTITION_VIEW_H
#define PARTITION_PARTITION_VIEW_H

#include "common/util/text.h"
#include "partition/protocol/partition_reports.h"
#include "uapi/trace.h"

enum view_health {
	VIEW_UNREADABLE, /* so its tasks may be running, or not */
	VIEW_STARTING, /* or it has not been seen to move yet */
	VIEW_RUNNING,
	VIEW_FAILED,
};

struct viewed_task {
	char name[HYPLET_NAME_SIZE];
	unsigned int part_count; /* of its circuit; 1 for a lone task */
	unsigned int part;
	uint64_t next_print; /* a position in its ring */
};

/* Fill in the first two, leave the rest at 0, and call view_look(). */
struct partition_view {
	struct partition_reports *reports; /* mapped only to read */
	size_t size;

	enum view_health health;
	struct text trouble; /* "cause; remedy", if it is unreadable or has failed */
	bool is_understood; /* the reports are of our protocol */

	size_t task_count; /* 0 until their names have been checked */
	struct viewed_task tasks[HYPLET_CORE_TASKS];
	uint64_t patience_ns; /* how long the payload may take over an order, or stand still */

	uint64_t progress;
	uint64_t progress_ns; /* when it was first seen to have that value; 0 before a look */
	bool has_moved;
};

/* Brings the view up to date. @now_ns is by the partition's clock. */
void view_look(struct partition_view *view, uint64_t now_ns);

/* Only the state and the start, which are quick to read */
void view_brief_status(const struct partition_view *view, size_t index,
		       struct hyplet_status *status);
void view_status(const struct partition_view *view, size_t index, struct hyplet_status *status);

/* @trace is from trace_new(). Its count is 0 afterwards if nothing has been recorded. */
int view_trace(const struct partition_view *view, size_t index, enum hyplet_trace_choice choice,
	       struct hyplet_trace *trace);

#endif
