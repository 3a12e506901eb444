// SPDX-License-Identifier: MIT
/*
 * Finds the installed file that a user means, and names its unit.
 *
 * One task has up to three spellings. For the file "left arm.yaml" they are the stem "left arm",
 * the task's name "left_arm", and the instance "left\x20arm" in its unit's name.
 */
#include <ctype.h>
#include <dirent.h>
#include <sys/stat.h>

#include "common/util/hash.h"
#include "taskfile.h"
#include "common/util/text.h"

DEFINE_CLEANUP(DIR *, closedir)

/* Escapes @text as systemd-escape does. Returns whether it fitted. */
static bool escape(const char *text, char instance[TASK_INSTANCE_SIZE])
{
	size_t used = 0;

	for (const char *at = text; *at; at++) {
		bool is_kept = strchr(TASK_NAME_CHARACTERS ":", *at) && *at != '-';

		if (at == text && *at == '.')
			is_kept = false;
		used += snprintf(instance + used, TASK_INSTANCE_SIZE - used,
				 is_kept ? "%c" : "\\x%02x", (unsigned char)*at);
		if (used >= TASK_INSTANCE_SIZE)
			return false;
	}
	return true;
}

/* systemd would turn a hyphen into a slash. This keeps it, since people write offlet@left-arm. */
static struct text unescape(const char *word)
{
	struct text text = {};

	for (size_t used = 0; *word && used < sizeof(text.s) - 1; used++) {
		unsigned long byte = 0;

		if (!strncmp(word, "\\x", 2) && isxdigit((unsigned char)word[2]) &&
		    isxdigit((unsigned char)word[3]))
			byte = strtoul((char[]){ word[2], word[3], '\0' }, NULL, 16);
		if (byte) {
			text.s[used] = (char)byte;
			word += TASK_ESCAPE_LENGTH;
		} else {
			text.s[used] = *word++;
		}
	}
	return text;
}

void taskfile_instance(const char *path, char instance[TASK_INSTANCE_SIZE])
{
	struct text stem = task_file_stem(path);
	bool needs_escapes = stem.s[strspn(stem.s, TASK_NAME_CHARACTERS)];
	char shorter[HYPLET_NAME_SIZE];

	if (!needs_escapes && copy_text(instance, TASK_INSTANCE_SIZE, stem.s))
		return;
	if (escape(stem.s, instance))
		return;
	task_name_with_hash(stem.s, shorter);
	escape(shorter, instance);
}

/* How well a word fits a file. The fit that comes last here is the best. */
enum fit { FIT_NONE, FIT_NAME, FIT_ESCAPED_STEM, FIT_STEM };

/* Of several files with one stem, the one whose ending comes last here is meant. */
enum ending { ENDING_NONE, ENDING_OTHER_CASE, ENDING_YML, ENDING_YAML, ENDINGS };

static enum fit fit_of(const char *word, const char *file)
{
	struct text stem = task_file_stem(file), unescaped = unescape(word);
	char name[HYPLET_NAME_SIZE], shorter[HYPLET_NAME_SIZE];

	if (!strcmp(stem.s, word))
		return FIT_STEM;
	if (!strcmp(stem.s, unescaped.s))
		return FIT_ESCAPED_STEM;
	task_name_from_stem(stem.s, name);
	task_name_with_hash(stem.s, shorter);
	if (!strcmp(name, unescaped.s) || !strcmp(shorter, unescaped.s))
		return FIT_NAME;
	return FIT_NONE;
}

static enum ending ending_of(const char *file)
{
	const char *ending = file + strlen(task_file_stem(file).s);

	if (!strcmp(ending, ".yaml"))
		return ENDING_YAML;
	if (!strcmp(ending, ".yml"))
		return ENDING_YML;
	return *ending ? ENDING_OTHER_CASE : ENDING_NONE;
}

/* 0 if @word can't mean @file. Otherwise the fit counts first, and the ending breaks ties. */
static int rank_of(const char *word, const char *file)
{
	enum fit fit = fit_of(word, file);

	if (fit == FIT_NONE)
		return 0;
	return (int)fit * ENDINGS + (int)ending_of(file);
}

static int not_installed(const char *word)
{
	return fail(-ESRCH,
		    "there is no task '%s'; install its file as " TASKFILE_DIRECTORY "/NAME.yaml",
		    word);
}

static int search(const char *word, char path[PATH_MAX])
{
	DIR *directory cleanup(closedir_p) = opendir(TASKFILE_DIRECTORY);
	char best[NAME_MAX + 1] = "", rival[NAME_MAX + 1] = "";
	int best_rank = 0;

	if (!directory && errno == ENOENT)
		return not_installed(word);
	if (!directory)
		return fail(-errno,
			    "can't list " TASKFILE_DIRECTORY ": %m; make it readable to all");
	for (const struct dirent *entry; (entry = readdir(directory));) {
		int rank = entry->d_type == DT_DIR ? 0 : rank_of(word, entry->d_name);

		if (rank && rank == best_rank)
			strcpy(rival, entry->d_name);
		if (rank > best_rank) {
			best_rank = rank;
			strcpy(best, entry->d_name);
			*rival = '\0';
		}
	}
	if (!best_rank)
		return not_installed(word);
	if (*rival)
		return fail(-EINVAL,
			    "'%s' could be '%s' or '%s' in " TASKFILE_DIRECTORY
			    "; rename one of them",
			    word, best, rival);
	snprintf(path, PATH_MAX, TASKFILE_DIRECTORY "/%s", best);
	return 0;
}

/* Links aren't followed: the daemon's sandbox may hide where they lead. */
int taskfile_find(const char *word, char path[PATH_MAX])
{
	static const char *const endings[] = { "yaml", "yml" };
	struct stat file;

	if (!*word || strchr(word, '/'))
		return not_installed(word);
	/* The usual case needs no right to list the folder. */
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		snprintf(path, PATH_MAX, TASKFILE_DIRECTORY "/%s.%s", word, endings[i]);
		if (!lstat(path, &file))
			return 0;
	}
	return search(word, path);
}

bool taskfile_installed(const char *word, char path[PATH_MAX])
{
	return !taskfile_find(word, path);
}

void taskfile_meant_name(const char *word, char name[HYPLET_NAME_SIZE])
{
	char path[PATH_MAX];

	/* A backslash may start an escape or be part of a stem. Only the files can tell which. */
	if (strchr(word, '\\') && taskfile_installed(word, path))
		task_name_from_path(path, name);
	else
		task_name_from_stem(unescape(word).s, name);
}

bool taskfile_meant_member(const char *word, struct meant_member *meant)
{
	const char *colon = strrchr(word, ':');
	struct text name;

	if (!colon || colon == word)
		return false;
	snprintf(meant->circuit_word, sizeof(meant->circuit_word), "%.*s", (int)(colon - word),
		 word);
	taskfile_meant_name(meant->circuit_word, meant->circuit);
	snprintf(name.s, sizeof(name.s), "%s%s", meant->circuit, colon);
	COPY_TEXT(meant->name, name.s);
	meant->short_name = colon + 1;
	return true;
}

/*
 * A path that is too long, or not safe to show, is cut and gets a hash of the whole. A file that
 * came through a pipe has no real path, so it gets a hash of its text.
 */
void taskfile_origin(const struct source *source, char origin[HYPLET_TEXT_SIZE])
{
	auto_free char *place = realpath(source->path, NULL);
	const char *shown = place ? place : source->path;
	bool is_whole = copy_text(origin, HYPLET_TEXT_SIZE, text_plain(shown).s);

	if (place && is_whole && !strcmp(origin, place))
		return;
	copy_text(origin, HYPLET_TEXT_SIZE - HASH_SUFFIX_LENGTH, text_plain(shown).s);
	hash_append(origin, '#', place ? place : source->text);
}
