// SPDX-License-Identifier: MIT
/* offletctl: find the verb and run it. Data goes to stdout and diagnostics to stderr. */
#include "common/util/text.h"
#include "options.h"
#include "output/terminal.h"

/* Each is defined by a file in verbs/. */
extern const struct verb verb_check, verb_run, verb_simulate, verb_start, verb_stop, verb_restart,
	verb_reload, verb_reset, verb_set, verb_unsave, verb_feed, verb_status, verb_stats,
	verb_metrics, verb_logs, verb_watch, verb_trace, verb_core, verb_doctor, verb_bench,
	verb_key, verb_encrypt, verb_locate, verb_partition;

/* In the order of --help */
static const struct verb *const verbs[] = {
	&verb_check,  &verb_run,     &verb_simulate, &verb_start,   &verb_stop,	  &verb_restart,
	&verb_reload, &verb_reset,   &verb_set,	     &verb_unsave,  &verb_feed,	  &verb_status,
	&verb_stats,  &verb_metrics, &verb_logs,     &verb_watch,   &verb_trace,  &verb_core,
	&verb_doctor, &verb_bench,   &verb_key,	     &verb_encrypt, &verb_locate, &verb_partition,
};

/* offletctl.bash reads the verbs' names from these lines. */
static void show_usage(FILE *stream)
{
	fputs("Usage: offletctl VERB [OPTIONS] [ARGUMENTS]\nRun real-time tasks on a core that Linux has given up.\n\n",
	      stream);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		fprintf(stream, "  %-9s %s\n", verbs[i]->name, verbs[i]->summary);
	fputs("\n`offletctl VERB --help` has each one's options and examples.\n", stream);
}

static int run_verb(const struct verb *verb, int argc, char **argv)
{
	struct options options cleanup(options_clear) = {};
	int result = options_parse(&options, verb, argc - 1, argv + 1);

	if (result == OPTIONS_SHOWED_HELP)
		return EXIT_SUCCESS;
	if (result) {
		show_failure();
		return EXIT_USAGE;
	}
	options.command = argv;
	result = verb->run(&options);
	/* A closed pipe is no failure: it only means that a reader such as head has had enough. */
	if (result >= 0 && (fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		result = fail(-EIO, "can't write the output: %m; check the disk's free space");
	if (result < 0) {
		show_failure();
		return EXIT_FAILURE;
	}
	return result;
}

static void show_unknown_verb(const char *name)
{
	struct suggestion nearest = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		suggest(&nearest, verbs[i]->name);
	if (nearest.best)
		set_failure("unknown verb '%s'; did you mean '%s'?", name, nearest.best);
	else
		set_failure("unknown verb '%s'; see `offletctl --help`", name);
	show_failure();
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	if (!*name) {
		show_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
		show_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(name, "--version"))
		return puts("offletctl " OFFLET_VERSION) < 0;
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(name, verbs[i]->name))
			return run_verb(verbs[i], argc, argv);
	show_unknown_verb(name);
	return EXIT_USAGE;
}
