// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a job's recorder copies in each cycle. */
#include "recorder_setup.h"

#include "circuit.h"
#include "offlets/builtin.h"

static bool is_poller(const struct job *job)
{
	return job->ops == &offlet_poller.ops || job->ops == &poller_on_one_bank;
}

static bool toggles(const struct job *job)
{
	return job->ops == &offlet_timer.ops && job->io.output_count;
}

static bool has_safe_if(const struct job *job)
{
	return job->part && job->part->condition_count;
}

static u32 count_values(const struct job *job, const struct job_snapshot *snapshot)
{
	return job->has_hyplet ? snapshot->values.count : 0;
}

/* A poller's columns are its inputs, which one word has already. */
static u32 count_readings(const struct job *job, const struct job_snapshot *snapshot)
{
	u32 count = 0, type;

	if (is_poller(job))
		return 0;
	if (!job->has_hyplet)
		return snapshot->values.count;
	while (count < HYPLET_MAX_VARIABLES && job_has_column(job, count, &type))
		count++;
	return count;
}

static u32 take_word_if(bool is_needed, u32 *count)
{
	return is_needed ? (*count)++ : RECORD_LACKS_IT;
}

/* Returns the number of sources. */
static u32 lay_out_words(const struct job *job, const struct job_snapshot *snapshot,
			 struct record_words *words)
{
	u32 readings = count_readings(job, snapshot);
	u32 count = count_values(job, snapshot) + readings;

	words->inputs = take_word_if(is_poller(job) && job->io.input_count, &count);
	words->outputs =
		take_word_if((is_poller(job) && job->io.output_count) || toggles(job), &count);
	words->null_readings = take_word_if(readings, &count);
	words->is_held = take_word_if(has_safe_if(job), &count);
	return count ? count + count % 2 : 2;
}

static u64 bytes_of_record(u32 sources)
{
	return sizeof(struct record) + sources * sizeof(u64);
}

size_t recorder_bytes(const struct job *job, const struct job_snapshot *snapshot,
		      const struct hyplet_config *config)
{
	struct record_words words;
	u64 record_bytes = bytes_of_record(lay_out_words(job, snapshot, &words));

	if (job->is_server || job->is_idle)
		return 0;
	return sizeof(struct recorder) + record_bytes * RECORDER_CHUNK_CYCLES * RECORDER_PLACES;
}

static void add_column(struct hyplet_trace_columns *columns, const char *name, u32 type)
{
	struct hyplet_trace_column *column = &columns->at[columns->count++];

	memcpy(column->name, name, strnlen(name, sizeof(column->name) - 1));
	column->type = type;
}

static void add_lines(struct hyplet_trace_columns *columns, const struct hyplet_pin *pins,
		      u32 count)
{
	for (u32 i = 0; i < count; i++)
		add_column(columns, pins[i].name, HYPLET_LONG);
}

static void name_columns(struct recorder *recorder, const struct job *job,
			 const struct job_snapshot *snapshot, const struct hyplet_config *config)
{
	struct hyplet_trace_layout *layout = &recorder->layout;
	const struct hyplet_variable *values = snapshot->values.at;

	layout->has_hyplet = job->has_hyplet;
	layout->has_safe_if = has_safe_if(job);
	if (is_poller(job))
		add_lines(&layout->inputs, config->inputs, config->input_count);
	if (is_poller(job) || recorder->toggles)
		add_lines(&layout->outputs, config->outputs, config->output_count);
	for (u32 i = 0; i < count_values(job, snapshot); i++)
		add_column(&layout->values, values[i].name, values[i].type);
	for (u32 i = 0; i < count_readings(job, snapshot); i++) {
		u32 type;

		if (!job->has_hyplet)
			add_column(&layout->readings, values[i].name, values[i].type);
		else if (job_has_column(job, i, &type))
			add_column(&layout->readings, job_column_name(job, config, i), type);
	}
}

static void point_at(struct recorder *recorder, u32 word, const void *source)
{
	if (word != RECORD_LACKS_IT)
		recorder->sources[word] = source;
}

static void find_sources(struct recorder *recorder, struct job *job, u32 count)
{
	const struct record_words *words = &recorder->words;
	const struct hyplet_trace_layout *layout = &recorder->layout;

	/* A word that only makes up a pair needs some source too. */
	for (u32 word = 0; word < count; word++)
		point_at(recorder, word, &job->io.cycle);
	recorder->sources_end = recorder->sources + count;
	recorder_follow_values(job);
	for (u32 i = 0; i < layout->readings.count; i++)
		point_at(recorder, layout->values.count + i, &job->io.row[i]);
	point_at(recorder, words->inputs, &job->io.args[0]);
	point_at(recorder, words->outputs, toggles(job) ? &job->io.args[0] : &job->io.same_result);
	point_at(recorder, words->null_readings, &job->io.nulls);
	if (has_safe_if(job))
		point_at(recorder, words->is_held, &job->part->is_held);
}

void recorder_attach(struct job *job, const struct job_snapshot *snapshot,
		     const struct hyplet_config *config, void *zeroed_memory)
{
	struct recorder *recorder = zeroed_memory;
	u32 sources = lay_out_words(job, snapshot, &recorder->words);

	job->recorder = recorder;
	recorder->record_bytes = bytes_of_record(sources);
	recorder->own_places = recorder->places;
	recorder->safe_active = job->safe_active;
	recorder->safe_hold = job->safe_hold;
	recorder->toggles = toggles(job);
	recorder->clock = job->clock;
	name_columns(recorder, job, snapshot, config);
	find_sources(recorder, job, sources);
	if (recorder->layout.readings.count)
		job->io.wants_rows = true;
}
