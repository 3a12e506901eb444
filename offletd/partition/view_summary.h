/* SPDX-License-Identifier: MIT */
/* The partition as a whole, for `status`, `doctor` and D-Bus. offletctl(1) describes the keys. */
#ifndef PARTITION_VIEW_SUMMARY_H
#define PARTITION_VIEW_SUMMARY_H

#include "common/report/report.h"
#include "partition_view.h"

/*
 * @hart is the device tree's, or -1. @clock_ahead_ns is how far the partition's clock is ahead of
 * CLOCK_MONOTONIC_RAW.
 */
json_t *view_summary(const struct partition_view *view, int hart, int64_t clock_ahead_ns);

/* For a payload that is the user's own, of which nothing else is known */
json_t *own_payload_summary(int hart);

#endif
