// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The recorder's rarer steps on the job's own core. */
#include "recorder.h"

#include "job.h"

/* The place of the oldest chunk that is not around the worst cycle */
static unsigned int place_to_reuse(const struct recorder *recorder)
{
	u64 last_kept = recorder_last_chunk_around(recorder->worst_cycle), oldest = ~0ULL;
	unsigned int chosen = 0;

	for (unsigned int place = 0; place < RECORDER_PLACES; place++) {
		u64 chunk = recorder->chunk_in[place];
		bool is_kept = chunk <= last_kept && chunk + RECORDER_TRACE_CHUNKS > last_kept;

		if (!is_kept && chunk < oldest) {
			oldest = chunk;
			chosen = place;
		}
	}
	return chosen;
}

struct record *recorder_begin_chunk(struct recorder *recorder)
{
	unsigned int place = place_to_reuse(recorder);
	char *first = recorder->places + place * recorder_chunk_bytes(recorder);

	WRITE_ONCE(recorder->chunks_begun, recorder->chunks_begun + 1);
	/* Pairs with the barrier in look_at(): whoever sees the new number sees the new count. */
	smp_wmb();
	WRITE_ONCE(recorder->chunk_in[place], recorder->chunks_begun);
	/* Pairs with the barrier in copy_chunk(): the number changes before the records do. */
	smp_wmb();
	recorder->chunk_end = (struct record *)(first + recorder_chunk_bytes(recorder));
	return (struct record *)first;
}

static bool has_recorded(const struct recorder *recorder, u64 time_ns)
{
	const char *next = (const char *)recorder->next;

	return next &&
	       ((const struct record *)(next - recorder->record_bytes))->facts.time_ns == time_ns;
}

/* That happens in an extra call, and where a fault leaves the engine in the middle of a cycle. */
void recorder_add_failure(struct job *job)
{
	struct cycle_facts facts = job->latest;

	if (!job->start || has_recorded(job->recorder, job->start_ns))
		return;
	if (facts.time_ns != job->start_ns || !job->io.cycle) {
		facts.time_ns = job->start_ns;
		facts.lateness_ns = 0;
		if (job->due < job->start)
			facts.lateness_ns = clock_span_ns(&job->clock, (job->start - job->due) &
									       job->lateness_mask);
	}
	recorder_add(job->recorder, &facts);
}

void recorder_follow_values(struct job *job)
{
	struct recorder *recorder = job->recorder;

	for (u64 i = 0; recorder && i < recorder->layout.values.count; i++)
		recorder->sources[i] = job->values[i];
}
