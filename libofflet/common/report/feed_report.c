// SPDX-License-Identifier: MIT
/* The part of a task's report that is about its feed. */
#include "report.h"

static const char *const feed_state_names[HYPLET_FEED_STATES] = {
	[HYPLET_FEED_WAITING] = "waiting", [HYPLET_FEED_FILLING] = "filling",
	[HYPLET_FEED_FLOWING] = "flowing", [HYPLET_FEED_FINISHED] = "finished",
	[HYPLET_FEED_BROKEN] = "broken",   [HYPLET_FEED_LOOPING] = "looping",
};

static json_t *types_of(const struct hyplet_columns *columns)
{
	json_t *types = json_object();

	for (size_t i = 0; i < columns->count && i < HYPLET_MAX_VARIABLES; i++) {
		const struct hyplet_column *column = &columns->at[i];
		auto_json json_t *name = report_text(column->name, sizeof(column->name));

		json_object_set_new(types, json_string_value(name),
				    json_string(type_names[column->type % HYPLET_TYPES]));
	}
	return types;
}

static json_t *least_of(const struct hyplet_feed_status *feed)
{
	if (feed->least == HYPLET_NEVER_FLOWED)
		return json_null();
	return json_integer((json_int_t)feed->least);
}

json_t *report_feed(const struct hyplet_feed_status *feed)
{
	if (!feed->columns.count)
		return json_null();
	return json_pack("{ss so sI sI so sI}", "state",
			 feed_state_names[feed->state % HYPLET_FEED_STATES], "columns",
			 types_of(&feed->columns), "capacity", (json_int_t)feed->capacity, "queued",
			 (json_int_t)feed->queued, "least", least_of(feed), "taken",
			 (json_int_t)feed->taken);
}
