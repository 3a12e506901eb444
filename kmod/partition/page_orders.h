/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux's orders, from the shared page. */
#ifndef PARTITION_PAGE_ORDERS_H
#define PARTITION_PAGE_ORDERS_H

#include "payload.h"

/*
 * One short step, in each round of chores. With no order it clears a little of the spare statistics
 * of @next, the task whose news comes next.
 */
void page_orders_step(struct own_task *next);

#endif
