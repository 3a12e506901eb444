// SPDX-License-Identifier: MIT
/* Makes a task's name from its file's. */
#include "task_name.h"

#include <ctype.h>

#include "common/util/hash.h"

/* A name of this length fits in an instance even if each of its bytes needs an escape. */
#define LONGEST_ESCAPED_NAME ((TASK_INSTANCE_SIZE - 1) / TASK_ESCAPE_LENGTH)

struct text task_file_stem(const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *base = slash ? slash + 1 : path;
	const char *dot = strrchr(base, '.');
	size_t length = strlen(base);
	struct text stem;

	if (dot && dot != base && (!strcasecmp(dot, ".yaml") || !strcasecmp(dot, ".yml")))
		length = dot - base;
	snprintf(stem.s, sizeof(stem.s), "%.*s", (int)length, base);
	return stem;
}

static bool is_ascii(const char *text)
{
	for (; *text; text++)
		if (!isascii((unsigned char)*text))
			return false;
	return true;
}

/* The length of the character at @text if a name may have it, and otherwise 0 */
static size_t name_character(const char *text)
{
	char character[8] = "";
	uint32_t code;
	size_t length = text_character(text, &code);

	if (length == 1)
		return strchr(TASK_NAME_CHARACTERS, *text) ? 1 : 0;
	/* text_plain() changes exactly the characters that are not safe to show. */
	memcpy(character, text, length);
	if (strcmp(text_plain(character).s, character) != 0)
		return 0;
	return length;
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

void task_name_with_hash(const char *stem, char name[HYPLET_NAME_SIZE])
{
	/* The hash keeps apart two stems that differ only in what simplify() changes or cuts. */
	simplify(stem, LONGEST_ESCAPED_NAME - HASH_SUFFIX_LENGTH, name);
	hash_append(name, '-', stem);
}

void task_name_from_stem(const char *stem, char name[HYPLET_NAME_SIZE])
{
	/*
	 * An ASCII stem never gets a hash, although "a b" and "a_b" then share a name. Users'
	 * scripts know these names, so they can't change.
	 */
	if (is_ascii(stem)) {
		simplify(stem, HYPLET_NAME_SIZE - 1, name);
		return;
	}
	simplify(stem, LONGEST_ESCAPED_NAME, name);
	if (strcmp(name, stem) != 0)
		task_name_with_hash(stem, name);
}

void task_name_from_path(const char *path, char name[HYPLET_NAME_SIZE])
{
	task_name_from_stem(task_file_stem(path).s, name);
}

bool task_name_suits_member(const char *name)
{
	/* MEMBER.PARAMETER=VALUE is a word of a command, where a leading hyphen means an option. */
	if (!*name || *name == '-')
		return false;
	for (const char *at = name; *at; at += name_character(at))
		if (*at == '.' || !name_character(at))
			return false;
	return true;
}
