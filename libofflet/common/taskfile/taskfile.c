// SPDX-License-Identifier: MIT
#include "reader.h"

static void read_task(struct reader *reader)
{
	struct tree tree cleanup(tree_clear) = {};

	tree_parse(&tree, &reader->task->source);
	reader->root = tree.root;
	if (tree.root && tree.root->kind == NODE_EMPTY)
		reader_error(
			reader, (struct position){},
			"the file is empty; start with 'rate: 1kHz' and 'offlet: {type: timer}'");
	else if (tree.root)
		read_map(reader, task_keys, tree.root, "a task");
	if (tree.root && tree.root->kind == NODE_MAP)
		apply_rules(reader);
	reader->root = NULL;
}

int taskfile_parse(const char *path, const char *bytes, size_t size, struct taskfile **ret)
{
	struct taskfile *task cleanup(taskfile_free_p) = calloc(1, sizeof(*task));
	auto_free struct reader *reader = calloc(1, sizeof(*reader));
	int err;

	if (!task || !reader)
		return fail_memory();
	err = source_init(&task->source, path, bytes, size);
	if (err)
		return err;

	task_name_from_path(path, task->config.name);
	COPY_TEXT(task->function, "step");
	task->config.cpu = TASKFILE_AUTO_CPU;
	task->config.period_divisor = 1;
	task->config.memory_limit = TASK_DEFAULT_MEMORY;
	task->config.interrupt.min_gap_ns = TASK_DEFAULT_GAP_NS;
	reader->task = task;
	reader->config = &task->config;
	if (!task->source.error_count)
		read_task(reader);
	task->config.fingerprint = taskfile_fingerprint(task);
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
			    err == -EFBIG ? "a task file holds just one task" :
					    "give the path of a task file");
	return taskfile_parse(path, bytes, size, ret);
}

void taskfile_free(struct taskfile *task)
{
	if (task)
		source_clear(&task->source);
	free(task);
}

static void each_key(const struct key *keys, const char *prefix, void (*visit)(const char *path))
{
	for (const struct key *key = keys; key && key->name; key++) {
		char path[128];

		snprintf(path, sizeof(path), "%s%s%s", prefix, *prefix ? "." : "", key->name);
		visit(path);
		each_key(key->children, path, visit);
	}
}

void taskfile_each_key(void (*visit)(const char *path))
{
	each_key(task_keys, "", visit);
}
