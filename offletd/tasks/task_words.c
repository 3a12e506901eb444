// SPDX-License-Identifier: MIT
#include "task_words.h"

#include "common/taskfile/taskfile.h"

static struct task *find_member(const char *word)
{
	struct meant_member meant;
	struct text whole;

	if (!taskfile_meant_member(word, &meant))
		return NULL;
	/* meant.name is cut to the longest that a name can be, and might then be another's. */
	snprintf(whole.s, sizeof(whole.s), "%s:%s", meant.circuit, meant.short_name);
	return task_find(whole.s);
}

struct task *task_find_meant(const char *word)
{
	struct task *member = find_member(word);
	char name[HYPLET_NAME_SIZE];

	if (member)
		return member;
	taskfile_meant_name(word, name);
	return task_find(name);
}

static bool installed_file_has(const char *circuit, const char *member)
{
	struct taskfile *file cleanup(taskfile_free_p) = NULL;
	char path[PATH_MAX];

	if (!taskfile_installed(circuit, path) || taskfile_read(path, &file))
		return false;
	for (size_t part = 1; part < file->part_count; part++)
		if (!strcmp(taskfile_short_name(file->parts[part]), member))
			return true;
	return false;
}

struct text task_word_for_whole(const char *word)
{
	struct text circuit, same;
	struct meant_member meant;
	char path[PATH_MAX];

	COPY_TEXT(same.s, word);
	if (!taskfile_meant_member(word, &meant))
		return same;
	COPY_TEXT(circuit.s, meant.circuit_word);
	if (find_member(word))
		return circuit;
	/* It may be the name of a file, such as "axis:x.yaml". */
	if (task_find_meant(word) || taskfile_installed(word, path))
		return same;
	return installed_file_has(circuit.s, meant.short_name) ? circuit : same;
}
