/* SPDX-License-Identifier: MIT */
/*
 * What the reader's files share. A task is read in two passes. First each key is read by itself,
 * as its row in keys.c says. Then rules.c weighs the keys together and fills in what is missing.
 *
 * Each member of a circuit is read in that way too, with a reader of its own. Then circuit_file.c
 * weighs the members together.
 *
 * An error never stops either pass, so that the user sees all of them at once.
 */
#ifndef TASKFILE_READER_H
#define TASKFILE_READER_H

#include "keys.h"
#include "taskfile.h"
#include "tree.h"

/* In a duration whose default depends on other keys, until the file or a rule replaces it */
#define DURATION_UNSET UINT64_MAX

/* A line that has been read, but has no place in the task's inputs or outputs yet */
struct draft_line {
	struct hyplet_pin pin;
	enum offlet_direction direction;
	const struct offlet_line *described; /* its key; NULL for an interrupt's line */
	struct position at, debounce_at;
	bool is_read_back; /* see struct task_line */
};

struct draft_lines {
	size_t count;
	struct draft_line lines[HYPLET_MAX_PINS];
};

struct reader {
	struct source *source;
	struct taskfile *task; /* NULL in a partition's file, which has only `source` and `root` */
	struct hyplet_config *config;
	const struct node *root; /* the map of this task's keys */
	const struct node *members; /* the circuit's `tasks`, or NULL for a lone task */
	const struct offlet_descriptor *offlet; /* NULL while the type is missing or wrong */

	struct draft_lines inputs, outputs;
	struct draft_line interrupt_line;
};

#define reader_error(reader, at, ...) source_error((reader)->source, at, __VA_ARGS__)

/* The value at @path, such as "interrupt.timer", or NULL if the file has none. */
static inline const struct node *reader_find(const struct reader *reader, const char *path)
{
	return node_at_path(reader->root, path);
}

/* A position of all zeros if the file has nothing at @path */
static inline struct position reader_position(const struct reader *reader, const char *path)
{
	const struct node *node = reader_find(reader, path);

	return node ? node->at : (struct position){};
}

/* taskfile.c: adds a part with every default to @head. Returns NULL without memory. */
struct taskfile *taskfile_add_part(struct taskfile *head);

/* Both passes over a lone task or a member, which a message calls @what */
void read_task(struct reader *reader, const char *what);

/* keys.c: the readers of keys that a circuit's own tables have too */
void read_description(struct reader *reader, const struct key *key, const struct node *value,
		      void *task);
void read_period(struct reader *reader, const struct key *key, const struct node *value,
		 void *task);
void read_rate(struct reader *reader, const struct key *key, const struct node *value, void *task);

/* circuit_file.c: reads a file that has `tasks`. The reader's task becomes the head. */
void read_circuit(struct reader *reader);

/* task_links.c. The first makes @param, the next of the task's, a wire if its value is one. */
void read_wire(struct reader *reader, struct task_param *param);
void read_conditions(struct reader *reader, const struct key *key, const struct node *value,
		     void *task);
void read_recorded(struct reader *reader, const struct key *key, const struct node *value,
		   void *task);

/* Adds the link by which @value, a MEMBER.VALUE, feeds the field of that @index. */
void read_field_source(struct reader *reader, const struct node *value, size_t index);

/* run_order.c: fills in each part's run_order, and each link's delay. */
void order_parts(struct taskfile *head);

/* values.c. Each reports what is wrong with @value, which is that of the key @name or @key. */
const char *read_text(struct reader *reader, const char *name, const struct node *value);
bool read_string(struct reader *reader, const char *name, const struct node *value, char *to,
		 size_t size);
bool read_number(struct reader *reader, const struct key *key, const struct node *value,
		 __s64 *number);
bool is_keyword(const struct key *key, const struct node *value);

/* Report failure() at @value if @err is not 0. Returns whether it is 0. */
bool value_parsed(struct reader *reader, const struct node *value, int err);

/* Read @value as @key's type says, whether or not the key has a `read` of its own. */
void read_by_type(struct reader *reader, const struct key *key, const struct node *value,
		  void *base);

/* maps.c. A message calls the map @what. */
void read_map(struct reader *reader, const struct key *keys, const struct node *map,
	      const char *what, void *base);
void read_section(struct reader *reader, const struct key *key, const struct node *value,
		  void *base);

/* The steps of those two, for a map whose table depends on one of its own keys */
const struct key *key_find(const struct key *keys, const char *name);
void read_known_keys(struct reader *reader, const struct key *keys, const struct node *map,
		     void *base);
void refuse_unknown_key(struct reader *reader, const struct key *keys, const struct node *name,
			const struct node *value, const char *what);

/* Read the user's own @name for an input, an output or a parameter. */
bool read_name(struct reader *reader, const struct node *name, const struct node *value,
	       char to[HYPLET_WORD_SIZE]);

/* task_lines.c */
void read_draft_line(struct reader *reader, struct draft_line *line, const struct node *value);
void read_offlet_line(struct reader *reader, const struct key *key, const struct node *value);
void read_named_lines(struct reader *reader, const struct key *key, const struct node *value);
void place_lines(struct reader *reader);

/* Whether a column of that name would clash with those that start each row */
bool is_in_every_row(const char *name);

/* two_way_lines.c. The first comes before @line's own keys are read, and the second after all. */
void set_two_way_defaults(struct reader *reader, struct draft_line *line);
void add_read_backs(struct reader *reader);

/* The key of the input that reads the wire of @line, or NULL if it is no two-way wire */
const char *two_way_input_key(const struct reader *reader, const struct draft_line *line);

/* offlet_keys.c */
void read_offlet(struct reader *reader, const struct key *key, const struct node *value,
		 void *base);

/* As if the file said `offlet: timer` */
void choose_timer(struct reader *reader);

/* bus_fields.c. The table has the fields after the keys that say how many bytes there are. */
void read_fields(struct reader *reader, const struct key *key, const struct node *value,
		 void *task);

/* bus_rules.c */
void apply_bus_rules(struct reader *reader);

/* offlet_rules.c */
void apply_offlet_rules(struct reader *reader);

/* rules.c. The period is 0 if the task has none, or if it could not be read. */
void apply_rules(struct reader *reader);
uint64_t reader_period_ns(const struct reader *reader);
const struct node *reader_period_node(const struct reader *reader);

/* Exactly one of @keys, which end with NULL, must be in @map. Returns whether that is so. */
bool check_one_of(struct reader *reader, const struct node *map, const char *const *keys,
		  const char *if_missing);

#endif
