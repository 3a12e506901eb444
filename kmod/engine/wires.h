/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a part's wires do around each of its calls, on its own core. circuit.h has the outline. */
#ifndef ENGINE_WIRES_H
#define ENGINE_WIRES_H

#include "circuit.h"
#include "numbers.h"

/* Fetch what sources on other cores have sent. */
void wires_import(struct part *part);

/* Tap the offlet's columns, judge conditions, and send to other cores. */
void wires_write_further(struct part *part);

static __always_inline u64 clamp_double(const struct wire *wire, u64 bits)
{
	s64 place = double_place(bits);

	/* A place below the least wraps round, so one comparison tests both ends. */
	if (likely((u64)place - (u64)wire->least_place <= wire->places_after_least))
		return bits;
	/* Either end of the range might be full power, and so might the last value. */
	if (double_is_nan(bits))
		return wire->initial;
	return place < wire->least_place ? wire->least : wire->most;
}

static __always_inline u64 clamp_long(const struct wire *wire, u64 bits)
{
	if ((s64)bits < (s64)wire->least)
		return wire->least;
	if ((s64)bits > (s64)wire->most)
		return wire->most;
	return bits;
}

static __always_inline u64 work_on(const struct wire *wire, u64 bits)
{
	u64 work = wire->work;

	if (work & WIRE_FROM_LONG)
		bits = double_from_long((s64)bits);
	else if (unlikely(work & WIRE_FROM_THOUSANDTHS))
		bits = double_from_thousandths((s64)bits);
	if (work & WIRE_CLAMPS_DOUBLE)
		return clamp_double(wire, bits);
	if (unlikely(work & WIRE_CLAMPS_LONG))
		return clamp_long(wire, bits);
	return bits;
}

static __always_inline void part_before_call(struct part *part)
{
	const struct wire *end = part->wires_end;

	for (const struct wire *wire = part->wires; wire != end; wire++) {
		/* Read ahead of the test, `to` comes in the same instruction as `from`. */
		u64 *to = wire->to;
		const struct sample sample = *wire->from;

		if (unlikely(sample.state != SAMPLE_PRESENT))
			continue;
		*to = wire->work ? work_on(wire, sample.bits) : sample.bits;
	}
}

static __always_inline void part_after_call(struct part *part)
{
	struct tap *end = part->values_end;

	for (struct tap *tap = part->taps; tap != end; tap++)
		tap->sample = (struct sample){ READ_ONCE(*tap->from), SAMPLE_PRESENT };
	if (unlikely(part->writes_further))
		wires_write_further(part);
}

#endif
