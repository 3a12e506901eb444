// SPDX-License-Identifier: MIT
#include "options.h"

#include <getopt.h>

#include "output/terminal.h"
#include "uapi/abi.h"
#include "common/util/quantities.h"

#define MOST_BUCKETS 1000000

static const struct flag {
	char letter;
	const char *name, *value, *help;
} flags[] = {
	{ 'i', "input", "FILE", "the capture to replay, as VCD; - is standard input" },
	{ 'd', "for", "DURATION", "stop after this long, such as 2s or 24h" },
	{ 'D', "for", "DURATION", "the length of each run; 10s by default" },
	{ 'F', "fail-over", "DURATION", "fail at the first cycle that is later than this" },
	{ 'r', "format", "FORMAT", "of the rows: table, csv, jsonl or vcd" },
	{ 's', "format", "FORMAT", "text, json, cyclictest, histogram, prometheus or svg" },
	{ 'o', "output", "FILE", "write there; its ending picks the format, unless one is given" },
	{ 'p', "pins", "FILE", "record what the outputs do, as VCD" },
	{ 'S', "set", "TIME:KEY=VALUE",
	  "change a parameter at that time; give it as often as needed" },
	{ 'c', "clock", "CLOCK", "of the rows' times: raw (the default), monotonic or realtime" },
	{ 'b', "buckets", "N", "microseconds in cyclictest's histogram; 1000 by default" },
	{ 'q', "quiet", NULL, "write no rows to standard output" },
	{ 'a', "all", NULL, "also list tasks that have stopped cleanly" },
	{ 'f', "follow", NULL, "keep going until the task ends" },
	{ 'R', "reset", NULL, "afterwards, start the lateness figures afresh" },
	{ 'l', "lines", NULL, "also look for the lines on this machine" },
	{ 'C', "cpu", "N", "the core to measure; by default the last" },
	{ 'L', "load", "COMMAND", "a shell command to use as the load" },
	{ 'T', "root", "DIRECTORY", "examine a copy of another machine's /sys, /proc and /boot" },
	{ 'j', "json", NULL, "report as JSON" },
	{ 'h', "help", NULL, "show this" },
};

static bool takes(const struct verb *verb, const struct flag *flag)
{
	return flag->letter == 'h' || strchr(verb->flags, flag->letter);
}

static void show_help(const struct verb *verb)
{
	printf("Usage: offletctl %s [OPTIONS] %s\n%s.\n\nOptions:\n", verb->name, verb->arguments,
	       verb->summary);
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++)
		if (takes(verb, flag))
			printf("  --%s %-*s %s\n", flag->name, 19 - (int)strlen(flag->name),
			       flag->value ?: "", flag->help);
	printf("\nExamples:\n");
	for (const char *at = verb->examples; *at; at += strcspn(at, "\n"), at += !!*at)
		printf("  offletctl %s %.*s\n", verb->name, (int)strcspn(at, "\n"), at);
}

static int read_span(const char *text, uint64_t *ns)
{
	return parse_duration(text, ns) ?:
		       *ns		? 0 :
			     fail(-EINVAL, "it can't be zero; give a duration such as 2s");
}

static int read_count(const char *text, int64_t least, int64_t most, int64_t *count)
{
	int err = parse_integer(text, count);

	if (!err && (*count < least || *count > most))
		err = fail(-ERANGE, "%s is out of range; give a number from %jd to %jd", text,
			   (intmax_t)least, (intmax_t)most);
	return err;
}

static int read_clock(const char *text, clockid_t *clock)
{
	*clock = !strcmp(text, "realtime")  ? CLOCK_REALTIME :
		 !strcmp(text, "monotonic") ? CLOCK_MONOTONIC :
					      CLOCK_MONOTONIC_RAW;
	if (*clock == CLOCK_MONOTONIC_RAW && strcmp(text, "raw") != 0)
		return fail(-EINVAL, "unknown clock '%s'; use raw, monotonic or realtime", text);
	return 0;
}

static int add_set(struct options *options, const char *typed)
{
	const char *colon = strchr(typed, ':'), *equals = strchr(typed, '=');
	auto_free char *time = NULL;
	struct timed_set *sets;
	uint64_t at_ns;

	if (!colon || !equals || equals < colon)
		return fail(-EINVAL, "'%s' is not TIME:KEY=VALUE; write it like 500ms:target=200",
			    typed);
	time = strndup(typed, colon - typed);
	if (!time)
		return fail_memory();
	if (parse_duration(time, &at_ns))
		return fail(-EINVAL, "the time of '%s': %s", typed, failure());
	sets = reallocarray(options->sets, options->set_count + 1, sizeof(*sets));
	if (!sets)
		return fail_memory();
	options->sets = sets;
	sets[options->set_count++] = (struct timed_set){ .at_ns = at_ns,
							 .typed = typed,
							 .name = colon + 1,
							 .name_length = equals - (colon + 1),
							 .value = equals + 1 };
	return 0;
}

static int apply(struct options *options, int letter, const char *value)
{
	bool *const switches[] = { &options->json,   &options->quiet, &options->all,
				   &options->follow, &options->reset, &options->lines };
	const char **const texts[] = { &options->format, &options->format, &options->output,
				       &options->input,	 &options->pins,   &options->root,
				       &options->load };
	static const char switch_letters[] = "jqafRl", text_letters[] = "rsoipTL";
	int64_t count = 0;
	int err = 0;

	if (strchr(switch_letters, letter)) {
		*switches[strchr(switch_letters, letter) - switch_letters] = true;
	} else if (strchr(text_letters, letter)) {
		*texts[strchr(text_letters, letter) - text_letters] = value;
	} else if (letter == 'b') {
		err = read_count(value, 1, MOST_BUCKETS, &count);
		options->buckets = count;
	} else if (letter == 'C') {
		err = read_count(value, 0, HYPLET_MAX_CPUS - 1, &count);
		options->cpu = (int)count;
	} else if (letter == 'S') {
		err = add_set(options, value);
	} else if (letter == 'c') {
		err = read_clock(value, &options->clock);
	} else {
		err = read_span(value,
				letter == 'F' ? &options->fail_over_ns : &options->duration_ns);
	}
	return err;
}

/* For `run` and `simulate`, --json is about the report and --format about the rows. */
static void warn_of_overruled(const struct options *options, const struct verb *verb)
{
	if (!options->json || !options->format || strchr(verb->flags, 'q'))
		return;
	if (strncasecmp(options->format, "json", 4) != 0)
		show_warning("--format %s overrules --json; give only one of them",
			     options->format);
}

int options_parse(struct options *options, const struct verb *verb, int argc, char **argv)
{
	struct option known[ARRAY_SIZE(flags) + 1] = {}, *next = known;
	int letter, index = 0;

	*options = (struct options){ .clock = CLOCK_MONOTONIC_RAW, .cpu = -1 };
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++)
		if (takes(verb, flag))
			*next++ = (struct option){ flag->name,
						   flag->value ? required_argument : no_argument,
						   NULL, flag->letter };

	while ((letter = getopt_long(argc, argv, strchr(verb->flags, 'f') ? ":hf" : ":h", known,
				     &index)) != -1) {
		if (letter == 'h') {
			show_help(verb);
			return 1;
		}
		if (letter == '?' || letter == ':')
			return fail(-EINVAL, "%s %s; see `offletctl %s --help`", argv[optind - 1],
				    letter == ':' ? "needs a value" : "is not an option here",
				    verb->name);
		if (apply(options, letter, optarg))
			return fail(-EINVAL, "--%s: %s", known[index].name, failure());
	}
	warn_of_overruled(options, verb);
	options->words = argv + optind;
	options->word_count = argc - optind;
	if (options->word_count < verb->least_words ||
	    (verb->most_words >= 0 && options->word_count > verb->most_words))
		return fail(-EINVAL, "usage: offletctl %s [OPTIONS] %s; see `offletctl %s --help`",
			    verb->name, verb->arguments, verb->name);
	return 0;
}

void options_clear(struct options *options)
{
	free(options->sets);
}
