// SPDX-License-Identifier: MIT
#include "task_words.h"

#include "common/taskfile/taskfile.h"

/*
 * Returns what follows the last colon, and leaves what precedes it in @circuit; or NULL with no
 * colon. A file's name may have colons too, but a member's can't.
 */
static const char *split(const char *word, struct text *circuit)
{
	const char *colon = strrchr(word, ':');

	if (!colon)
		return NULL;
	snprintf(circuit->s, sizeof(circuit->s), "%.*s", (int)(colon - word), word);
	return colon + 1;
}

static struct task *find_member(const char *word)
{
	struct text circuit, whole;
	const char *member = split(word, &circuit);
	char head[HYPLET_NAME_SIZE];

	if (!member)
		return NULL;
	taskfile_meant_name(circuit.s, head);
	snprintf(whole.s, sizeof(whole.s), "%s:%s", head, member);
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
	const char *member = split(word, &circuit);
	char path[PATH_MAX];

	COPY_TEXT(same.s, word);
	if (!member)
		return same;
	if (find_member(word))
		return circuit;
	/* It may be the name of a file, such as "axis:x.yaml". */
	if (task_find_meant(word) || taskfile_installed(word, path))
		return same;
	return installed_file_has(circuit.s, member) ? circuit : same;
}
