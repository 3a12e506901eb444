/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux's orders, from the shared page. */
#ifndef PARTITION_PAGE_ORDERS_H
#define PARTITION_PAGE_ORDERS_H

#include "payload.h"

/* One short step, in each round of chores */
void page_orders_step(void);

#endif
