// SPDX-License-Identifier: MIT
#include "feed_columns.h"

int feed_columns_find(const struct hyplet_columns *columns, const char *name)
{
	for (size_t i = 0; i < columns->count; i++)
		if (!strcasecmp(columns->at[i].name, name))
			return (int)i;
	return FEED_NO_COLUMN;
}

uint32_t feed_columns_unwired_bit(const struct hyplet_columns *columns, const char *name)
{
	for (size_t i = columns->count; i < columns->count + columns->unwired_count; i++)
		if (!strcasecmp(columns->at[i].name, name))
			return 1U << i;
	return 0;
}

struct text feed_columns_list(const struct hyplet_columns *columns)
{
	struct text list = {};

	for (size_t i = 0; i < columns->count; i++)
		text_list_add(&list, columns->at[i].name);
	return text_plain(list.s);
}
