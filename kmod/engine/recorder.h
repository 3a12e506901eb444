/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The flight recorder. Each cycle ends by copying a few words into a *record*: its own facts, and
 * what a list of *sources* points to. recorder_setup.c makes that list, and turns records into a
 * trace.
 *
 * Records go into *chunks*, which are numbered as they are begun. Six places hold the three newest
 * chunks and the three around the worst cycle, so nothing is ever copied in order to keep it.
 */
#ifndef ENGINE_RECORDER_H
#define ENGINE_RECORDER_H

#include "include/freestanding.h"
#include "uapi/trace.h"

#define RECORDER_CHUNK_CYCLES 128
#define RECORDER_TRACE_CHUNKS 3
#define RECORDER_PLACES (2 * RECORDER_TRACE_CHUNKS)

/* Values and readings, and the four that struct record_words names */
#define RECORDER_MAX_SOURCES (2 * HYPLET_MAX_VARIABLES + 4)

#define CYCLE_HAD_NO_CALL (~0ULL)

struct cycle_facts {
	u64 time_ns; /* of its start */
	u64 lateness_ns;
	u64 call_ticks; /* or CYCLE_HAD_NO_CALL */
	u64 result;
};

struct record {
	struct cycle_facts facts;
	u64 words[]; /* one for each source */
};

#define RECORD_LACKS_IT (~0U)

/* Indexes among a record's words. The values come first, and then the readings. */
struct record_words {
	u32 inputs;
	u32 outputs;
	u32 null_readings;
	u32 is_held;
};

struct recorder {
	struct record *next; /* just past the newest record, or NULL before the first */
	struct record *chunk_end;
	const u64 *const *sources_end; /* the sources are an even number, and two at least */
	const u64 *sources[RECORDER_MAX_SOURCES];

	u64 worst_cycle;
	u64 chunks_begun;
	u64 chunk_in[RECORDER_PLACES]; /* the number of each place's chunk, from 1; 0 for none */

	/* The rest never changes. */
	u64 record_bytes;
	const char *own_places; /* where the engine has `places`, for a reader that has them
				   elsewhere */
	struct record_words words;
	u32 safe_active; /* masks of outputs */
	u32 safe_hold;
	u32 toggles; /* the one output is a timer's, and its word is the cycle's number */
	struct hyplet_clock clock;
	struct hyplet_trace_layout layout;
	char places[] own_cache_line;
};

struct job;

static inline u64 recorder_chunk_bytes(const struct recorder *recorder)
{
	return RECORDER_CHUNK_CYCLES * recorder->record_bytes;
}

/* The number of the newest chunk that a trace around @cycle has, once there is such a chunk */
static inline u64 recorder_last_chunk_around(u64 cycle)
{
	u64 following = cycle / RECORDER_CHUNK_CYCLES + 2;

	return following > RECORDER_TRACE_CHUNKS ? following : RECORDER_TRACE_CHUNKS;
}

/* Returns its first record. */
struct record *recorder_begin_chunk(struct recorder *recorder);

/* The sources go in pairs, since one instruction loads or stores two words. */
static __always_inline void recorder_add(struct recorder *recorder, const struct cycle_facts *facts)
{
	const u64 *const *source = recorder->sources, *const * end;
	struct record *record = recorder->next;
	u64 *word;

	if (unlikely(record == recorder->chunk_end))
		record = recorder_begin_chunk(recorder);
	end = recorder->sources_end;
	record->facts = *facts;
	word = record->words;
	do {
		u64 first = READ_ONCE(*source[0]), second = READ_ONCE(*source[1]);

		*word++ = first;
		*word++ = second;
		source += 2;
		keep_in_register(source);
	} while (source != end);
	/* Pairs with the acquire in look_at(): the record is whole before it is seen. */
	smp_store_release(&recorder->next, (struct record *)word);
}

/* The cycle may not have been recorded yet. */
static inline void recorder_mark_worst(struct recorder *recorder, u64 cycle)
{
	WRITE_ONCE(recorder->worst_cycle, cycle);
}

/* The job's own code has failed. If that was not in a cycle that it recorded, record it now. */
void recorder_add_failure(struct job *job);

/* Call this between two cycles, after job->values has changed. */
void recorder_follow_values(struct job *job);

#endif
