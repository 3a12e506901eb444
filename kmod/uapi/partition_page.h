/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The one page of a partition that Linux can write. The payload trusts nothing in it: it copies
 * what it reads, and takes any word that it doesn't expect for silence.
 */
#ifndef UAPI_PARTITION_PAGE_H
#define UAPI_PARTITION_PAGE_H

#include <linux/types.h>

/*
 * Both device trees have such a node at their root. Its `reg` has the shared page and then, if the
 * payload is offlet's own, the reports.
 */
#define PARTITION_COMPATIBLE "offlet,partition"

#define PARTITION_PAGE_BYTES 4096

/* What Linux says of itself. With any other word, such as 0, its heartbeat isn't watched. */
#define PARTITION_LINUX_BEATS 0x5354414542585e1fULL
#define PARTITION_LINUX_PANICKED 0x43494e4150585e2fULL
#define PARTITION_LINUX_POWERS_OFF 0x46464f5750585e3fULL

#define PARTITION_BEAT_MS 100

#define PARTITION_MAX_CHANGES 32

enum partition_verb {
	PARTITION_SET = 1, /* all changes are to one task or one circuit, and come in one cycle */
	PARTITION_CLEAR_STATS,
};

struct partition_change {
	__u32 task; /* an index among the reports' tasks */
	__u32 param;
	__u64 bits;
};

struct partition_order {
	__u64 number; /* one more than the reports' `orders_answered`; write it last */
	__u64 checksum;
	__u32 verb;
	__u32 task; /* for PARTITION_SET, the lone task or the circuit's head */
	__u64 change_count;
	struct partition_change changes[PARTITION_MAX_CHANGES];
};

struct partition_page {
	__u64 linux_state; /* hyplet.ko writes these two, every PARTITION_BEAT_MS */
	__u64 heartbeat;
	__u64 unused[14];
	struct partition_order order; /* offletd writes this */
};

static inline __u64 partition_mix(__u64 sum, __u64 word)
{
	sum = (sum ^ word) * 0x9e3779b97f4a7c15ULL;
	return sum ^ sum >> 32;
}

static inline __u64 partition_sum_of_head(const struct partition_order *order)
{
	__u64 sum = partition_mix(PARTITION_LINUX_BEATS, order->number);

	sum = partition_mix(sum, (__u64)order->verb << 32 | order->task);
	return partition_mix(sum, order->change_count);
}

static inline __u64 partition_sum_with(__u64 sum, const struct partition_change *change)
{
	sum = partition_mix(sum, (__u64)change->task << 32 | change->param);
	return partition_mix(sum, change->bits);
}

/* It tells an order from a stray store, and is no secret. `change_count` must be in its range. */
static inline __u64 partition_order_checksum(const struct partition_order *order)
{
	__u64 sum = partition_sum_of_head(order);

	for (__u64 i = 0; i < order->change_count; i++)
		sum = partition_sum_with(sum, &order->changes[i]);
	return sum;
}

#endif
