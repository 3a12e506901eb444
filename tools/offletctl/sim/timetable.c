// SPDX-License-Identifier: MIT
#include "timetable.h"

#include "common/util/member_key.h"
#include "common/util/params.h"
#include "common/util/text.h"

#define PLANT_PREFIX "plant:"

/* All that changes in one part at one time */
struct timetable_entry {
	u64 at_ns;
	const char *typed; /* one of its options, for messages */
	struct sim_file *file;
	size_t part;
	struct hyplet_set set;
};

static int by_time(const void *a, const void *b)
{
	const struct timed_set *left = a, *right = b;

	return (left->at_ns > right->at_ns) - (left->at_ns < right->at_ns);
}

/* Options come in the order of their times, so only the last few entries can match. */
static struct timetable_entry *entry_for(struct timetable *timetable,
					 const struct timed_set *option, struct sim_file *file,
					 size_t part)
{
	struct timetable_entry *entries = timetable->entries;

	for (size_t i = timetable->count; i && entries[i - 1].at_ns == option->at_ns; i--)
		if (entries[i - 1].file == file && entries[i - 1].part == part)
			return &entries[i - 1];
	entries[timetable->count] = (struct timetable_entry){
		.at_ns = option->at_ns,
		.typed = option->typed,
		.file = file,
		.part = part,
	};
	return &entries[timetable->count++];
}

/* Returns the part that MEMBER.PARAMETER is about, and moves *@name on to the parameter. */
static int find_member(const struct sim_file *file, const char **name)
{
	const char *members[HYPLET_MAX_PARTS] = {};

	for (size_t part = 1; part < file->part_count; part++)
		members[part] = taskfile_short_name(file->parts[part]->declared);
	return member_key_split(*name, members, file->part_count, name);
}

/* For a @key that the task lacks. One like plant.KEY gets a message of its own. Returns @err. */
static int refuse_key(int err, const char *key, const struct sim_file *plant)
{
	if (plant->part_count && !strncmp(key, "plant.", strlen(PLANT_PREFIX)))
		return fail(err, "the task has no '%s'; for the plant's parameter, write %s%s", key,
			    PLANT_PREFIX, key + strlen(PLANT_PREFIX));
	return err;
}

static int add(struct timetable *timetable, const struct timed_set *option, struct sim_file *task,
	       struct sim_file *plant)
{
	auto_free char *key = strndup(option->name, option->name_length);
	struct sim_file *file = task;
	const char *name = key;
	int part = 0, err;

	if (!key)
		return fail_memory();
	if (!strncmp(key, PLANT_PREFIX, strlen(PLANT_PREFIX))) {
		file = plant;
		name += strlen(PLANT_PREFIX);
	}
	if (!file->part_count)
		return fail(-EINVAL, "there is no plant; give one with --plant");
	if (sim_file_is_circuit(file))
		part = find_member(file, &name);
	if (part < 0)
		return refuse_key(part, key, plant);
	err = params_stage(&entry_for(timetable, option, file, part)->set,
			   &file->parts[part]->task.snapshot.params,
			   file->checked->task->source->path, name, option->value);
	if (err && !sim_file_is_circuit(file))
		return refuse_key(err, key, plant);
	return err;
}

int timetable_make(struct timetable *timetable, const struct options *options,
		   struct sim_file *task, struct sim_file *plant)
{
	auto_free struct timed_set *sorted = NULL;

	timetable->next_ns = JOB_NEVER;
	if (!options->sets.count)
		return 0;
	sorted = calloc(options->sets.count, sizeof(*sorted));
	timetable->entries = calloc(options->sets.count, sizeof(*timetable->entries));
	if (!sorted || !timetable->entries)
		return fail_memory();
	memcpy(sorted, options->sets.at, options->sets.count * sizeof(*sorted));
	qsort(sorted, options->sets.count, sizeof(*sorted), by_time);
	for (size_t i = 0; i < options->sets.count; i++)
		if (add(timetable, &sorted[i], task, plant))
			return fail(-EINVAL, "--set %s: %s", sorted[i].typed, failure());
	timetable->next_ns = sorted[0].at_ns;
	return 0;
}

void timetable_free(struct timetable *timetable)
{
	free(timetable->entries);
}

/* A change to any member counts for hyp_last_set_ns() in all of them. */
static void apply(const struct timetable_entry *entry)
{
	static const struct hyplet_set no_change;
	/* To hyp_last_set_ns(), 0 means never, so a change at time 0 is dated 1 ns. */
	u64 date_ns = entry->at_ns ? entry->at_ns : 1;

	for (size_t i = 0; i < entry->file->part_count; i++) {
		struct job *job = &entry->file->parts[i]->task.job;

		if (job->has_hyplet)
			job_set(job, i == entry->part ? &entry->set : &no_change, date_ns);
	}
}

void timetable_apply(struct timetable *timetable, u64 ns)
{
	while (timetable->next_ns <= ns && timetable->applied < timetable->count) {
		apply(&timetable->entries[timetable->applied++]);
		if (timetable->applied < timetable->count)
			timetable->next_ns = timetable->entries[timetable->applied].at_ns;
		else
			timetable->next_ns = JOB_NEVER;
	}
}

int timetable_check_end(const struct timetable *timetable, u64 end_ns)
{
	for (size_t i = 0; i < timetable->count; i++)
		if (timetable->entries[i].at_ns >= end_ns)
			return fail(
				-ERANGE,
				"--set %s is too late for a run that ends at %s; give an earlier time, or a longer --for",
				timetable->entries[i].typed, text_duration((double)end_ns).s);
	return 0;
}
