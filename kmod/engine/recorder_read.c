// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From a recorder's chunks to a trace, while its engine goes on and waits for nobody. */
#include "recorder_read.h"

#include "uapi/clock.h"

/* A chunk is kept for good soon after the worst cycle, so a reader is seldom overtaken twice. */
#define MOST_TRIES 100

/* What the recorder had at one moment */
struct look {
	u64 chunk_in[RECORDER_PLACES];
	u64 cycles; /* that it has recorded in all */
	u64 worst_cycle;
};

/* Returns false if a chunk was begun meanwhile. */
static bool look_at(const struct recorder *recorder, struct look *look)
{
	u64 begun = READ_ONCE(recorder->chunks_begun), chunk_bytes = recorder_chunk_bytes(recorder);
	const char *next;
	u64 last_byte, place;

	/* Pairs with the first barrier in recorder_begin_chunk(), as does the next. */
	smp_rmb();
	/* Pairs with the release in recorder_add(). */
	next = (const char *)smp_load_acquire(&recorder->next);
	for (place = 0; place < RECORDER_PLACES; place++)
		look->chunk_in[place] = READ_ONCE(recorder->chunk_in[place]);
	look->worst_cycle = READ_ONCE(recorder->worst_cycle);
	look->cycles = 0;
	last_byte = (u64)next - (u64)recorder->own_places - 1;
	place = last_byte / chunk_bytes;
	if (place < RECORDER_PLACES && look->chunk_in[place])
		look->cycles = (look->chunk_in[place] - 1) * RECORDER_CHUNK_CYCLES +
			       last_byte % chunk_bytes / recorder->record_bytes + 1;
	/* Pairs with the first barrier in recorder_begin_chunk(). */
	smp_rmb();
	return READ_ONCE(recorder->chunks_begun) == begun;
}

/* Returns RECORDER_PLACES if the chunk is gone. */
static unsigned int place_of(const struct look *look, u64 chunk)
{
	unsigned int place = 0;

	while (place < RECORDER_PLACES && look->chunk_in[place] != chunk)
		place++;
	return place;
}

static u64 word_or_zero(const struct record *record, u32 word)
{
	return word == RECORD_LACKS_IT ? 0 : record->words[word];
}

/* A record has what the offlet wanted. While a safe_if holds, the lines have something else. */
static u32 outputs_of(const struct recorder *recorder, const struct record *record,
		      const struct hyplet_trace *trace)
{
	u32 all = (u32)((1ULL << recorder->layout.outputs.count) - 1), before = 0;
	u32 wanted = (u32)word_or_zero(record, recorder->words.outputs);

	if (recorder->toggles)
		wanted = (wanted + 1) ^ recorder->safe_active;
	if (!word_or_zero(record, recorder->words.is_held))
		return wanted & all;
	if (trace->count)
		before = hyplet_trace_cycle(trace, trace->count - 1)->outputs;
	return recorder->safe_active | (before & recorder->safe_hold);
}

static void add_cycle(const struct recorder *recorder, const struct record *record,
		      struct hyplet_trace *trace)
{
	struct hyplet_traced_cycle *cycle = hyplet_trace_cycle(trace, trace->count);
	u64 values = recorder->layout.values.count, readings = recorder->layout.readings.count;

	*cycle = (struct hyplet_traced_cycle){
		.time_ns = record->facts.time_ns,
		.lateness_ns = record->facts.lateness_ns,
		.inputs = (u32)word_or_zero(record, recorder->words.inputs),
		.outputs = outputs_of(recorder, record, trace),
		.null_readings = (u32)word_or_zero(record, recorder->words.null_readings),
	};
	if (word_or_zero(record, recorder->words.is_held))
		cycle->flags |= HYPLET_TRACED_HELD_SAFE;
	if (record->facts.call_ticks == CYCLE_HAD_NO_CALL) {
		cycle->flags |= HYPLET_TRACED_NO_CALL;
	} else {
		cycle->call_ns = clock_span_ns(&recorder->clock, record->facts.call_ticks);
		cycle->result = (s64)record->facts.result;
	}
	memcpy(cycle->words, record->words + values, readings * sizeof(u64));
	memcpy(cycle->words + readings, record->words, values * sizeof(u64));
	trace->count++;
}

/* Returns false if the engine has begun to write over it. */
static bool copy_chunk(const struct recorder *recorder, const struct look *look, u64 chunk,
		       struct hyplet_trace *trace)
{
	unsigned int place = place_of(look, chunk);
	const char *record = recorder->places + place * recorder_chunk_bytes(recorder);

	for (u64 i = 0; i < RECORDER_CHUNK_CYCLES; i++, record += recorder->record_bytes)
		if (trace->first_cycle + trace->count < look->cycles)
			add_cycle(recorder, (const struct record *)record, trace);
	/* Pairs with the second barrier in recorder_begin_chunk(). */
	smp_rmb();
	return READ_ONCE(recorder->chunk_in[place]) == chunk;
}

static bool try_to_read(const struct recorder *recorder, struct hyplet_trace *trace)
{
	struct look look;
	u64 marked, first, last;

	trace->count = 0;
	if (!look_at(recorder, &look) || !look.cycles)
		return false;
	marked = look.cycles - 1;
	last = marked / RECORDER_CHUNK_CYCLES + 1;
	if (!trace->is_of_failure && look.worst_cycle < marked)
		marked = look.worst_cycle;
	if (last > recorder_last_chunk_around(marked))
		last = recorder_last_chunk_around(marked);
	if (place_of(&look, last) == RECORDER_PLACES)
		return false;
	first = last;
	while (first > 1 && last - first < RECORDER_TRACE_CHUNKS - 1 &&
	       place_of(&look, first - 1) < RECORDER_PLACES)
		first--;

	trace->first_cycle = (first - 1) * RECORDER_CHUNK_CYCLES;
	trace->marked = marked - trace->first_cycle;
	for (u64 chunk = first; chunk <= last; chunk++)
		if (!copy_chunk(recorder, &look, chunk, trace))
			return false;
	return trace->marked < trace->count;
}

void recorder_read(const struct recorder *recorder, bool has_failed, struct hyplet_trace *trace)
{
	trace->layout = recorder->layout;
	trace->is_of_failure = has_failed;
	for (unsigned int tries = 0; tries < MOST_TRIES; tries++)
		if (try_to_read(recorder, trace))
			return;
	trace->count = 0;
	trace->first_cycle = 0;
	trace->marked = 0;
}

bool recorder_drop_overtaken(struct recorder *copy, const struct recorder *later)
{
	bool has_dropped = false;

	for (unsigned int place = 0; place < RECORDER_PLACES; place++) {
		if (copy->chunk_in[place] == later->chunk_in[place])
			continue;
		copy->chunk_in[place] = 0;
		has_dropped = true;
	}
	return has_dropped;
}

static bool is_word_or_lacking(u32 word, u64 words)
{
	return word == RECORD_LACKS_IT || word < words;
}

bool recorder_is_sound(const struct recorder *recorder, size_t bytes)
{
	const struct hyplet_trace_layout *layout = &recorder->layout;
	u64 words;

	if (bytes < sizeof(*recorder) || recorder->record_bytes < sizeof(struct record))
		return false;
	words = (recorder->record_bytes - sizeof(struct record)) / sizeof(u64);
	if (recorder->record_bytes % sizeof(u64) || words > RECORDER_MAX_SOURCES ||
	    bytes - sizeof(*recorder) < RECORDER_PLACES * recorder_chunk_bytes(recorder))
		return false;
	if (layout->inputs.count > HYPLET_MAX_PINS || layout->outputs.count > HYPLET_MAX_PINS ||
	    layout->values.count > HYPLET_MAX_VARIABLES ||
	    layout->readings.count > HYPLET_MAX_VARIABLES)
		return false;
	return layout->values.count + layout->readings.count <= words &&
	       is_word_or_lacking(recorder->words.inputs, words) &&
	       is_word_or_lacking(recorder->words.outputs, words) &&
	       is_word_or_lacking(recorder->words.null_readings, words) &&
	       is_word_or_lacking(recorder->words.is_held, words);
}
