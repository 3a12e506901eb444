// SPDX-License-Identifier: MIT
#include "thinned.h"

static void merge(struct time_slot *slot, const struct time_slot *later)
{
	if (!later->is_used)
		return;
	if (!slot->is_used) {
		*slot = *later;
		return;
	}
	if (later->least.value < slot->least.value)
		slot->least = later->least;
	if (later->most.value > slot->most.value)
		slot->most = later->most;
	slot->last = later->last;
}

static void widen_slots(struct thinned *series)
{
	for (size_t i = 0; i < THINNED_SLOTS / 2; i++) {
		struct time_slot both = series->slots[2 * i];

		merge(&both, &series->slots[2 * i + 1]);
		series->slots[i] = both;
	}
	memset(&series->slots[THINNED_SLOTS / 2], 0, sizeof(series->slots) / 2);
	series->shift++;
}

void thinned_add(struct thinned *series, struct point point, bool follows_gap)
{
	const struct time_slot alone = { true, follows_gap, point, point, point, point };

	while (point.ns >> series->shift >= THINNED_SLOTS)
		widen_slots(series);
	merge(&series->slots[point.ns >> series->shift], &alone);
}

size_t time_slot_points(const struct time_slot *slot, struct point points[THINNED_SLOT_POINTS])
{
	bool rises = slot->least.ns <= slot->most.ns;
	const struct point rest[] = { rises ? slot->least : slot->most,
				      rises ? slot->most : slot->least, slot->last };
	size_t count = 1;

	points[0] = slot->first;
	for (size_t i = 0; i < ARRAY_SIZE(rest); i++)
		if (rest[i].ns != points[count - 1].ns || rest[i].value != points[count - 1].value)
			points[count++] = rest[i];
	return count;
}
