// SPDX-License-Identifier: MIT
#include "sim_file.h"

#include <sys/mman.h>

#include "common/machine/machine.h"
#include "frame_size.h"
#include "local/local_circuit.h"
#include "local/local_feed.h"
#include "output/prints.h"
#include "simulator.h"

/* These are aligned as the cache's lines want, and take no memory until they are written. */
static void *zeroed_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

static int check_bus(const struct sim_file *file, size_t part)
{
	const struct hyplet_config *config = &file->checked->task->parts[part]->config;

	if (!*config->bus.controller)
		return 0;
	return fail(
		-EOPNOTSUPP,
		"%s is on the controller %s, which can't be simulated; give the bus's lines in place of 'bus'",
		config->name, config->bus.controller);
}

static int check_trigger(const struct sim_file *file, size_t part)
{
	const struct hyplet_config *config = &file->checked->task->parts[part]->config;

	if (config->trigger == HYPLET_ON_PERIOD || config->trigger == HYPLET_ON_FREE_RUN)
		return 0;
	if (!part && !file->is_plant)
		return fail(
			-EOPNOTSUPP,
			"an interrupt can't be simulated; give the task a rate, or run it in tools/lab");
	return fail(-EOPNOTSUPP, "%s%s has an interrupt, which can't be simulated; give it a rate",
		    file->is_plant ? "the plant " : "", config->name);
}

/* A print's label is what --set calls the part: "wheel", "plant" or "plant:wheel". */
static void make_label(struct sim_file *file, size_t index)
{
	struct sim_part *part = file->parts[index];
	const char *member = index ? taskfile_short_name(part->declared) : "";

	if (file->is_plant)
		snprintf(part->label, sizeof(part->label), "plant%s%s", index ? ":" : "", member);
	else
		COPY_TEXT(part->label, member);
}

static int add_part(struct sim_file *file, const struct hyplet_start *limits)
{
	size_t index = file->part_count;
	const struct hypfile *hypfile = file->checked->files[index];
	struct sim_part *part = zeroed_pages(sizeof(*part));
	struct hyplet_config config;
	int err;

	if (!part)
		return fail_memory();
	file->parts[file->part_count++] = part;
	part->declared = file->checked->task->parts[index];
	part->shared = zeroed_pages(sizeof(*part->shared));
	if (!part->shared)
		return fail_memory();
	make_label(file, index);
	if (hypfile) {
		err = hyplet_load(hypfile, &part->hyplet);
		if (!err)
			err = frame_size_check(&part->hyplet, hypfile->path);
		if (err)
			return err;
	}

	config = part->declared->config;
	/* Cycles take no time here, so a free run needs a period for the clock to move at all. */
	if (config.trigger == HYPLET_ON_FREE_RUN)
		config.period_ns = HYPLET_MIN_PERIOD_NS;
	config.trigger = HYPLET_ON_PERIOD;
	config.cpu = -1;
	err = local_task_init(&part->task, &config, hypfile ? &part->hyplet : NULL, part->shared,
			      limits);
	if (err)
		return err;
	return local_feed_create(&part->task, &file->checked->loops[index]);
}

int sim_file_open(struct sim_file *file, const struct checked *checked,
		  const struct hyplet_start *limits)
{
	int err = 0;

	file->checked = checked;
	for (size_t i = 0; !err && i < checked->task->part_count; i++)
		err = check_trigger(file, i);
	for (size_t i = 0; !err && i < checked->task->part_count; i++)
		err = check_bus(file, i);
	for (size_t i = 0; !err && i < checked->task->part_count; i++)
		err = add_part(file, limits);
	return err;
}

void sim_file_close(struct sim_file *file)
{
	while (file->part_count) {
		struct sim_part *part = file->parts[--file->part_count];

		local_feed_free(&part->task);
		if (part->shared)
			munmap(part->shared, sizeof(*part->shared));
		munmap(part, sizeof(*part));
	}
	free(take(file->circuit));
}

int sim_file_add(struct sim_file *file)
{
	struct local_task *tasks[HYPLET_MAX_PARTS];
	int err;

	if (!file->part_count)
		return 0;
	for (size_t i = 0; i < file->part_count; i++)
		tasks[i] = &file->parts[i]->task;
	err = local_circuit_make(file->checked, tasks, &file->circuit);
	for (size_t i = 0; !err && i < file->part_count; i++)
		err = simulator_add(tasks[i], file->is_plant ? SIM_PLANT : SIM_SUBJECT);
	return err;
}

void sim_file_stop(struct sim_file *file)
{
	for (size_t i = 0; i < file->part_count; i++)
		local_task_stop(&file->parts[i]->task);
}

static bool has_prints(const struct sim_part *part)
{
	return part->shared->prints.head != part->shared->prints.tail;
}

bool sim_file_has_prints(const struct sim_file *file)
{
	for (size_t i = 0; i < file->part_count; i++)
		if (has_prints(file->parts[i]))
			return true;
	return false;
}

void sim_file_drain(struct sim_file *file)
{
	for (size_t i = 0; i < file->part_count; i++) {
		struct sim_part *part = file->parts[i];
		struct hyplet_ring *rows = &part->shared->rows;

		if (has_prints(part))
			prints_drain_labelled(part->shared, part->label, NULL);
		/*
		 * The simulation's own rows are those of the lone task, or of the head. Any other
		 * ring goes back to its start, so that most of its pages are never touched.
		 */
		if (i || file->is_plant)
			rows->head = rows->tail = 0;
	}
}

static json_t *report_part(struct sim_part *part, const struct machine *machine)
{
	static struct hyplet_status status;

	local_task_status(&part->task, &status);
	return report_task(&status, RUNTIME_SIMULATE, machine, NSEC_PER_SEC);
}

json_t *sim_file_report(struct sim_file *file)
{
	auto_json json_t *parts = NULL;
	struct machine machine;

	machine_read(&machine, "");
	if (!sim_file_is_circuit(file))
		return report_part(file->parts[0], &machine);
	parts = json_array();
	for (size_t i = 0; i < file->part_count; i++)
		json_array_append_new(parts, report_part(file->parts[i], &machine));
	return report_circuit(parts);
}

u64 sim_file_end_ns(const struct sim_file *file)
{
	u64 end_ns = 0;

	for (size_t i = 0; i < file->part_count; i++)
		if (file->parts[i]->task.ended_ns > end_ns)
			end_ns = file->parts[i]->task.ended_ns;
	return end_ns;
}
