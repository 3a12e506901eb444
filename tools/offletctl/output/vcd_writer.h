/* SPDX-License-Identifier: MIT */
/*
 * VCD that sigrok reads. It makes a sample of every tick, so ticks are no finer than they must be.
 *
 * libsigrok 0.5 shows only one-bit wires: it skips a real, and stops reading at a vector. Viewers
 * that plot a real round it to 53 bits. So an integer is written twice: as a real, with all of its
 * digits, and as a wire for each bit.
 */
#ifndef OUTPUT_VCD_WRITER_H
#define OUTPUT_VCD_WRITER_H

#include "uapi/abi.h"
#include "common/util/util.h"

/* A simulation's --pins has one for each output of a circuit, which is more than any row has. */
#define VCD_MOST_SIGNALS (HYPLET_MAX_MEMBERS * HYPLET_MAX_PINS)

enum vcd_kind { VCD_LEVEL, VCD_BYTE, VCD_LONG, VCD_REAL };

struct vcd_signal {
	char name[5 * HYPLET_NAME_SIZE]; /* room for escapes, and to tell equal names apart */
	enum vcd_kind kind;
	unsigned int bit_count; /* of its wires for bits */
	int64_t integer;
	double real;
};

struct vcd_writer {
	FILE *stream;
	unsigned int tick_ns;
	bool has_origin; /* otherwise the first time given becomes 0 */
	bool has_initial_values;
	uint64_t origin_ns, tick, written_tick;
	size_t count;
	struct vcd_signal signals[VCD_MOST_SIGNALS];
};

/* @tick_ns is a power of ten, up to a second. */
void vcd_begin(struct vcd_writer *vcd, FILE *stream, unsigned int tick_ns);
void vcd_declare(struct vcd_writer *vcd, const char *name, enum vcd_kind kind);

/* The integer that was declared last will have no bit set but those of @bits: leave out the higher.
 */
void vcd_trim_bits(struct vcd_writer *vcd, uint64_t bits);
void vcd_end_declarations(struct vcd_writer *vcd);
void vcd_at(struct vcd_writer *vcd, uint64_t ns);
void vcd_set(struct vcd_writer *vcd, size_t signal, int64_t value);
void vcd_set_real(struct vcd_writer *vcd, size_t signal, double value);
void vcd_end(struct vcd_writer *vcd, uint64_t ns);

#endif
