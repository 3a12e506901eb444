/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * From jobs and links to a circuit that is ready to run. Every runtime does this through these
 * functions, none of which is real-time.
 *
 * Set up each part's job as setup.h says, up to but not including attaching it. Allocate
 * circuit_size() bytes of zeros, aligned as struct circuit is, and call circuit_init(). Then attach
 * every job, in any order, to the engine of its core. They start together once all are warm. Parts
 * whose configs have the same `cpu` must be on the same engine. The circuit's memory must last as
 * long as any of the jobs does.
 */
#ifndef ENGINE_CIRCUIT_SETUP_H
#define ENGINE_CIRCUIT_SETUP_H

#include "circuit.h"
#include "setup.h"

struct circuit_part {
	struct job *job;
	const struct hyplet_config *config;
	struct job_snapshot *snapshot; /* gets the head's columns, and each parameter's wired_to */
};

size_t circuit_size(unsigned int part_count);

/* Returns 0, or -EINVAL if a link doesn't suit the parts. No pin is touched. */
int circuit_init(struct circuit *circuit, const struct circuit_part *parts, unsigned int part_count,
		 const struct hyplet_link *links, size_t link_count);

/* Have @wire feed @param, within its range. It is at @to, and has the number that it starts with.
 */
void circuit_aim_wire(struct wire *wire, const struct hyplet_variable *param, u64 *to);

#endif
