// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Values on their way from one part of a circuit to another. circuit.h has the outline. */
#include "wires.h"

#include "offlets/builtin.h"

/* An import fails only if its core stalls for several of the source's calls. */
#define IMPORT_TRIES 3

/* Returns whether all of @fresh is from one call. If the source has made none, it is left alone. */
static bool copy_parcel(const struct part *part, const struct import *import, struct sample *fresh)
{
	const struct part *source = import->source;
	/* Pairs with the release in send_parcel(): the parcel is whole before it is counted. */
	u64 sent = smp_load_acquire(&source->parcels_sent);
	const struct sample *parcel = source->parcels[sent % PART_PARCELS];

	for (u32 mask = import->wires; mask; mask &= mask - 1) {
		unsigned int i = __builtin_ctz(mask);

		fresh[i].bits = READ_ONCE(parcel[part->wires[i].tap].bits);
		fresh[i].state = READ_ONCE(parcel[part->wires[i].tap].state);
	}
	/* Pairs with the barrier in send_parcel(): a parcel that was reused shows in the count. */
	smp_rmb();
	return READ_ONCE(source->parcels_sent) - sent < PART_PARCELS - 1;
}

/* Neither core ever waits for the other. At worst the reader keeps what it had. */
static void import_from(struct part *part, const struct import *import)
{
	struct sample fresh[HYPLET_MAX_VARIABLES];

	for (unsigned int tries = 1; !copy_parcel(part, import, fresh); tries++)
		if (tries == IMPORT_TRIES)
			return;
	for (u32 mask = import->wires; mask; mask &= mask - 1) {
		unsigned int i = __builtin_ctz(mask);

		part->wires[i].imported = fresh[i];
	}
}

void wires_import(struct part *part)
{
	for (unsigned int i = 0; i < part->import_count; i++)
		import_from(part, &part->imports[i]);
}

/* What a null column of the offlet's row stands for */
static enum sample_state null_state(const struct job *job)
{
	const struct offlet_column *columns = job->ops->columns;

	if (job->has_row && columns && columns[READING_STATUS].type == HYPLET_READING &&
	    job->io.row[READING_STATUS] == HYPLET_READING_OUT_OF_RANGE)
		return SAMPLE_FAR;
	return SAMPLE_MISSING;
}

static void tap_columns(struct part *part)
{
	const struct job *job = part->job;
	u64 nulls = job->has_row ? job->io.nulls : ~0ULL;

	for (struct tap *tap = part->values_end; tap != part->taps_end; tap++) {
		tap->sample.bits = *tap->from;
		tap->sample.state = nulls & tap->column_mask ? null_state(job) : SAMPLE_PRESENT;
	}
}

static void send_parcel(struct part *part)
{
	u64 sent = part->parcels_sent + 1;
	struct sample *to = part->parcels[sent % PART_PARCELS];

	/* Pairs with the barrier in copy_parcel(): the last count is out before this reuse. */
	smp_wmb();
	for (const struct tap *tap = part->taps; tap != part->taps_end; tap++, to++) {
		WRITE_ONCE(to->bits, tap->sample.bits);
		WRITE_ONCE(to->state, tap->sample.state);
	}
	/* Pairs with the acquire in copy_parcel(). */
	smp_store_release(&part->parcels_sent, sent);
}

void wires_write_further(struct part *part)
{
	tap_columns(part);
	if (part->first_fed)
		interlock_judge(part);
	if (part->exports)
		send_parcel(part);
}

/* The head's wires have filled in its row. */
static unsigned int record_begin(struct offlet_io *io, u64 now_ns)
{
	const struct part *head = job_of(io)->part;
	u64 nulls = 0;

	for (const struct wire *wire = head->wires; wire != head->wires_end; wire++)
		if (wire->from->state != SAMPLE_PRESENT)
			nulls |= 1ULL << (wire - head->wires);
	io->nulls = nulls;
	return OFFLET_ROW;
}

const struct offlet_ops offlet_record = {
	.name = HYPLET_HEAD_OFFLET,
	.columns = (const struct offlet_column[]){ {} },
	.begin = record_begin,
};
