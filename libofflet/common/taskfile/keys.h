/* SPDX-License-Identifier: MIT */
/* The tables of a task file's keys. The reader follows them, and the schema is made from them. */
#ifndef TASKFILE_KEYS_H
#define TASKFILE_KEYS_H

#include "descriptors/descriptors.h"

struct node;
struct reader;

enum key_type {
	/* These store one value in the key's field. */
	KEY_TEXT, /* into an array of char */
	KEY_CHOICE, /* one of `choices`, as its index */
	KEY_BOOLEAN,
	KEY_INTEGER,
	KEY_DURATION, /* in nanoseconds */
	KEY_LENGTH, /* in micrometres */
	KEY_TEMPERATURE, /* in thousandths of a degree Celsius */
	KEY_SIZE, /* in bytes */
	KEY_LINE_NAME, /* text, though it may look like a number */
	KEY_INTEGER_LIST, /* into an array of __s64 */

	/* These hold other keys. */
	KEY_MAP, /* of `keys` */
	KEY_SECTION, /* likewise, but a single value may stand for the first of them */
	KEY_LINE, /* a line's name, or a map of line_keys */
	KEY_NAMED_LINES, /* a map from names that the user chooses to lines */

	/* The key's own `read` stores these. The type tells the schema what they look like. */
	KEY_RATE,
	KEY_REAL,
	KEY_BYTES, /* a list of them; a single one needs no brackets */
	KEY_BYTE_LISTS, /* a list of up to `most` such lists */
	KEY_NAMED_MAPS, /* a map from up to `most` names that the user chooses to maps of `keys` */
	KEY_LINK, /* MEMBER.VALUE */
	KEY_PARAMS,
	KEY_OFFLET,
	KEY_TEXT_LIST, /* of up to `most` items; a single one needs no brackets */
	KEY_PATH_LIST, /* likewise, of paths */

	/* A map from names to tasks, which read_circuit() reads after the keys beside it */
	KEY_MEMBERS,
};

/* A member of struct taskfile, of struct draft_line for a line, or of struct partition_file */
struct key_field {
	size_t offset;
	size_t size;
};

#define KEY_FIELD(type, member) { offsetof(type, member), sizeof(((type *)NULL)->member) }

/**
 * struct key - One row of a table. A table ends with an empty row.
 * @name: In lower case. A file may use any case.
 * @help: One line, for an editor to show.
 * @type: What the value looks like.
 * @field: Where it is stored. If the key is absent or wrong, the field keeps its default.
 * @required: The map that holds the key must have it.
 * @least: The lowest number allowed. If this and @most are both 0, any number is.
 * @most: The highest.
 * @out_of_range: If set, this replaces the usual message. Its one %s is the value as written.
 * @keyword: A word that may stand in place of the value, such as "auto". It stores nothing.
 * @choices: For KEY_CHOICE: the words, and then NULL.
 * @flag: For KEY_BOOLEAN: if not 0, true sets this bit in the field, which is a __u32.
 * @keys: For KEY_MAP, KEY_SECTION and KEY_NAMED_MAPS: the table of what it holds.
 * @if_incomplete: If set, this replaces the usual message for a map that lacks a required key,
 *	or for a list in its place.
 * @line: For an offlet's lines: what its descriptor says of this key.
 * @read: For the few keys that their type's reader can't handle alone. @base is what @field is in.
 */
struct key {
	const char *name;
	const char *help;
	enum key_type type;
	struct key_field field;
	bool required;

	__s64 least;
	__s64 most;
	const char *out_of_range;
	const char *keyword;
	const char *const *choices;
	__u32 flag;
	const struct key *keys;
	const char *if_incomplete;
	const struct offlet_line *line;

	void (*read)(struct reader *reader, const struct key *key, const struct node *value,
		     void *base);
};

static inline bool key_has_range(const struct key *key)
{
	return key->least || key->most;
}

/* keys.c */
extern const struct key task_keys[];
extern const struct key circuit_keys[];
extern const struct key line_keys[];

/* bus_keys.c: an offlet with a protocol has the keys of any bus, and those of its own protocol. */
extern const struct key bus_keys[];
extern const struct key *const protocol_keys[HYPLET_PROTOCOLS];

/* partition_file.c */
extern const struct key partition_keys[];

/* bus_fields.c */
extern const struct key field_keys[];

/* offlet_keys.c: what `offlet` holds depends on its type, so that table is made when needed. */
struct offlet_keys {
	size_t count;
	/* There is room for the keys of every offlet at once. The first is always `type`. */
	struct key rows[(BUILTIN_OFFLETS + 1) * (OFFLET_MAX_LINE_KEYS + HYPLET_MAX_SETTINGS)];
};

/* Add @offlet's keys to @keys, which starts as all zeros. A name that it has already is skipped. */
void offlet_keys_add(struct offlet_keys *keys, const struct offlet_descriptor *offlet);

/* Stands for any offlet that another module offers. */
extern const struct offlet_descriptor outside_offlet;

#endif
