/* SPDX-License-Identifier: GPL-2.0-only */
/* A descriptor that maps some of a partition's reports, to read. It is safe in anyone's hands. */
#ifndef PARTITION_REPORTS_WINDOW_H
#define PARTITION_REPORTS_WINDOW_H

#include <linux/types.h>

/* Returns the descriptor. @start and @size are whole pages, which the caller has checked. */
int reports_window_open(phys_addr_t start, u64 size);

#endif
