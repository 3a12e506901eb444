/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The requests on /dev/hyplet by which the daemon reaches a partition. Each fails with ENODEV if
 * the device tree describes none. The module knows where the reports are, and not what is in them.
 */
#ifndef UAPI_PARTITION_REQUESTS_H
#define UAPI_PARTITION_REQUESTS_H

#include "control.h"
#include "partition_page.h"

/* Whole pages of the reports */
struct hyplet_window {
	__u64 offset;
	__u64 size;
};

/* How many bytes the reports have. A user's own payload has none. */
#define HYPLET_PARTITION_SIZE _IOR(HYPLET_IOC, 0x78, __u64)

/* This gives a descriptor that can do nothing but map that window, to read. */
#define HYPLET_PARTITION_OPEN _IOW(HYPLET_IOC, 0x79, struct hyplet_window)

/* This puts the order in the shared page, and doesn't wait for an answer. */
#define HYPLET_PARTITION_ORDER _IOW(HYPLET_IOC, 0x7a, struct partition_order)

#endif
