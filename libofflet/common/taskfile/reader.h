/* SPDX-License-Identifier: MIT */
/* Between keys.c, which reads each key by itself, and rules.c, which weighs them together. */
#ifndef TASKFILE_READER_H
#define TASKFILE_READER_H

#include "taskfile.h"
#include "tree.h"

/* Which offlets a key is for */
enum {
	FOR_TIMER = 1,
	FOR_POLLER = 2,
	FOR_ULTRASONIC = 4,
	FOR_INFRARED = 8,
	FOR_OUTSIDE = 16,
};

struct draft_line {
	struct hyplet_pin pin;
	struct position at, debounce_at;
};

struct draft_lines {
	size_t count;
	struct draft_line at[HYPLET_MAX_PINS];
};

struct reader {
	struct taskfile *task;
	struct hyplet_config *config;
	const struct node *root;
	unsigned int offlet; /* one of FOR_*, or 0 while the type is missing or wrong */

	struct draft_lines inputs, outputs;
	struct draft_line interrupt_line;
	struct draft_line *line; /* the one being read */
	bool line_is_output;

	/* Whether each was given a value that could be read */
	bool has_period, has_budget, has_grace, has_timeout;
	bool allow_short_period;
};

#define reader_error(reader, at, ...) source_error(&(reader)->task->source, at, __VA_ARGS__)

struct key {
	const char *name;
	void (*read)(struct reader *reader, const struct key *key, const struct node *value);
	const struct key *children;
	unsigned int offlets; /* 0: any */
};

/* values.c. Each reports what is wrong, and returns whether it gave a value. */
void read_map(struct reader *reader, const struct key *keys, const struct node *map,
	      const char *what);
const char *read_text(struct reader *reader, const struct key *key, const struct node *value);
bool read_string(struct reader *reader, const struct key *key, const struct node *value, char *to,
		 size_t size);
bool read_choice(struct reader *reader, const struct key *key, const struct node *value,
		 const char *const *words, __u32 *index);
bool read_switch(struct reader *reader, const struct key *key, const struct node *value, bool *on);
bool read_number(struct reader *reader, const struct key *key, const struct node *value,
		 uint32_t most, __u32 *number);
bool read_time(struct reader *reader, const struct key *key, const struct node *value, __u64 *ns);
bool read_name(struct reader *reader, const struct node *name, const struct node *value, char *to);

/* Report failure() at @value if @err is not 0. */
bool value_parsed(struct reader *reader, const struct node *value, int err);

/* keys.c and rules.c */
extern const struct key task_keys[];
void apply_rules(struct reader *reader);

#endif
