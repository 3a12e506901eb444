// SPDX-License-Identifier: MIT
#include "view_summary.h"

#include "common/report/load.h"

static const char *const health_names[] = {
	[VIEW_UNREADABLE] = "unknown",
	[VIEW_STARTING] = "starting",
	[VIEW_RUNNING] = "running",
	[VIEW_FAILED] = "failed",
};

static const char *restart_cause_name(uint64_t cause)
{
	switch (cause) {
	case PARTITION_AFTER_REBOOT:
		return "reboot";
	case PARTITION_AFTER_PANIC:
		return "panic";
	case PARTITION_AFTER_SILENCE:
		return "silence";
	default:
		return NULL;
	}
}

/* It has every key, and null for what only the reports can tell. */
static json_t *bare_summary(int hart, bool is_own_payload)
{
	return json_pack("{ss so sb sn sn sn sn sn sn sn sn sn}", "state",
			 health_names[VIEW_UNREADABLE], "hart",
			 hart < 0 ? json_null() : json_integer(hart), "own_payload", is_own_payload,
			 "cause", "allows_set", "asks_to_restart_linux", "can_restart_linux",
			 "linux_restarts", "restart_cause", "restarted", "load", "admitted_load");
}

json_t *own_payload_summary(int hart)
{
	return bare_summary(hart, true);
}

static void add_restarts(json_t *summary, const struct partition_view *view, int64_t ahead_ns)
{
	const struct partition_reports *reports = view->reports;
	const char *cause = restart_cause_name(READ_ONCE(reports->restart_cause));
	bool asks = reports->flags & PARTITION_RESTARTS_LINUX;
	bool can = asks && reports->flags & PARTITION_FIRMWARE_RESTARTS;

	json_object_set_new(summary, "asks_to_restart_linux", json_boolean(asks));
	json_object_set_new(summary, "can_restart_linux", json_boolean(can));
	json_object_set_new(summary, "linux_restarts",
			    json_integer((json_int_t)READ_ONCE(reports->linux_restarts)));
	if (!cause)
		return;
	json_object_set_new(summary, "restart_cause", json_string(cause));
	json_object_set_new(summary, "restarted",
			    report_date(READ_ONCE(reports->restarted_ns), ahead_ns));
}

static void add_load(json_t *summary, const struct partition_view *view, int64_t ahead_ns)
{
	static struct hyplet_status status;
	struct core_load load = {};

	for (size_t i = 0; i < view->task_count; i++) {
		view_status(view, i, &status);
		if (status.state == HYPLET_RUNNING)
			core_load_add(&load, &status, clock_ns(CLOCK_MONOTONIC_RAW) + ahead_ns);
	}
	core_load_report(&load, summary);
}

json_t *view_summary(const struct partition_view *view, int hart, int64_t clock_ahead_ns)
{
	json_t *summary = bare_summary(hart, false);

	json_object_set_new(summary, "state", json_string(health_names[view->health]));
	json_object_set_new(summary, "cause",
			    report_text_or_null(view->trouble.s, sizeof(view->trouble.s)));
	if (!view->is_understood)
		return summary;
	json_object_set_new(summary, "hart", json_integer((json_int_t)view->reports->hart));
	json_object_set_new(summary, "allows_set",
			    json_boolean(view->reports->flags & PARTITION_ALLOWS_SET));
	add_restarts(summary, view, clock_ahead_ns);
	if (view->health == VIEW_RUNNING)
		add_load(summary, view, clock_ahead_ns);
	return summary;
}
