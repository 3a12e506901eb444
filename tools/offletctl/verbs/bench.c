// SPDX-License-Identifier: MIT
/* offletctl bench: four rates, idle and under load, on a held core and on a thread. It uses no pin.
 */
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

struct cell {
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

static int write_task(const char *path, const struct cell *cell, int cpu)
{
	FILE *file = fopen(path, "we");

	if (!file)
		return fail(-errno, "can't write %s: %m; set TMPDIR", path);
	fprintf(file, "runtime: %s\nrate: %ukHz\nofflet: timer\n", runtime_names[cell->runtime],
		cell->khz);
	if (cpu >= 0)
		fprintf(file, "cpu: %d\n", cpu);
	return fclose(file) ? fail(-errno, "can't write %s: %m; set TMPDIR", path) : 0;
}

/* Each cell is a process of its own, as a real task is. Returns NULL if it couldn't run. */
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

static json_t *measure(const struct cell *cell, const struct options *options)
{
	json_t *report = NULL;
	char *path = scratch.task_path;
	pid_t load;

	snprintf(path, sizeof(scratch.task_path), "%s/bench-%ukHz-%s.yaml", scratch.directory,
		 cell->khz, cell->loaded ? "loaded" : "idle");
	fprintf(stderr, "offletctl: measuring %u kHz, %s, %s\n", cell->khz,
		runtime_names[cell->runtime], cell->loaded ? "loaded" : "idle");
	if (write_task(path, cell, options->cpu)) {
		show_failure();
	} else {
		load = cell->loaded ? load_start(options->load) : 0;
		report = run_task(path, options->duration_ns ?: DEFAULT_DURATION_NS);
		load_stop(load);
	}
	unlink(path);
	json_object_set_new(report, "rate_hz", json_integer(cell->khz * 1000LL));
	json_object_set_new(report, "loaded", json_boolean(cell->loaded));
	return report;
}

static void show_table(const json_t *reports, const char *load)
{
	static const char *const figures[] = { "min", "mean", "stddev", "p50", "p99", "max" };
	auto_table struct libscols_table *table = table_new(
		(const char *[]){ ">RATE", "LOAD", "RUNTIME", ">CYCLES", ">MISSED", ">OVERRUNS",
				  ">MIN", ">MEAN", ">STDDEV", ">P50", ">P99", ">MAX", NULL });
	const json_t *report;
	size_t index;

	printf("Lateness on %s\nLoad: %s\n\n", origin_text(json_array_get(reports, 0)).s,
	       text_plain(load).s);
	json_array_foreach(reports, index, report) {
		struct libscols_line *line = scols_table_new_line(table, NULL);

		table_cell(line, 0, "%lldkHz", report_integer(report, "rate_hz") / 1000);
		table_cell(line, 1, "%s",
			   json_is_true(report_get(report, "loaded")) ? "loaded" : "idle");
		table_cell(line, 2, "%s", report_string(report, "runtime"));
		table_cell(line, 3, "%lld", report_integer(report, "cycles"));
		table_cell(line, 4, "%lld", report_integer(report, "missed"));
		table_cell(line, 5, "%lld", report_integer(report, "overruns"));
		for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
			table_cell(line, 6 + i, "%s",
				   text_duration(report_number(report_get(report, "lateness_ns"),
							       figures[i]))
					   .s);
	}
	scols_print_table(table);
}

static int bench_main(const struct options *options)
{
	static const unsigned int rates[] = { 1, 2, 10, 20 };
	auto_json json_t *reports = json_array(), *whole = NULL;
	const char *load = options->load ?: LOAD_DESCRIPTION;
	bool refused[2] = {};
	char *directory = scratch.directory;

	snprintf(directory, sizeof(scratch.directory), "%s/offlet-bench-XXXXXX",
		 getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(directory))
		return fail(-errno, "can't make %s: %m; set TMPDIR", directory);
	catch_interrupts_for(SECONDS_TO_STOP_TASK, stop_measuring);
	for (size_t i = 0; i < 4 * ARRAY_SIZE(rates) && !interrupted; i++) {
		struct cell cell = { rates[i / 4], i % 2 ? RUNTIME_THREAD : RUNTIME_OFFLINE,
				     i / 2 % 2 };
		json_t *report;

		if (refused[cell.runtime])
			continue;
		report = measure(&cell, options);
		if (report)
			json_array_append_new(reports, report);
		else if (!interrupted)
			refused[cell.runtime] = true;
	}
	if (interrupted)
		show_warning("a signal cut the measurements short");
	rmdir(directory);

	whole = json_pack("{so sO}", "load", report_text(load, SIZE_MAX), "tasks", reports);
	if (options->json)
		show_json(stdout, whole, SHOW_INDENTED);
	else if (json_array_size(reports))
		show_table(reports, load);
	if (refused[RUNTIME_OFFLINE] || refused[RUNTIME_THREAD])
		return fail(
			-EIO,
			"the %s runtime couldn't be measured, as said above; see `offletctl doctor`",
			runtime_names[refused[RUNTIME_OFFLINE] ? RUNTIME_OFFLINE : RUNTIME_THREAD]);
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
