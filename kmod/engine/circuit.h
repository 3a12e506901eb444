/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A circuit as the engine sees it. All that one part's core reads of another part is in here, and
 * not in that part's job, whose memory may go as soon as it has ended.
 *
 * After each finished call, a source copies the values that others use into its *taps*. Before each
 * call, a reader's *wires* copy them on into its parameters. A reader on another core *imports*
 * them first.
 */
#ifndef ENGINE_CIRCUIT_H
#define ENGINE_CIRCUIT_H

#include "job.h"

#define PART_MAX_TAPS (HYPLET_MAX_VARIABLES + OFFLET_MAX_COLUMNS)

/* How many calls' samples a source keeps for other cores. It is a power of two. */
#define PART_PARCELS 4

enum sample_state {
	SAMPLE_PRESENT,
	SAMPLE_MISSING, /* there has been none yet, or the reading failed */
	SAMPLE_FAR, /* missing for a wire, but to a condition farther than any distance */
};

struct sample {
	u64 bits;
	u64 state;
};

struct tap {
	struct sample sample;
	const u64 *from; /* a hyplet's value, or a column of the offlet's row */
	u64 column_mask; /* that column's bit in the row's nulls, or 0 */
};

/* What a wire does to a value on its way */
enum wire_work {
	WIRE_FROM_LONG = 1 << 0,
	WIRE_FROM_THOUSANDTHS = 1 << 1,
	WIRE_CLAMPS_LONG = 1 << 2,
	WIRE_CLAMPS_DOUBLE = 1 << 3,
};

/* A head has one for each of its columns. */
struct wire {
	const struct sample *from; /* a tap's, or `imported` */
	u64 *to;
	u64 work;
	s64 least_place; /* a double's range, as double_place() counts */
	u64 places_after_least;
	u64 least;
	u64 most;
	u64 initial; /* what a ranged parameter gets for a NaN */
	unsigned int tap;
	struct sample imported;
};

struct import {
	const struct part *source;
	u32 wires; /* a mask */
};

/* One entry of a safe_if. Its source's core judges it, and nobody else writes to it. */
struct condition {
	const struct sample *sample;
	struct condition *next; /* with the same source */
	struct part *reader;
	s64 least_key; /* see numbers.h */
	s64 most_key;
	bool is_double;
	bool is_negated;
	bool is_on_same_core;
	bool holds;
};

/* Stands between an offlet and the driver of one of its outputs. See interlock.c. */
struct gate {
	const struct part *part;
	void (*driver_set)(void *chip, unsigned int offset, int level);
	int (*driver_get)(void *chip, unsigned int offset);
	void *driver_chip;
	unsigned int offset;
	int safe_level; /* electrical, or GATE_HOLDS_ITS_LEVEL */
	int wanted_level; /* or GATE_HOLDS_ITS_LEVEL, until the offlet has set it */
};

#define GATE_HOLDS_ITS_LEVEL (-1)

struct part {
	struct circuit *circuit;
	struct job *job; /* only its own core may follow this, and only until has_ended */
	u64 sets_done;
	struct wire *wires_end;
	struct tap *values_end; /* the taps of a hyplet's values come first */
	struct tap *taps_end;
	struct condition *first_fed; /* of the conditions that test its values */
	unsigned int import_count;
	unsigned int condition_count;
	unsigned int gate_count;
	unsigned int run_order;
	bool is_head;
	bool is_on_heads_core;
	bool exports; /* to a reader on another core */
	bool writes_further; /* it exports, feeds a condition, or has a column tapped */
	bool has_foreign_conditions; /* which another core judges */
	bool listens_afar; /* it has those, or imports */
	/* Its outputs are at their safe levels, whatever its offlet wants. The recorder needs a
	 * word. */
	u64 is_held;
	bool is_half_released; /* it is still held, but some of them have left those levels */
	bool is_warm;
	bool has_ended;

	struct wire wires[HYPLET_MAX_VARIABLES];
	struct tap taps[PART_MAX_TAPS];
	struct import imports[HYPLET_MAX_VARIABLES];
	struct gate gates[HYPLET_MAX_PINS];
	struct condition conditions[HYPLET_MAX_CONDITIONS] own_cache_line;

	u64 parcels_sent own_cache_line;
	struct sample parcels[PART_PARCELS][PART_MAX_TAPS];
};

struct circuit {
	unsigned int part_count;
	bool has_failed;
	bool has_start;
	u64 start; /* the head's core chooses these two times */
	u64 set_at;
	u64 sets_begun;

	u64 sets_posted own_cache_line;
	struct hyplet_set sets[HYPLET_MAX_PARTS];

	/* Which member has each shared bus, at the index of the bus's first_sharer */
	const struct transfer *bus_owners[HYPLET_MAX_PARTS] own_cache_line;

	struct part parts[] own_cache_line;
};

extern const struct offlet_ops offlet_record;

/*
 * The offlet wants the output behind @gate at @level. Returns whether it may have that now. The
 * safe level always gets through, since Linux may ask for it when this core is lost.
 */
static __always_inline bool gate_lets_through(struct gate *gate, int level)
{
	gate->wanted_level = level;
	return likely(!gate->part->is_held) || level == gate->safe_level;
}

/* The same for a mask of outputs. Returns those that may be set. */
static __always_inline u32 interlock_let_through(struct part *part, u32 pins, u32 high_pins)
{
	for (u32 left = pins; left; left &= left - 1) {
		unsigned int i = __builtin_ctz(left);

		if (!gate_lets_through(&part->gates[i], (int)(high_pins >> i & 1)))
			pins &= ~(1U << i);
	}
	return pins;
}

/* interlock.c, on the part's own core */
void interlock_gate_set(void *gate, unsigned int offset, int level);
int interlock_gate_get(void *gate, unsigned int offset);
void interlock_judge(struct part *source);
void interlock_hold_if_told(struct part *part);
void interlock_release_if_clear(struct part *part);

/* From any core: a mask of the part's conditions that hold */
u64 interlock_holding(const struct part *part);

/* circuit.c. The part's job is warm. Returns whether the circuit has a start, which may be @soon.
 */
bool circuit_agree_start(struct part *part, u64 soon);

/* If a set is waiting, and takes effect by the time @due of the part's next call, make it. */
void circuit_take_set(struct part *part, u64 due, u64 now_ns);

/* For the head's core: have a set that has been posted take effect at the time @at. */
void circuit_begin_set(struct circuit *circuit, u64 at);

/* From another core, one at a time: change parameters, with an entry of @sets for each part. */
void circuit_post_set(struct circuit *circuit, const struct hyplet_set *sets);

/* The same for a caller that has filled in circuit->sets itself */
static inline void circuit_post_own_sets(struct circuit *circuit)
{
	/* Pairs with the acquire in circuit_begin_set(): the set is whole before it is seen. */
	smp_store_release(&circuit->sets_posted, circuit->sets_posted + 1);
}

/* A circuit of which any job has ended may never finish a set. */
bool circuit_has_set(const struct circuit *circuit);

/* From any core: the other parts make no further call, and end with HYPLET_CIRCUIT_FAILED. */
static inline void circuit_fail(struct circuit *circuit)
{
	WRITE_ONCE(circuit->has_failed, true);
}

#endif
