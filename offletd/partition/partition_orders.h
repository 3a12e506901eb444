/* SPDX-License-Identifier: MIT */
/* The two things that Linux may ask of a partition. Each waits for its answer, though not long. */
#ifndef PARTITION_PARTITION_ORDERS_H
#define PARTITION_PARTITION_ORDERS_H

#include "partition_view.h"

/* @head is the index of a lone task or of a circuit's head. @sets has one for each of its parts. */
int partition_order_set(const struct partition_view *view, size_t head,
			const struct hyplet_set *sets);

int partition_order_clear_stats(const struct partition_view *view, size_t index);

#endif
