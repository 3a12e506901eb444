// SPDX-License-Identifier: MIT
/*
 * One task has up to three spellings. For the file "left arm.yaml" they are the stem "left arm",
 * the task's name "left_arm", and the instance "left\x20arm" in its unit's name.
 */
#include <ctype.h>
#include <dirent.h>
#include <sys/stat.h>

#include "common/util/hash.h"
#include "taskfile.h"
#include "common/util/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
#define ESCAPE_LENGTH 4 /* \xNN */
#define HASH_LENGTH 9 /* a hyphen and eight digits */

/* So long a name still fits in a unit's, even if each of its bytes needs an escape. */
#define LONGEST_ESCAPED_NAME ((TASKFILE_INSTANCE_SIZE - 1) / ESCAPE_LENGTH)

DEFINE_CLEANUP(DIR *, closedir)

static bool is_ascii(const char *text)
{
	for (; *text; text++)
		if (!isascii((unsigned char)*text))
			return false;
	return true;
}

static struct text stem_of(const char *path)
{
	const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
	const char *dot = strrchr(base, '.');
	size_t length = strlen(base);
	struct text stem;

	if (dot && dot != base && (!strcasecmp(dot, ".yaml") || !strcasecmp(dot, ".yml")))
		length = dot - base;
	snprintf(stem.s, sizeof(stem.s), "%.*s", (int)length, base);
	return stem;
}

/* The length of the character at @text if a name may have it, and otherwise 0 */
static size_t name_character(const char *text)
{
	char character[8] = "";
	uint32_t code;
	size_t length = text_character(text, &code);

	if (length == 1)
		return strchr(NAME_CHARACTERS, *text) ? 1 : 0;
	memcpy(character, text, length);
	return strcmp(text_plain(character).s, character) != 0 ? 0 : length;
}

/* Puts '_' for each byte that a name can't have, and cuts the rest at @longest bytes. */
static void simplify(const char *text, size_t longest, char name[HYPLET_NAME_SIZE])
{
	struct text whole;

	snprintf(whole.s, sizeof(whole.s), "%s", *text ? text : "_");
	for (char *at = whole.s; *at;) {
		size_t length = name_character(at);

		if (length)
			at += length;
		else
			*at++ = '_';
	}
	copy_text(name, longest + 1, whole.s);
}

/* The hash stands for whatever simplify() changes or cuts off. */
static void hashed_name(const char *text, char name[HYPLET_NAME_SIZE])
{
	simplify(text, LONGEST_ESCAPED_NAME - HASH_LENGTH, name);
	snprintf(name + strlen(name), HASH_LENGTH + 1, "-%08x", hash_text(HASH_START, text));
}

void taskfile_plain_name(const char *text, char name[HYPLET_NAME_SIZE])
{
	/* Users' scripts know these names, so they stay as they are though two files can share one.
	 */
	if (is_ascii(text)) {
		simplify(text, HYPLET_NAME_SIZE - 1, name);
		return;
	}
	simplify(text, LONGEST_ESCAPED_NAME, name);
	if (strcmp(name, text) != 0)
		hashed_name(text, name);
}

void taskfile_name(const char *path, char name[HYPLET_NAME_SIZE])
{
	taskfile_plain_name(stem_of(path).s, name);
}

/* As systemd-escape does. Returns whether it fitted. */
static bool escape(const char *text, char instance[TASKFILE_INSTANCE_SIZE])
{
	size_t used = 0;

	for (const char *at = text; *at; at++) {
		bool is_kept = strchr(NAME_CHARACTERS ":", *at) && *at != '-';

		if (at == text && *at == '.')
			is_kept = false;
		used += snprintf(instance + used, TASKFILE_INSTANCE_SIZE - used,
				 is_kept ? "%c" : "\\x%02x", (unsigned char)*at);
		if (used >= TASKFILE_INSTANCE_SIZE)
			return false;
	}
	return true;
}

/* Unlike systemd's own, this leaves a hyphen a hyphen: people write offlet@left-arm. */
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
			word += ESCAPE_LENGTH;
		} else {
			text.s[used] = *word++;
		}
	}
	return text;
}

void taskfile_instance(const char *path, char instance[TASKFILE_INSTANCE_SIZE])
{
	struct text stem = stem_of(path);
	bool needs_escapes = stem.s[strspn(stem.s, NAME_CHARACTERS)];
	char shorter[HYPLET_NAME_SIZE];

	if (!needs_escapes && copy_text(instance, TASKFILE_INSTANCE_SIZE, stem.s))
		return;
	if (escape(stem.s, instance))
		return;
	hashed_name(stem.s, shorter);
	escape(shorter, instance);
}

/* How well a word fits a file. The best fit is the file that it means. */
enum fit { FIT_NONE, FIT_NAME, FIT_ESCAPED_STEM, FIT_STEM };

static enum fit fit_of(const char *word, const char *file)
{
	struct text stem = stem_of(file), unescaped = unescape(word);
	char name[HYPLET_NAME_SIZE], shorter[HYPLET_NAME_SIZE];

	if (!strcmp(stem.s, word))
		return FIT_STEM;
	if (!strcmp(stem.s, unescaped.s))
		return FIT_ESCAPED_STEM;
	taskfile_plain_name(stem.s, name);
	hashed_name(stem.s, shorter);
	if (!strcmp(name, unescaped.s) || !strcmp(shorter, unescaped.s))
		return FIT_NAME;
	return FIT_NONE;
}

/* Of the files with one stem, NAME.yaml comes first and one with no such ending last. */
static int rank_of(const char *word, const char *file)
{
	static const char *const endings[] = { "", NULL /* any other case */, ".yml", ".yaml" };
	const char *ending = file + strlen(stem_of(file).s);
	enum fit fit = fit_of(word, file);
	size_t preference = 1;

	if (fit == FIT_NONE)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (endings[i] && !strcmp(ending, endings[i]))
			preference = i;
	return (int)(fit * ARRAY_SIZE(endings) + preference);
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

	/* Only the files can tell an escape from a backslash in a stem, or from a shortened stem.
	 */
	if (strchr(word, '\\') && taskfile_installed(word, path))
		taskfile_name(path, name);
	else
		taskfile_plain_name(unescape(word).s, name);
}

/* A pipe has no place, so there a task is known by its text. */
void taskfile_origin(const struct source *source, char origin[HYPLET_TEXT_SIZE])
{
	auto_free char *place = realpath(source->path, NULL);
	const char *shown = place ? place : source->path;
	bool is_whole = copy_text(origin, HYPLET_TEXT_SIZE, text_plain(shown).s);

	if (place && is_whole && !strcmp(origin, place))
		return;
	copy_text(origin, HYPLET_TEXT_SIZE - HASH_LENGTH, text_plain(shown).s);
	snprintf(origin + strlen(origin), HASH_LENGTH + 1, "#%08x",
		 hash_text(HASH_START, place ? place : source->text));
}
