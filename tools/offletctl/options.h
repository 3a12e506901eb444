/* SPDX-License-Identifier: MIT */
/* The options that verbs can take, and the parsing of one verb's command line. */
#ifndef OFFLETCTL_OPTIONS_H
#define OFFLETCTL_OPTIONS_H

#include <limits.h>

#include "common/util/util.h"
#include "task/requirement.h"
#include "uapi/abi.h"

/* Each has a row in options.c. Two may share a name if no verb takes both. */
enum option_id {
	OPTION_NONE, /* ends a verb's list */
	OPTION_ALL,
	OPTION_BOARD,
	OPTION_BUCKETS,
	OPTION_CLOCK,
	OPTION_CPU,
	OPTION_ENCRYPTED_OUTPUT,
	OPTION_FAIL_OVER,
	OPTION_FEED,
	OPTION_FOLLOW,
	OPTION_FOR,
	OPTION_FOR_EACH_RUN,
	OPTION_FUNCTION,
	OPTION_HELP, /* every verb takes it without listing it */
	OPTION_INPUT,
	OPTION_JSON,
	OPTION_KEY,
	OPTION_LINES,
	OPTION_LOAD,
	OPTION_LOOPBACK,
	OPTION_NSECS,
	OPTION_METRICS_OUTPUT,
	OPTION_OUTPUT,
	OPTION_PARTITION_OUTPUT,
	OPTION_PINS,
	OPTION_PLANT,
	OPTION_QUIET,
	OPTION_REQUIRE,
	OPTION_RESET,
	OPTION_ROOT,
	OPTION_ROWS_FORMAT,
	OPTION_SAVE,
	OPTION_SET,
	OPTION_STATS_FORMAT,
	OPTION_STOCK,
	OPTION_TRACE,
	OPTION_TRUST_GPIO_DRIVER,
	OPTION_WORST,
	OPTION_COUNT
};

/* One --set TIME:KEY=VALUE. Its strings point into the command line. */
struct timed_set {
	uint64_t at_ns;
	const char *typed, *name, *value;
	size_t name_length;
};

struct timed_sets {
	struct timed_set *at;
	size_t count;
};

/* Each --feed, as it was typed. */
struct feed_words {
	const char *at[HYPLET_MAX_MEMBERS];
	size_t count;
};

/* What the command line said. An option that was not given is zero, unless a comment says more. */
struct options {
	char **command; /* the whole command line, with the program and the verb */
	char **words; /* after the verb, less the options; ends in NULL */
	int word_count;
	bool json, quiet, all, follow, reset, lines, loopback, trust_gpio_driver;
	bool save;
	const char *format, *output, *input, *pins, *plant, *root, *load;
	const char *key, *function;
	const char *board, *stock;
	bool worst;
	const char *trace;
	uint64_t duration_ns, fail_over_ns;
	clockid_t clock; /* CLOCK_MONOTONIC_RAW if not given */
	int cpu; /* -1 if not given */
	unsigned int buckets;
	bool nsecs;
	struct requirements requirements;
	struct timed_sets sets;
	struct feed_words feeds;
};

#define VERB_ANY_NUMBER_OF_WORDS INT_MAX
#define VERB_MOST_EXAMPLES 4

struct verb {
	const char *name;
	const char *summary;
	const char *arguments; /* as the usage line shows them */
	int least_words, most_words;
	enum option_id options[OPTION_COUNT]; /* in the order of --help */
	const char *examples[VERB_MOST_EXAMPLES]; /* what follows the verb's name */

	/* Returns an exit status, or a negative errno with a failure() for main() to report. */
	int (*run)(const struct options *options);
};

/* The exit status for a wrong command line */
#define EXIT_USAGE 2

#define OPTIONS_SHOWED_HELP 1

/* Returns 0, OPTIONS_SHOWED_HELP or a negative errno. In each case options_clear() must follow. */
int options_parse(struct options *options, const struct verb *verb, int argc, char **argv);
void options_clear(struct options *options);

#endif
