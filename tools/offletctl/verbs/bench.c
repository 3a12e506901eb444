// SPDX-License-Identifier: MIT
/* offletctl bench: four rates, idle and under load, on a held core and on a thread. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "bench_load.h"
#include "interrupts.h"
#include "options.h"
#include "output/terminal.h"

#define DEFAULT_DURATION_NS (10 * NSEC_PER_SEC)
/* Long enough for the task being measured to stop and give its core back */
#define SECONDS_TO_STOP_TASK 4

/* What a signal must clear away, in case this process then has to die without its task's report */
static struct {
	char directory[PATH_MAX];
	char task_path[PATH_MAX + 64];
	volatile sig_atomic_t task_pid;
} scratch;

/* One run of a timer task, which uses no pin */
struct trial {
	unsigned int khz;
	enum runtime runtime;
	bool loaded;
};

static void stop_measuring(void)
{
	if (scratch.task_pid)
		kill(scratch.task_pid, SIGTERM);
	unlink(scratch.task_path);
	rmdir(scratch.directory);
}

static int write_task(const char *path, const struct trial *trial, int cpu)
{
	FILE *file = fopen(path, "we");

	if (!file)
		return fail(-errno, "can't write %s: %m; set TMPDIR", path);
	fprintf(file, "runtime: %s\nrate: %ukHz\nofflet: timer\n", runtime_names[trial->runtime],
		trial->khz);
	if (cpu >= 0)
		fprintf(file, "cpu: %d\n", cpu);
	if (fclose(file))
		return fail(-errno, "can't write %s: %m; set TMPDIR", path);
	return 0;
}

/* Each trial is a process of its own, as a real task is. Returns NULL if it couldn't run. */
static json_t *run_task(char *path, uint64_t duration_ns)
{
	posix_spawn_file_actions_t actions;
	json_t *report = NULL;
	char duration[32];
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	snprintf(duration, sizeof(duration), "%juns", (uintmax_t)duration_ns);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	if (posix_spawn(&pid, "/proc/self/exe", &actions, NULL,
			(char *[]){ "offletctl", "run", path, "--json", "--for", duration, NULL },
			environ))
		pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (pid) {
		scratch.task_pid = pid;
		if (interrupted)
			stop_measuring();
		report = json_loadfd(ends[0], 0, NULL);
		scratch.task_pid = 0;
		waitpid(pid, NULL, 0);
	}
	close(ends[0]);
	return report;
}

static const char *load_word(bool loaded)
{
	return loaded ? "loaded" : "idle";
}

/* Returns the task's report, or NULL if it couldn't run. */
static json_t *measure(const struct trial *trial, const struct options *options)
{
	uint64_t duration_ns = options->duration_ns ? options->duration_ns : DEFAULT_DURATION_NS;
	char *path = scratch.task_path;
	json_t *report = NULL;

	snprintf(path, sizeof(scratch.task_path), "%s/bench-%ukHz-%s.yaml", scratch.directory,
		 trial->khz, load_word(trial->loaded));
	fprintf(stderr, "offletctl: measuring %u kHz, %s, %s\n", trial->khz,
		runtime_names[trial->runtime], load_word(trial->loaded));
	if (write_task(path, trial, options->cpu)) {
		show_failure();
	} else {
		pid_t load = trial->loaded ? bench_load_start(options->load) : 0;

		report = run_task(path, duration_ns);
		bench_load_stop(load);
	}
	unlink(path);
	json_object_set_new(report, "rate_hz", json_integer(trial->khz * 1000LL));
	json_object_set_new(report, "loaded", json_boolean(trial->loaded));
	return report;
}

/* What has been measured so far */
struct results {
	json_t *reports;
	bool was_refused[RUNTIME_THREAD + 1]; /* by runtime */
};

/* A runtime that has been refused once has said why, and is not tried again. */
static void add_trial(struct results *results, const struct trial *trial,
		      const struct options *options)
{
	json_t *report;

	if (interrupted || results->was_refused[trial->runtime])
		return;
	report = measure(trial, options);
	if (report)
		json_array_append_new(results->reports, report);
	else if (!interrupted)
		results->was_refused[trial->runtime] = true;
}

static void measure_all(struct results *results, const struct options *options)
{
	static const unsigned int rates_khz[] = { 1, 2, 10, 20 };
	static const struct trial at_each_rate[] = {
		{ .runtime = RUNTIME_OFFLINE, .loaded = false },
		{ .runtime = RUNTIME_THREAD, .loaded = false },
		{ .runtime = RUNTIME_OFFLINE, .loaded = true },
		{ .runtime = RUNTIME_THREAD, .loaded = true },
	};

	for (size_t rate = 0; rate < ARRAY_SIZE(rates_khz); rate++) {
		for (size_t i = 0; i < ARRAY_SIZE(at_each_rate); i++) {
			struct trial trial = at_each_rate[i];

			trial.khz = rates_khz[rate];
			add_trial(results, &trial, options);
		}
	}
}

/* The cells are in the order of show_table()'s headings. */
static void add_line(struct libscols_table *table, const json_t *report)
{
	static const char *const figures[] = { "min", "mean", "stddev", "p50", "p99", "max" };
	struct libscols_line *line = scols_table_new_line(table, NULL);
	const json_t *lateness = report_get(report, "lateness_ns");
	size_t column = 0;

	table_cell(line, column++, "%lldkHz", report_integer(report, "rate_hz") / 1000);
	table_cell(line, column++, "%s", load_word(json_is_true(report_get(report, "loaded"))));
	table_cell(line, column++, "%s", report_string(report, "runtime"));
	table_cell(line, column++, "%lld", report_integer(report, "cycles"));
	table_cell(line, column++, "%lld", report_integer(report, "missed"));
	table_cell(line, column++, "%lld", report_integer(report, "overruns"));
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		table_cell(line, column++, "%s",
			   text_duration(report_number(lateness, figures[i])).s);
}

static void show_table(const json_t *reports, const char *load)
{
	auto_table struct libscols_table *table = table_new(
		(const char *[]){ ">RATE", "LOAD", "RUNTIME", ">CYCLES", ">MISSED", ">OVERRUNS",
				  ">MIN", ">MEAN", ">STDDEV", ">P50", ">P99", ">MAX", NULL });
	const json_t *report;
	size_t index;

	printf("Lateness on %s\nLoad: %s\n\n", origin_text(json_array_get(reports, 0)).s,
	       text_plain(load).s);
	json_array_foreach(reports, index, report)
		add_line(table, report);
	scols_print_table(table);
}

static int make_scratch_directory(void)
{
	const char *parent = getenv("TMPDIR");

	snprintf(scratch.directory, sizeof(scratch.directory), "%s/offlet-bench-XXXXXX",
		 parent ? parent : "/tmp");
	if (!mkdtemp(scratch.directory))
		return fail(-errno, "can't make %s: %m; set TMPDIR", scratch.directory);
	return 0;
}

static int fail_for(enum runtime runtime)
{
	return fail(-EIO,
		    "the %s runtime couldn't be measured, as said above; see `offletctl doctor`",
		    runtime_names[runtime]);
}

static int bench_main(const struct options *options)
{
	const char *load = options->load ? options->load : BENCH_LOAD_DESCRIPTION;
	auto_json json_t *reports = json_array(), *whole = NULL;
	struct results results = { .reports = reports };
	int err = make_scratch_directory();

	if (err)
		return err;
	catch_interrupts_for(SECONDS_TO_STOP_TASK, stop_measuring);
	measure_all(&results, options);
	if (interrupted)
		show_warning("a signal cut the measurements short");
	rmdir(scratch.directory);

	whole = json_pack("{so sO}", "load", report_text(load, SIZE_MAX), "tasks", reports);
	if (options->json)
		show_json(stdout, whole, SHOW_INDENTED);
	else if (json_array_size(reports))
		show_table(reports, load);
	if (results.was_refused[RUNTIME_OFFLINE])
		return fail_for(RUNTIME_OFFLINE);
	if (results.was_refused[RUNTIME_THREAD])
		return fail_for(RUNTIME_THREAD);
	return 0;
}

const struct verb verb_bench = {
	.name = "bench",
	.summary = "Measure a held core against a real-time thread, idle and under load",
	.arguments = "",
	.options = { OPTION_FOR_EACH_RUN, OPTION_CPU, OPTION_LOAD, OPTION_JSON },
	.examples = { "", "--for 1min --json" },
	.run = bench_main,
};
