/* SPDX-License-Identifier: MIT */
/* VCD that sigrok reads. It makes a sample of every tick, so ticks are no finer than they must be.
 */
#ifndef OUTPUT_VCD_WRITER_H
#define OUTPUT_VCD_WRITER_H

#include "uapi/hyplet.h"
#include "util/util.h"

struct vcd_writer {
	FILE *stream;
	unsigned int tick_ns;
	bool has_origin; /* otherwise the first time given becomes 0 */
	bool has_initial_values;
	uint64_t origin_ns, tick, written_tick;
	size_t count;
	struct {
		bool is_wire;
		double value;
	} signals[HYPLET_MAX_VARIABLES + 1];
};

void vcd_begin(struct vcd_writer *vcd, FILE *stream, unsigned int tick_ns);
void vcd_declare(struct vcd_writer *vcd, const char *name, bool is_wire);
void vcd_end_declarations(struct vcd_writer *vcd);
void vcd_at(struct vcd_writer *vcd, uint64_t ns);
void vcd_set(struct vcd_writer *vcd, size_t signal, double value);
void vcd_end(struct vcd_writer *vcd, uint64_t ns);

#endif
