/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the sensors' offlets find in their `settings`, where the task-file reader puts it. */
#ifndef ENGINE_OFFLETS_SETTINGS_H
#define ENGINE_OFFLETS_SETTINGS_H

#include <linux/types.h>

enum { INFRARED_TIMEOUT_NS, INFRARED_DEBOUNCE_NS };

/* A trigger or a range of 0 stands for the HC-SR04's. */
enum { SONAR_MILLICELSIUS, SONAR_TRIGGER_NS, SONAR_RANGE_UM };

#define SONAR_LEAST_TRIGGER_NS 1000
#define SONAR_MOST_TRIGGER_NS 10000000
#define SONAR_LEAST_RANGE_UM 20000
#define SONAR_MOST_RANGE_UM 20000000

static inline __s64 sonar_um_per_s(__s64 millicelsius)
{
	return 331300000 + 606 * millicelsius;
}

static inline __s64 sonar_round_trip_ns(__s64 distance_um, __s64 millicelsius)
{
	__s64 speed = sonar_um_per_s(millicelsius);

	return (2000000000 * distance_um + speed - 1) / speed;
}

#endif
