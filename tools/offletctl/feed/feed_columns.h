/* SPDX-License-Identifier: MIT */
/* Which of a hyplet's feed columns a name in a file means. */
#ifndef FEED_FEED_COLUMNS_H
#define FEED_FEED_COLUMNS_H

#include "common/util/text.h"
#include "uapi/abi.h"

#define FEED_NO_COLUMN (-1)

/* The index of @name in any letter case, or FEED_NO_COLUMN. */
int feed_columns_find(const struct hyplet_columns *columns, const char *name);

/* If @name is a column whose line is not wired, the bit of its index; and otherwise 0 */
uint32_t feed_columns_unwired_bit(const struct hyplet_columns *columns, const char *name);

/* Such as "duration_ns, x, y" */
struct text feed_columns_list(const struct hyplet_columns *columns);

#endif
