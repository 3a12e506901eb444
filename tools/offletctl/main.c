// SPDX-License-Identifier: MIT
/* offletctl's verbs. Data goes to stdout and diagnostics to stderr. */
#include "options.h"
#include "output/terminal.h"
#include "common/util/text.h"

#define EXIT_USAGE 2

static const struct verb verbs[] = {
	{ "check", verb_check, "FILE...", 1, -1, "lj", "Validate task files and their hyplets",
	  "spindle.yaml\n--lines /etc/offlet/tasks/*.yaml" },
	{ "run", verb_run, "FILE|TASK", 1, 1, "dFrocqj",
	  "Run a task in the foreground, and end with its jitter report",
	  "timer-20khz.yaml --for 2s\nultrasonic.yaml --output distances.csv\nspindle.yaml --for 24h --fail-over 10us --json" },
	{ "simulate", verb_simulate, "FILE|TASK", 1, 1, "idSropqj",
	  "Run a task on a simulated clock, with inputs from a capture",
	  "nec.yaml --input remote.vcd --format csv\npwm.yaml --for 100ms --pins servo.vcd\nstepper.yaml --input limit.vcd --set 500ms:target=0 --set 1s:target=200" },
	{ "start", verb_start, "TASK", 1, 1, "",
	  "Start offlet@TASK.service, and wait until it is ready", "spindle" },
	{ "stop", verb_stop, "TASK", 1, 1, "", "Stop a task, however it was started", "spindle" },
	{ "restart", verb_restart, "TASK", 1, 1, "", "Restart offlet@TASK.service", "spindle" },
	{ "reload", verb_reload, "FILE|TASK", 1, 1, "",
	  "Give a running task the parameters that its file now has", "spindle" },
	{ "reset", verb_reset, "TASK", 1, 1, "", "Clear a task's failure, and release its outputs",
	  "spindle" },
	{ "set", verb_set, "TASK KEY=VALUE...", 2, -1, "",
	  "Change parameters, all at once between two cycles", "stepper target=800 speed=500" },
	{ "status", verb_status, "[TASK]", 0, 1, "aj",
	  "Show tasks and cores; the exit status is 1 if any is in trouble", "\nspindle --json" },
	{ "stats", verb_stats, "[TASK|REPORT.json]...", 0, -1, "sobfRj", "Show or export jitter",
	  "spindle --follow\n--format prometheus --output offlet.prom\nidle.json loaded.json --output jitter.svg" },
	{ "logs", verb_logs, "TASK", 1, 1, "fj", "Show a task's latest prints",
	  "spindle --follow" },
	{ "watch", verb_watch, "TASK", 1, 1, "drocj", "Show a running task's rows as they come",
	  "ultrasonic\npoller --for 10s --output capture.vcd\nnec --format jsonl --clock realtime" },
	{ "core", verb_core, "hold|release N", 2, 2, "",
	  "Hold a core with no task on it, or give it back", "hold 3\nrelease 3" },
	{ "doctor", verb_doctor, "", 0, 0, "Tj",
	  "Say whether this machine is fit; it changes nothing", "\n--json" },
	{ "bench", verb_bench, "", 0, 0, "DCLj",
	  "Measure a held core against a real-time thread, idle and under load",
	  "\n--for 1min --json" },
};

static void show_usage(FILE *stream)
{
	fputs("Usage: offletctl VERB [OPTIONS] [ARGUMENTS]\nRun real-time tasks on a core that Linux has given up.\n\n",
	      stream);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		fprintf(stream, "  %-9s %s\n", verbs[i].name, verbs[i].summary);
	fputs("\n`offletctl VERB --help` has each one's options and examples.\n", stream);
}

static int run_verb(const struct verb *verb, int argc, char **argv)
{
	struct options options cleanup(options_clear) = {};
	int result = options_parse(&options, verb, argc, argv);

	if (result)
		return result > 0 ? 0 : (show_failure(), EXIT_USAGE);
	result = verb->run(&options);
	if (result >= 0 && (fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		result = fail(-EIO, "can't write the output: %m; check the disk's free space");
	return result < 0 ? (show_failure(), EXIT_FAILURE) : result;
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	struct suggestion nearest = { name };

	if (!*name || !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
		show_usage(*name ? stdout : stderr);
		return *name ? 0 : EXIT_USAGE;
	}
	if (!strcmp(name, "--version"))
		return puts("offletctl " OFFLET_VERSION) < 0;
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		if (!strcmp(name, verbs[i].name))
			return run_verb(&verbs[i], argc - 1, argv + 1);
		suggest(&nearest, verbs[i].name);
	}
	if (nearest.best)
		set_failure("unknown verb '%s'; did you mean '%s'?", name, nearest.best);
	else
		set_failure("unknown verb '%s'; see `offletctl --help`", name);
	show_failure();
	return EXIT_USAGE;
}
