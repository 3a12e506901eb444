// SPDX-License-Identifier: MIT
#include "reloader.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "line_up.h"
#include "output/terminal.h"
#include "param_notes.h"
#include "swappable.h"
#include "task/in_unit.h"

/* What the task runs. Its parts keep their numbers, even if the file's members change places. */
static struct {
	const struct runner *runner;
	char path[PATH_MAX];
	uint32_t fingerprint;
	json_t *notes;
	size_t link_count;
	struct hyplet_link *links;
	size_t part_count;
	struct running_part {
		char name[HYPLET_NAME_SIZE];
		struct loaded hyplet;
		uint64_t file_digest, loop_digest;
	} *parts;
} task;

/* One reload. The arrays have an entry for each hyplet that it has loaded. */
struct attempt {
	struct checked checked;
	json_t *notes;
	json_t *answer;
	size_t count;
	struct hyplet_replacement *replacements;
	struct loaded *hyplets;
	const struct hypfile *files[HYPLET_MAX_PARTS];
	struct hyplet_status *status; /* of the part in hand */
};

int reloader_init(const struct checked *checked, const struct loaded *hyplets,
		  const struct runner *runner)
{
	task.runner = runner;
	COPY_TEXT(task.path, checked->task->source->path);
	task.fingerprint = checked->task->config.fingerprint;
	task.notes = param_notes(checked);
	task.link_count = checked->link_count;
	task.links = calloc(task.link_count + 1, sizeof(*task.links));
	task.part_count = checked->task->part_count;
	task.parts = calloc(task.part_count, sizeof(*task.parts));
	if (!task.links || !task.parts)
		return fail_memory();
	for (size_t i = 0; i < task.link_count; i++)
		task.links[i] = checked->links[i];
	for (size_t i = 0; i < task.part_count; i++) {
		struct running_part *part = &task.parts[i];

		COPY_TEXT(part->name, checked->task->parts[i]->config.name);
		if (!checked->files[i])
			continue;
		part->hyplet = hyplets[i];
		part->file_digest = hyplet_digest(checked->files[i]);
		part->loop_digest = hyplets[i].digest ^ part->file_digest;
	}
	return 0;
}

void reloader_take_notes(json_t *notes)
{
	json_incref(notes);
	json_decref(task.notes);
	task.notes = notes;
}

static int read_again(struct attempt *attempt)
{
	struct stat about;
	int err;

	if (!stat(task.path, &about) && !S_ISREG(about.st_mode))
		return fail(
			-EINVAL,
			"the task was read from %s, which can't be read twice, so nothing was applied; restart the task",
			task.path);
	err = checked_read_to_run(&attempt->checked, task.path);
	if (!err)
		err = check_fingerprint(&attempt->checked, task.fingerprint);
	if (!err)
		err = check_links_stay(&attempt->checked, task.links, task.link_count);
	if (!err)
		attempt->notes = param_notes(&attempt->checked);
	return err;
}

static int refuse_file(int err, const struct hypfile *file)
{
	return fail(err, "%s was not swapped in: %s", file->path, failure());
}

static int check_loop_stays(const struct attempt *attempt, const struct taskfile *part,
			    const struct running_part *running)
{
	uint64_t digest;
	int err = loop_digest_of(part, &attempt->status->feed.columns, &digest);

	if (err || digest == running->loop_digest)
		return err;
	return fail(
		-EINVAL,
		"the rows of %s are not those that the task runs, so nothing was applied; restart the task",
		part->feed_file);
}

/* A part keeps its page of leftovers for good. */
static int find_leftovers(struct running_part *running)
{
	void *page;

	if (running->hyplet.leftovers)
		return 0;
	page = mmap(NULL, LEFTOVER_WORDS * sizeof(uint64_t), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (page == MAP_FAILED)
		return fail_memory();
	running->hyplet.leftovers = page;
	return 0;
}

static int load_rebuilt(struct attempt *attempt, size_t part, struct running_part *running)
{
	const struct checked *checked = &attempt->checked;
	struct loaded *hyplet = &attempt->hyplets[attempt->count];
	const struct line_up given = {
		.task = checked->task->parts[part],
		.file = checked->files[part],
		.running = attempt->status,
		.earlier_notes = task.notes,
		.fresh_notes = attempt->notes,
		.warnings = json_object_get(attempt->answer, "warnings"),
	};
	int err = check_swappable(checked, part, attempt->status);

	if (!err)
		err = find_leftovers(running);
	if (!err)
		err = hyplet_load(given.file, hyplet);
	if (err)
		return err;
	attempt->files[attempt->count++] = given.file;
	hyplet->leftovers = running->hyplet.leftovers;
	err = digest_of_part(checked, part, &hyplet->digest);
	if (err)
		return err;
	return line_up(&given, hyplet, &attempt->replacements[attempt->count - 1]);
}

/* A member that keeps its hyplet gets its edited parameters by an ordinary set. */
static void list_edited_params(const struct attempt *attempt, const struct taskfile *part)
{
	const struct hyplet_variables *params = &attempt->status->params;

	for (const struct hyplet_variable *at = params->at; at < params->at + params->count; at++) {
		struct text key = param_store_key(part->config.name, at->name);
		auto_json json_t *value = NULL;

		if (at->is_null || !param_is_to_change(task.notes, attempt->notes, key.s, at->bits))
			continue;
		value = report_value(
			at->type, report_integer(json_object_get(attempt->notes, key.s), "start"));
		if (!json_is_null(value))
			json_object_set_new(json_object_get(attempt->answer, "set"), key.s,
					    json_string(value_text(value).s));
	}
}

/* The fingerprint has shown that the file has the same members, but it is only a hash. */
static struct running_part *find_running(const char *name)
{
	for (size_t i = 0; i < task.part_count; i++)
		if (!strcmp(task.parts[i].name, name))
			return &task.parts[i];
	return NULL;
}

static int look_at_part(struct attempt *attempt, size_t part)
{
	const struct taskfile *declared = attempt->checked.task->parts[part];
	const struct hypfile *file = attempt->checked.files[part];
	struct running_part *running = find_running(declared->config.name);
	int err;

	if (!running || (!running->hyplet.function && !running->hyplet.is_encrypted))
		return check_fingerprint(&attempt->checked, ~task.fingerprint);
	err = task.runner->status(running - task.parts, attempt->status);
	if (!err)
		err = check_loop_stays(attempt, declared, running);
	if (err)
		return err;
	if (hyplet_digest(file) == running->file_digest) {
		list_edited_params(attempt, declared);
		return 0;
	}
	err = load_rebuilt(attempt, part, running);
	return err ? refuse_file(err, file) : 0;
}

/* Leaves the old hyplets in @attempt, to be unloaded. */
static void record_swap(struct attempt *attempt)
{
	for (size_t i = 0; i < attempt->count; i++) {
		struct running_part *running = &task.parts[attempt->replacements[i].part];
		struct loaded old = running->hyplet;

		running->hyplet = attempt->hyplets[i];
		running->file_digest = hyplet_digest(attempt->files[i]);
		attempt->hyplets[i] = old;
		json_array_append_new(json_object_get(attempt->answer, "swapped"),
				      json_string(text_plain(attempt->files[i]->path).s));
	}
}

static int swap_in(struct attempt *attempt)
{
	size_t culprit = 0;
	int err = task.runner->swap(attempt->replacements, attempt->hyplets, attempt->count,
				    &culprit);

	if (!err) {
		record_swap(attempt);
		return 0;
	}
	if (err != -ESRCH)
		return refuse_file(err, attempt->files[culprit]);
	/* Its fault may be in either hyplet, so both stay loaded for place_find(). */
	attempt->count = 0;
	return fail(err, "task %s ended during the reload; see `offletctl status %s`",
		    task.parts[0].name, task.parts[0].name);
}

static int make_attempt(struct attempt *attempt)
{
	int err = read_again(attempt);

	for (size_t part = 0; !err && part < attempt->checked.task->part_count; part++)
		if (attempt->checked.files[part])
			err = look_at_part(attempt, part);
	if (!err && attempt->count)
		err = swap_in(attempt);
	if (!err)
		reloader_take_notes(attempt->notes);
	return err;
}

static void attempt_clear(struct attempt *attempt)
{
	for (size_t i = 0; i < attempt->count; i++)
		hyplet_unload(&attempt->hyplets[i]);
	free(attempt->replacements);
	free(attempt->hyplets);
	free(attempt->status);
	json_decref(attempt->notes);
	checked_clear(&attempt->checked);
}

int reloader_swap(json_t *answer)
{
	struct attempt attempt cleanup(attempt_clear) = {
		.answer = answer,
		.replacements = calloc(HYPLET_MAX_PARTS, sizeof(*attempt.replacements)),
		.hyplets = calloc(HYPLET_MAX_PARTS, sizeof(*attempt.hyplets)),
		.status = malloc(sizeof(*attempt.status)),
	};

	if (!attempt.replacements || !attempt.hyplets || !attempt.status ||
	    json_object_update_new(answer,
				   json_pack("{s[] s[] s{}}", "swapped", "warnings", "set")))
		return fail_memory();
	return make_attempt(&attempt);
}
