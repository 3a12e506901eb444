/* SPDX-License-Identifier: MIT */
/* A task file's hyplet, read once: the bytes that are checked here are the bytes that are run. */
#ifndef HYPFILE_HYPFILE_H
#define HYPFILE_HYPFILE_H

#include <limits.h>
#include <offlet/hyplet.h>

#include "elf_file.h"
#include "uapi/abi.h"

#define HYPFILE_KEYS "/etc/offlet/keys"
#define HYPFILE_MOST_BYTES (HYPLET_MAX_MEMORY / 4)
#define HYPFILE_ENCRYPTED_ENDING ".hyp"

/* Which part of a request a complaint is about, so that the caller can point at it */
enum hypfile_topic {
	HYPFILE_ABOUT_FILE,
	HYPFILE_ABOUT_FUNCTION,
	HYPFILE_ABOUT_PARAM_NAME,
	HYPFILE_ABOUT_PARAM_VALUE,
};

struct hypfile_complaint {
	enum hypfile_topic topic;
	size_t param; /* for the two topics about a parameter, its index in the request */
	const char *message; /* "cause; remedy" */
};

/* What a task asks of its hyplet, and where to say what is wrong with it */
struct hypfile_request {
	const char *name; /* a stock hyplet's name, or a path */
	const char *task_path; /* a relative path starts from this file's folder */
	const char *stock_directory; /* NULL for this machine's own */
	const char *function;
	const struct hyplet_config *config; /* for its lines, its trigger and its memory limit */
	size_t param_count;
	struct hypfile_param {
		const char *name;
		const char *value; /* NULL if a wire feeds it */
	} params[HYPLET_MAX_VARIABLES];
	bool only_to_check; /* it won't be run, so any board's file will do on any machine */
	bool is_for_simulation; /* so it may have instruments */
	bool runs_in_process; /* in a thread or a simulation, so it can't be encrypted */

	void (*complain)(void *context, const struct hypfile_complaint *complaint);
	void *context;
	size_t complaints_wanted; /* counts down; at 0 the analyser looks no further */
};

/* One input, output, parameter, value or column of the hyplet's, or its pointer to the services */
struct declared {
	struct hyp_declaration is;
	uint64_t offset; /* of the declaration, from where the file is loaded */
	uint64_t bits; /* what the variable starts with in this task */
	const struct declared *goes_with; /* the line that HYP_GOES_WITH() names, or NULL */

	/* The rest is only for a parameter. The range is as in struct hyplet_variable. */
	bool is_wired;
	bool has_range;
	uint64_t least, most;
};

/* What a compiler can add to a hyplet, for a simulation only */
#define HYPFILE_ADDRESS_SANITIZER (1U << 0)
#define HYPFILE_UNDEFINED_SANITIZER (1U << 1)
#define HYPFILE_COVERAGE (1U << 2)
#define HYPFILE_SANITIZERS (HYPFILE_ADDRESS_SANITIZER | HYPFILE_UNDEFINED_SANITIZER)

struct hypfile {
	char path[PATH_MAX];
	char *bytes;
	size_t size;
	Elf *elf; /* NULL if it is encrypted */
	const struct encrypted_header *encrypted; /* `bytes`, or NULL if it is not */
	unsigned int machine;
	uint64_t entry;
	bool has_declarations; /* they could all be read, whatever else is wrong with the file */
	uint64_t budget_ns; /* from HYP_BUDGET(), or 0 */
	uint32_t task_flags; /* of HYPLET_TASK_HYPLET_FLAGS */
	unsigned int instruments; /* HYPFILE_COVERAGE and the others above */
	size_t count;
	struct declared declared[5 * HYPLET_MAX_VARIABLES + 1]; /* in the order of the source */
};

/*
 * Finds, reads and checks a hyplet, and matches it to the task's lines and parameters. Returns NULL
 * if there is no file to examine. A file that drew any complaint must not be loaded.
 */
struct hypfile *hypfile_open(struct hypfile_request *request);
void hypfile_close(struct hypfile *file);
DEFINE_CLEANUP(struct hypfile *, hypfile_close)

/* Where this machine's own stock hyplets are */
const char *hypfile_stock_directory(void);

/* The steps of hypfile_open() that need no file system; @file has its path, bytes and size. */
void hypfile_examine(struct hypfile *file, struct hypfile_request *request);

/* Those of them that match it to no task, for a file that is not encrypted */
void hypfile_examine_build(struct hypfile *file, struct hypfile_request *request);

/* encrypted_file.c: for such a file, the last two stand in for hypfile_examine_build(). */
bool hypfile_looks_encrypted(const struct hypfile *file);
int hypfile_read_encrypted(struct hypfile *file);
void hypfile_check_encrypted(const struct hypfile *file, struct hypfile_request *request);

/* Writes ENCRYPTED_CHECKSUM_SIZE bytes. */
void hypfile_checksum(const void *bytes, size_t size, unsigned char *checksum);

/* complaints.c: both pass failure() to the request's complain(). */
void hypfile_complain(struct hypfile_request *request, enum hypfile_topic topic);
void hypfile_complain_of_param(struct hypfile_request *request, enum hypfile_topic topic,
			       size_t param);

/* Makes a complaint about the file as a whole, from a format and its arguments. */
#define hypfile_complain_of_file(request, ...)                 \
	do {                                                   \
		set_failure(__VA_ARGS__);                      \
		hypfile_complain(request, HYPFILE_ABOUT_FILE); \
	} while (0)

/* declarations.c: reads them from the file, and gives each its starting value in this task. */
int hypfile_read_declarations(struct hypfile *file);
void hypfile_bind_declarations(struct hypfile *file, struct hypfile_request *request);

/* Letter case matters only when it is needed to tell two parameters apart. */
int hypfile_find_param(struct hypfile *file, const char *name, struct declared **ret);

/* A parameter or a value as a status lists it, with the number that it starts with */
struct hyplet_variable hypfile_variable(const struct declared *declared);

/* Adds one to @list, with its @address in place of its number, as a seal has it. */
void hypfile_list_at(struct hyplet_variables *list, const struct declared *declared,
		     uint64_t address);

/* Lists those of @kind, which is HYP_KIND_PARAM or HYP_KIND_VALUE, in the running task's order. */
void hypfile_list(const struct hypfile *file, enum hyp_kind kind, struct hyplet_variables *list);

/* Whether it is a column that the feed has in this task, since any line that it goes with is wired
 */
static inline bool hypfile_is_column(const struct declared *declared)
{
	return declared->is.kind == HYP_KIND_FEED &&
	       (!declared->goes_with || declared->goes_with->bits);
}

/* The columns of its feed in this task. There are none if it has no feed. */
void hypfile_list_columns(const struct hypfile *file, struct hyplet_columns *columns);

/* limits.c: takes in one record of HYP_BUDGET(), or one of the two of HYP_RANGE(). */
struct hypfile_limits {
	size_t count;
	struct hyp_declaration ends[2 * HYPLET_MAX_VARIABLES];
};

int hypfile_add_limit(struct hypfile *file, struct hypfile_limits *limits,
		      const struct hyp_declaration *is);

/* Gives the parameters their ranges, once all declarations have been read. */
int hypfile_apply_ranges(struct hypfile *file, const struct hypfile_limits *limits);

/* optional_lines.c: takes in one of the two records of HYP_GOES_WITH(). */
struct hypfile_pairs {
	size_t count;
	struct hyp_declaration halves[4 * HYPLET_MAX_VARIABLES];
};

int hypfile_add_half_of_pair(const struct hypfile *file, struct hypfile_pairs *pairs,
			     const struct hyp_declaration *is);

/* Fills in `goes_with`, once all declarations have been read and sorted. */
int hypfile_apply_pairs(struct hypfile *file, const struct hypfile_pairs *pairs);

/* Once the lines have their masks: complains of one that is misspelt, or lacks its partner. */
void hypfile_check_optional_lines(const struct hypfile *file, struct hypfile_request *request);

/* instrumented.c: fills in `instruments`. If the request can't take them, complains and gives
 * false. */
bool hypfile_check_instruments(struct hypfile *file, struct hypfile_request *request);
bool hypfile_sanitizer_provides(const struct hypfile *file, const char *import);

/* analyser.c: complains of each function of @file that couldn't run. */
void hypfile_analyse(const struct hypfile *file, struct hypfile_request *request);

bool hypfile_uses_libm(const struct hypfile *file);

/* Complains if segments of @total bytes are over the task's memory limit. */
void hypfile_check_memory(uint64_t total, struct hypfile_request *request);

/* signature.c: 0 if no keys are installed, or if PATH.minisig vouches for @bytes. */
int signature_check(const char *path, const char *bytes, size_t size);

#endif
