/* SPDX-License-Identifier: MIT */
/* A verb's command line, and the verbs. */
#ifndef OFFLETCTL_OPTIONS_H
#define OFFLETCTL_OPTIONS_H

#include "common/util/util.h"

/* One --set TIME:KEY=VALUE. Its strings point into the command line. */
struct timed_set {
	uint64_t at_ns;
	const char *typed, *name, *value;
	size_t name_length;
};

struct options {
	char **words; /* after the verb, less the options */
	int word_count;
	bool json, quiet, all, follow, reset, lines;
	const char *format, *output, *input, *pins, *root, *load;
	uint64_t duration_ns, fail_over_ns;
	clockid_t clock;
	int cpu;
	unsigned int buckets; /* 0 if not given */
	struct timed_set *sets;
	size_t set_count;
};

/* Each returns an exit status, or a negative errno with a failure() for main() to report. */
int verb_bench(const struct options *options);
int verb_check(const struct options *options);
int verb_core(const struct options *options);
int verb_doctor(const struct options *options);
int verb_logs(const struct options *options);
int verb_reload(const struct options *options);
int verb_reset(const struct options *options);
int verb_restart(const struct options *options);
int verb_run(const struct options *options);
int verb_set(const struct options *options);
int verb_simulate(const struct options *options);
int verb_start(const struct options *options);
int verb_stats(const struct options *options);
int verb_status(const struct options *options);
int verb_stop(const struct options *options);
int verb_watch(const struct options *options);

struct verb {
	const char *name;
	int (*run)(const struct options *options);
	const char *arguments;
	int least_words, most_words; /* -1: any number */
	const char *flags; /* the letters of its options, in options.c */
	const char *summary;
	const char *examples;
};

/* Returns 1 after --help. Whatever it returns, options_clear() must follow. */
int options_parse(struct options *options, const struct verb *verb, int argc, char **argv);
void options_clear(struct options *options);

#endif
