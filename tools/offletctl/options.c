// SPDX-License-Identifier: MIT
/* Every option is a row of one table, which gives its name, its help and where its value goes. */
#include "options.h"

#include <getopt.h>

#include "common/util/quantities.h"
#include "output/exports.h"
#include "output/terminal.h"
#include "uapi/abi.h"

/* The columns that --help gives to an option's name and its value together */
#define HELP_NAME_WIDTH 19

struct option_spec {
	const char *name;
	const char *value_name; /* NULL if it takes no value */
	const char *help;
	int (*read)(void *field, const char *text);
	size_t field; /* an offset in struct options */
};

static int read_switch(void *field, const char *unused)
{
	*(bool *)field = true;
	return 0;
}

static int read_text(void *field, const char *text)
{
	*(const char **)field = text;
	return 0;
}

static int read_duration(void *field, const char *text)
{
	uint64_t *ns = field;
	int err = parse_duration(text, ns);

	if (err)
		return err;
	if (!*ns)
		return fail(-EINVAL, "it can't be zero; give a duration such as 2s");
	return 0;
}

static int read_count(const char *text, int64_t least, int64_t most, int64_t *count)
{
	int err = parse_integer(text, count);

	if (!err && (*count < least || *count > most))
		err = fail(-ERANGE, "%s is out of range; give a number from %jd to %jd", text,
			   (intmax_t)least, (intmax_t)most);
	return err;
}

static int read_buckets(void *field, const char *text)
{
	int64_t count;
	int err = read_count(text, 1, CYCLICTEST_MOST_BUCKETS, &count);

	if (err)
		return err;
	*(unsigned int *)field = count;
	return 0;
}

static int read_cpu(void *field, const char *text)
{
	int64_t cpu;
	int err = read_count(text, 0, HYPLET_MAX_CPUS - 1, &cpu);

	if (err)
		return err;
	*(int *)field = (int)cpu;
	return 0;
}

static int read_clock(void *field, const char *text)
{
	clockid_t *clock = field;

	if (!strcmp(text, "raw"))
		*clock = CLOCK_MONOTONIC_RAW;
	else if (!strcmp(text, "monotonic"))
		*clock = CLOCK_MONOTONIC;
	else if (!strcmp(text, "realtime"))
		*clock = CLOCK_REALTIME;
	else
		return fail(-EINVAL, "unknown clock '%s'; use raw, monotonic or realtime", text);
	return 0;
}

static int read_timed_set(void *field, const char *typed)
{
	const char *colon = strchr(typed, ':'), *equals = strchr(typed, '=');
	struct timed_sets *sets = field;
	auto_free char *time = NULL;
	struct timed_set *longer;
	uint64_t at_ns;

	if (!colon || !equals || equals < colon)
		return fail(-EINVAL, "'%s' is not TIME:KEY=VALUE; write it like 500ms:target=200",
			    typed);
	time = strndup(typed, colon - typed);
	if (!time)
		return fail_memory();
	if (parse_duration(time, &at_ns))
		return fail(-EINVAL, "the time of '%s': %s", typed, failure());
	longer = reallocarray(sets->at, sets->count + 1, sizeof(*longer));
	if (!longer)
		return fail_memory();
	sets->at = longer;
	sets->at[sets->count++] = (struct timed_set){
		.at_ns = at_ns,
		.typed = typed,
		.name = colon + 1,
		.name_length = equals - (colon + 1),
		.value = equals + 1,
	};
	return 0;
}

static int read_feed(void *field, const char *text)
{
	struct feed_words *feeds = field;

	if (feeds->count == ARRAY_SIZE(feeds->at))
		return fail(-E2BIG, "it is given too often; give each member one file");
	feeds->at[feeds->count++] = text;
	return 0;
}

static int read_requirement(void *field, const char *text)
{
	return requirements_add(field, text);
}

static const struct option_spec specs[OPTION_COUNT] = {
	[OPTION_ALL] = {
		.name = "all",
		.help = "also list tasks that have stopped cleanly",
		.read = read_switch,
		.field = offsetof(struct options, all),
	},
	[OPTION_BOARD] = {
		.name = "board",
		.value_name = "FILE",
		.help = "the board's device tree, in place of the file's 'board'",
		.read = read_text,
		.field = offsetof(struct options, board),
	},
	[OPTION_BUCKETS] = {
		.name = "buckets",
		.value_name = "N",
		.help = "the length of cyclictest's histogram; 1000 us by default",
		.read = read_buckets,
		.field = offsetof(struct options, buckets),
	},
	[OPTION_CLOCK] = {
		.name = "clock",
		.value_name = "CLOCK",
		.help = "of the rows' times: raw (the default), monotonic or realtime",
		.read = read_clock,
		.field = offsetof(struct options, clock),
	},
	[OPTION_CPU] = {
		.name = "cpu",
		.value_name = "N",
		.help = "the core to measure; by default the last",
		.read = read_cpu,
		.field = offsetof(struct options, cpu),
	},
	[OPTION_ENCRYPTED_OUTPUT] = {
		.name = "output",
		.value_name = "FILE",
		.help = "write there; by default step.so gives step.hyp",
		.read = read_text,
		.field = offsetof(struct options, output),
	},
	[OPTION_FAIL_OVER] = {
		.name = "fail-over",
		.value_name = "DURATION",
		.help = "fail at the first cycle that is later than this",
		.read = read_duration,
		.field = offsetof(struct options, fail_over_ns),
	},
	[OPTION_FEED] = {
		.name = "feed",
		.value_name = "[MEMBER=]FILE",
		.help = "rows for the hyplet, as CSV or JSON Lines; - is standard input",
		.read = read_feed,
		.field = offsetof(struct options, feeds),
	},
	[OPTION_FOLLOW] = {
		.name = "follow",
		.help = "keep going until the task ends",
		.read = read_switch,
		.field = offsetof(struct options, follow),
	},
	[OPTION_FOR] = {
		.name = "for",
		.value_name = "DURATION",
		.help = "stop after this long, such as 2s or 24h",
		.read = read_duration,
		.field = offsetof(struct options, duration_ns),
	},
	[OPTION_FOR_EACH_RUN] = {
		.name = "for",
		.value_name = "DURATION",
		.help = "the length of each run; 10s by default",
		.read = read_duration,
		.field = offsetof(struct options, duration_ns),
	},
	[OPTION_FUNCTION] = {
		.name = "function",
		.value_name = "NAME",
		.help = "the one function that tasks may call; step by default",
		.read = read_text,
		.field = offsetof(struct options, function),
	},
	[OPTION_HELP] = {
		.name = "help",
		.help = "show this",
	},
	[OPTION_INPUT] = {
		.name = "input",
		.value_name = "FILE",
		.help = "the capture to replay, as VCD; - is standard input",
		.read = read_text,
		.field = offsetof(struct options, input),
	},
	[OPTION_JSON] = {
		.name = "json",
		.help = "report as JSON",
		.read = read_switch,
		.field = offsetof(struct options, json),
	},
	[OPTION_KEY] = {
		.name = "key",
		.value_name = "FILE",
		.help = "from `offletctl key new`; - is standard input",
		.read = read_text,
		.field = offsetof(struct options, key),
	},
	[OPTION_LINES] = {
		.name = "lines",
		.help = "also look for the lines on this machine",
		.read = read_switch,
		.field = offsetof(struct options, lines),
	},
	[OPTION_LOAD] = {
		.name = "load",
		.value_name = "COMMAND",
		.help = "a shell command to use as the load",
		.read = read_text,
		.field = offsetof(struct options, load),
	},
	[OPTION_LOOPBACK] = {
		.name = "loopback",
		.help = "time edges from the line OUT, through a jumper, to the line IN",
		.read = read_switch,
		.field = offsetof(struct options, loopback),
	},
	[OPTION_NSECS] = {
		.name = "nsecs",
		.help = "write cyclictest's formats in nanoseconds, as its -N does",
		.read = read_switch,
		.field = offsetof(struct options, nsecs),
	},
	[OPTION_METRICS_OUTPUT] = {
		.name = "output",
		.value_name = "FILE",
		.help = "replace this file, so that a reader never sees half of it",
		.read = read_text,
		.field = offsetof(struct options, output),
	},
	[OPTION_OUTPUT] = {
		.name = "output",
		.value_name = "FILE",
		.help = "write there; its ending picks the format, unless one is given",
		.read = read_text,
		.field = offsetof(struct options, output),
	},
	[OPTION_PARTITION_OUTPUT] = {
		.name = "output",
		.value_name = "DIRECTORY",
		.help = "write the device trees and the payload there",
		.read = read_text,
		.field = offsetof(struct options, output),
	},
	[OPTION_PINS] = {
		.name = "pins",
		.value_name = "FILE",
		.help = "record what the outputs do, as VCD",
		.read = read_text,
		.field = offsetof(struct options, pins),
	},
	[OPTION_PLANT] = {
		.name = "plant",
		.value_name = "FILE",
		.help = "a second task file, run as the world at the other end of the lines",
		.read = read_text,
		.field = offsetof(struct options, plant),
	},
	[OPTION_QUIET] = {
		.name = "quiet",
		.help = "write no rows to standard output",
		.read = read_switch,
		.field = offsetof(struct options, quiet),
	},
	[OPTION_REQUIRE] = {
		.name = "require",
		.value_name = "CONDITION",
		.help = "exit with 1 unless it holds, as in 'p999<10us' or 'missed==0'; repeatable",
		.read = read_requirement,
		.field = offsetof(struct options, requirements),
	},
	[OPTION_RESET] = {
		.name = "reset",
		.help = "afterwards, start lateness and call times afresh",
		.read = read_switch,
		.field = offsetof(struct options, reset),
	},
	[OPTION_ROOT] = {
		.name = "root",
		.value_name = "DIRECTORY",
		.help = "examine a copy of another machine's /sys, /proc and /boot",
		.read = read_text,
		.field = offsetof(struct options, root),
	},
	[OPTION_ROWS_FORMAT] = {
		.name = "format",
		.value_name = "FORMAT",
		.help = "of the rows: table, csv, jsonl, vcd or svg",
		.read = read_text,
		.field = offsetof(struct options, format),
	},
	[OPTION_SAVE] = {
		.name = "save",
		.help = "also keep the values for later starts, until `offletctl unsave`",
		.read = read_switch,
		.field = offsetof(struct options, save),
	},
	[OPTION_SET] = {
		.name = "set",
		.value_name = "TIME:KEY=VALUE",
		.help = "change a parameter at that time; give it as often as needed",
		.read = read_timed_set,
		.field = offsetof(struct options, sets),
	},
	[OPTION_STATS_FORMAT] = {
		.name = "format",
		.value_name = "FORMAT",
		.help = "text, json, cyclictest, histogram, prometheus or svg",
		.read = read_text,
		.field = offsetof(struct options, format),
	},
	[OPTION_STOCK] = {
		.name = "stock",
		.value_name = "DIRECTORY",
		.help = "where riscv64's stock hyplets and partition engine are",
		.read = read_text,
		.field = offsetof(struct options, stock),
	},
	[OPTION_TRACE] = {
		.name = "trace",
		.value_name = "FILE",
		.help = "write the last cycles there, as the verb trace does",
		.read = read_text,
		.field = offsetof(struct options, trace),
	},
	[OPTION_TRUST_GPIO_DRIVER] = {
		.name = "trust-gpio-driver",
		.help = "allow a driver that is not known to be safe on a held core",
		.read = read_switch,
		.field = offsetof(struct options, trust_gpio_driver),
	},
	[OPTION_WORST] = {
		.name = "worst",
		.help = "around the latest run's worst cycle, even after a failure",
		.read = read_switch,
		.field = offsetof(struct options, worst),
	},
};

static bool takes(const struct verb *verb, enum option_id wanted)
{
	for (const enum option_id *id = verb->options; *id != OPTION_NONE; id++)
		if (*id == wanted)
			return true;
	return false;
}

/* offletctl.bash reads the options' names from these lines. */
static void show_option(const struct option_spec *spec)
{
	printf("  --%s %-*s %s\n", spec->name, HELP_NAME_WIDTH - (int)strlen(spec->name),
	       spec->value_name ? spec->value_name : "", spec->help);
}

static void show_help(const struct verb *verb)
{
	printf("Usage: offletctl %s [OPTIONS] %s\n%s.\n\nOptions:\n", verb->name, verb->arguments,
	       verb->summary);
	for (const enum option_id *id = verb->options; *id != OPTION_NONE; id++)
		show_option(&specs[*id]);
	show_option(&specs[OPTION_HELP]);
	printf("\nExamples:\n");
	for (size_t i = 0; i < VERB_MOST_EXAMPLES && verb->examples[i]; i++)
		printf("  offletctl %s %s\n", verb->name, verb->examples[i]);
}

_Static_assert(OPTION_COUNT < ':', "getopt_long() returns an option's id, or else a character");

static struct option describe_for_getopt(enum option_id id)
{
	return (struct option){
		.name = specs[id].name,
		.has_arg = specs[id].value_name ? required_argument : no_argument,
		.val = (int)id,
	};
}

/* Returns the id of the next option, OPTION_NONE after the last, or a negative errno. */
static int next_option(const struct verb *verb, const struct option *known, int argc, char **argv)
{
	/* With a colon first, getopt_long() prints nothing, and tells its two errors apart. */
	char letters[8];
	int found;

	snprintf(letters, sizeof(letters), ":h%s%s", takes(verb, OPTION_FOLLOW) ? "f" : "",
		 takes(verb, OPTION_NSECS) ? "N" : "");
	found = getopt_long(argc, argv, letters, known, NULL);
	switch (found) {
	case -1:
		return OPTION_NONE;
	case 'h':
		return OPTION_HELP;
	case 'f':
		return OPTION_FOLLOW;
	case 'N':
		return OPTION_NSECS;
	case ':':
		return fail(-EINVAL, "%s needs a value; see `offletctl %s --help`",
			    argv[optind - 1], verb->name);
	case '?':
		return fail(-EINVAL, "%s is not an option here; see `offletctl %s --help`",
			    argv[optind - 1], verb->name);
	default:
		return found;
	}
}

static int read_options(struct options *options, const struct verb *verb, int argc, char **argv)
{
	struct option known[OPTION_COUNT + 1] = {};
	size_t count = 0;

	for (const enum option_id *id = verb->options; *id != OPTION_NONE; id++)
		known[count++] = describe_for_getopt(*id);
	known[count] = describe_for_getopt(OPTION_HELP);

	for (;;) {
		int id = next_option(verb, known, argc, argv);

		if (id < 0)
			return id;
		if (id == OPTION_NONE)
			return 0;
		if (id == OPTION_HELP) {
			show_help(verb);
			return OPTIONS_SHOWED_HELP;
		}
		if (specs[id].read((char *)options + specs[id].field, optarg))
			return fail(-EINVAL, "--%s: %s", specs[id].name, failure());
	}
}

static void warn_if_json_is_overruled(const struct options *options, const struct verb *verb)
{
	/* The verbs with --quiet take both: --format is for their rows, --json for their report. */
	if (!options->json || !options->format || takes(verb, OPTION_QUIET))
		return;
	if (strncasecmp(options->format, "json", strlen("json")) != 0)
		show_warning("--format %s overrules --json; give only one of them",
			     options->format);
}

int options_parse(struct options *options, const struct verb *verb, int argc, char **argv)
{
	int result;

	*options = (struct options){ .clock = CLOCK_MONOTONIC_RAW, .cpu = -1 };
	result = read_options(options, verb, argc, argv);
	if (result)
		return result;
	warn_if_json_is_overruled(options, verb);
	options->words = argv + optind;
	options->word_count = argc - optind;
	if (options->word_count < verb->least_words || options->word_count > verb->most_words)
		return fail(-EINVAL, "usage: offletctl %s [OPTIONS] %s; see `offletctl %s --help`",
			    verb->name, verb->arguments, verb->name);
	return 0;
}

void options_clear(struct options *options)
{
	free(options->sets.at);
	free(options->requirements.at);
}
