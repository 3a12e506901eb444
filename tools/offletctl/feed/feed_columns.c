// SPDX-License-Identifier: MIT
#include "feed_columns.h"

int feed_columns_find(const struct hyplet_columns *columns, const char *name)
{
	for (size_t i = 0; i < columns->count; i++)
		if (!strcasecmp(columns->at[i].name, name))
			return (int)i;
	return FEED_NO_COLUMN;
}

struct text feed_columns_list(const struct hyplet_columns *columns)
{
	struct text list = {};

	for (size_t i = 0; i < columns->count; i++)
		text_list_add(&list, columns->at[i].name);
	return text_plain(list.s);
}
