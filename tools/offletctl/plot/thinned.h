/* SPDX-License-Identifier: MIT */
/*
 * Any number of points against time, in fixed memory. Time is cut into slots that are narrower than
 * a pixel, and each keeps only its first, last, least and greatest point. A line through those
 * covers the same pixels as one through all, so no spike is lost.
 */
#ifndef PLOT_THINNED_H
#define PLOT_THINNED_H

#include "common/util/util.h"

/* When they run out, each two become one. So more than half are always in the span. */
#define THINNED_SLOTS 2048
#define THINNED_SLOT_POINTS 4

struct point {
	uint64_t ns;
	double value;
};

struct time_slot {
	bool is_used;
	bool follows_gap; /* no line leads to its first point */
	struct point first, least, most, last;
};

/* It starts as all zeros. */
struct thinned {
	unsigned int shift; /* a slot is 2^shift ns wide */
	struct time_slot slots[THINNED_SLOTS];
};

/* Points must come in the order of their times. */
void thinned_add(struct thinned *series, struct point point, bool follows_gap);

/* Fills @points with those of a used slot, in order and each once. Returns how many there are. */
size_t time_slot_points(const struct time_slot *slot, struct point points[THINNED_SLOT_POINTS]);

#endif
