// SPDX-License-Identifier: MIT
#include "partition_file.h"
#include "reader.h"

void read_task(struct reader *reader, const char *what)
{
	read_map(reader, task_keys, reader->root, what, reader->task);
	if (reader->root->kind == NODE_MAP)
		apply_rules(reader);
}

static void read_root(struct reader *reader)
{
	if (reader->root->kind == NODE_EMPTY)
		reader_error(
			reader, (struct position){},
			"the file is empty; start with 'rate: 1kHz' and 'offlet: {type: timer}'");
	else if (partition_file_is_meant(reader->root))
		reader_error(
			reader, reader->root->at,
			"this is a partition's file, not a task's; check and build it with `offletctl partition`");
	else if (reader_find(reader, "tasks"))
		read_circuit(reader);
	else
		read_task(reader, "a task");
}

static void read_source(struct reader *reader)
{
	struct tree tree cleanup(tree_clear) = {};

	tree_parse(&tree, reader->task->source);
	reader->root = tree.root;
	if (reader->root)
		read_root(reader);
	reader->root = NULL;
}

/* Any other key's default is 0, or is the offlet's own. */
static void set_defaults(struct taskfile *task)
{
	struct hyplet_config *config = &task->config;

	COPY_TEXT(task->function, "step");
	task->trace = true;
	config->cpu = TASKFILE_AUTO_CPU;
	config->period_divisor = 1;
	config->budget_ns = DURATION_UNSET;
	config->grace_ns = DURATION_UNSET;
	config->memory_limit = TASK_DEFAULT_MEMORY;
	config->interrupt.min_gap_ns = TASK_DEFAULT_GAP_NS;
}

struct taskfile *taskfile_add_part(struct taskfile *head)
{
	struct taskfile *part = calloc(1, sizeof(*part));

	if (!part)
		return NULL;
	part->source = head->source;
	set_defaults(part);
	head->parts[head->part_count++] = part;
	return part;
}

int taskfile_parse(const char *path, const char *bytes, size_t size, struct taskfile **ret)
{
	struct taskfile *task cleanup(taskfile_free_p) = calloc(1, sizeof(*task));
	auto_free struct reader *reader = calloc(1, sizeof(*reader));
	int err;

	if (!task || !reader)
		return fail_memory();
	task->parts[task->part_count++] = task;
	task->source = calloc(1, sizeof(*task->source));
	if (!task->source)
		return fail_memory();
	err = source_init(task->source, path, bytes, size);
	if (err)
		return err;

	task_name_from_path(path, task->config.name);
	set_defaults(task);
	reader->source = task->source;
	reader->task = task;
	reader->config = &task->config;
	if (!task->source->error_count)
		read_source(reader);
	for (size_t i = 0; i < task->part_count; i++)
		task->parts[i]->config.fingerprint = taskfile_fingerprint(task, i);
	*ret = take(task);
	return 0;
}

int taskfile_read(const char *path, struct taskfile **ret)
{
	auto_free char *bytes = NULL;
	size_t size;
	int err = read_file(path, SOURCE_LIMIT, &bytes, &size);

	if (err)
		return fail(err, "%s; %s", failure(),
			    err == -EFBIG ? "a task file holds just one task or circuit" :
					    "give the path of a task file");
	return taskfile_parse(path, bytes, size, ret);
}

void taskfile_free(struct taskfile *task)
{
	if (!task)
		return;
	for (size_t i = 1; i < task->part_count; i++)
		free(task->parts[i]);
	if (task->source) {
		source_clear(task->source);
		free(task->source);
	}
	free(task);
}
