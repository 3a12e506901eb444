/* SPDX-License-Identifier: GPL-2.0-only */
/* The types that the engine needs from its port to a held core. engine/engine.h lists them. */
#ifndef NANOVISOR_PORT_TYPES_H
#define NANOVISOR_PORT_TYPES_H

#include <linux/sizes.h>

#include "call.h"
#include "rehearsal.h"

#define PORT_MAX_JOBS HYPLET_CORE_TASKS

/* See engine/numbers.h */
#define PORT_MAKES_DOUBLES

static __always_inline u64 double_from_long(s64 value)
{
	return arch_double_from_long(value);
}

static __always_inline u64 double_from_thousandths(s64 value)
{
	return arch_double_from_ratio(value, 1000);
}

static __always_inline u64 double_from_scaled(s64 value, u64 scale, u64 offset)
{
	return arch_double_from_scaled(value, scale, offset);
}

static __always_inline s64 long_from_scaled(u64 value, u64 scale, u64 offset)
{
	return arch_long_from_scaled(value, scale, offset);
}

/* About what a small core's share of the second-level cache holds */
#define WARM_PAGES (SZ_256K / PAGE_SIZE)

/* See checked_reads.c */
struct checked_read {
	struct job *job;
	int (*driver_get)(void *chip, unsigned int offset);
	void *driver_chip;
	int level; /* the last good one */
};

struct port_call {
	struct arch_frame frame;
	struct rehearsal rehearsal;
	struct first_lines first_lines;
	void *warm[WARM_PAGES]; /* kernel addresses of the hyplet's first pages */
	size_t warm_size;
	size_t warmed;
	struct checked_read checked_reads[HYPLET_MAX_PINS];
	struct hyplet_fault secret_fault; /* an encrypted hyplet's, whose report has no address */
};

#endif
