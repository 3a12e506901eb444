// SPDX-License-Identifier: MIT
#include "timetable.h"

#include "common/util/params.h"
#include "common/util/text.h"

struct timetable_entry {
	u64 at_ns;
	const char *typed; /* one of its options, for messages */
	struct hyplet_set set;
};

static int by_time(const void *a, const void *b)
{
	const struct timed_set *left = a, *right = b;

	return (left->at_ns > right->at_ns) - (left->at_ns < right->at_ns);
}

static int add(struct timetable *timetable, const struct timed_set *option,
	       const struct hyplet_variables *params)
{
	auto_free char *name = strndup(option->name, option->name_length);
	struct timetable_entry *entries = timetable->entries;

	if (!name)
		return fail_memory();
	if (!timetable->count || entries[timetable->count - 1].at_ns != option->at_ns)
		entries[timetable->count++] =
			(struct timetable_entry){ .at_ns = option->at_ns, .typed = option->typed };
	if (params_stage(&entries[timetable->count - 1].set, params, name, option->value))
		return fail(-EINVAL, "--set %s: %s", option->typed, failure());
	return 0;
}

int timetable_make(struct timetable *timetable, const struct options *options,
		   const struct hyplet_variables *params)
{
	auto_free struct timed_set *sorted = NULL;
	int err = 0;

	if (!options->sets.count)
		return 0;
	sorted = calloc(options->sets.count, sizeof(*sorted));
	timetable->entries = calloc(options->sets.count, sizeof(*timetable->entries));
	if (!sorted || !timetable->entries)
		return fail_memory();
	memcpy(sorted, options->sets.at, options->sets.count * sizeof(*sorted));
	qsort(sorted, options->sets.count, sizeof(*sorted), by_time);
	for (size_t i = 0; !err && i < options->sets.count; i++)
		err = add(timetable, &sorted[i], params);
	return err;
}

void timetable_free(struct timetable *timetable)
{
	free(timetable->entries);
}

void timetable_apply(struct timetable *timetable, struct job *job, u64 ns)
{
	for (; timetable->applied < timetable->count; timetable->applied++) {
		const struct timetable_entry *entry = &timetable->entries[timetable->applied];

		if (entry->at_ns > ns)
			return;
		/* To hyp_last_set_ns(), 0 means never, so a change at time 0 is dated 1 ns. */
		job_set(job, &entry->set, entry->at_ns ? entry->at_ns : 1);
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
