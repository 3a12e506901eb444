// SPDX-License-Identifier: MIT
#include "simulation.h"

#include "interrupts.h"
#include "output/progress.h"
#include "output/rows.h"
#include "output/terminal.h"
#include "pin_recorder.h"
#include "replay.h"
#include "sanitizers.h"
#include "sim_feeders.h"
#include "sim_file.h"
#include "sim_lines.h"
#include "sim_stack.h"
#include "sim_trace.h"
#include "simulator.h"
#include "task/final_report.h"
#include "task/judge.h"
#include "task/warnings.h"
#include "timetable.h"

static struct {
	struct sim_file task, plant;
	struct own_feeds task_feeds, plant_feeds;
	struct replay replay;
	struct timetable timetable;
	struct rows rows;
	struct progress progress;
	struct pin_recorder pins;
	struct sim_trace trace;
	u64 duration_ns; /* 0: until the capture ends, or with none the feeds */
	bool ends_with_feeds;
	bool is_ending; /* those are used up, and the simulator knows when to end */
	int err; /* of reading the capture or writing the output, during the run */
} simulation;

static bool all_have_seen_capture(const struct sim_file *file)
{
	for (size_t i = 0; i < file->part_count; i++)
		if (!replay_was_seen(&simulation.replay, file->parts[i]))
			return false;
	return true;
}

/*
 * The capture has been read to its end, and the clock is about to move to @ns. The run ends too,
 * once all that read the capture have seen all of it.
 */
static bool ends_with_capture(u64 ns)
{
	if (interrupted)
		return true;
	if (simulation.duration_ns)
		return false;
	/* Others are still to run at this instant, and may read what has just been seen. */
	if (ns == simulator_now_ns() &&
	    simulation.task.part_count + simulation.plant.part_count > 1)
		return false;
	return all_have_seen_capture(&simulation.task) && all_have_seen_capture(&simulation.plant);
}

/* As capture_advance(). The recorder must see each change, even one that no task looks at. */
static int advance_capture(struct capture *capture, u64 ns)
{
	while (simulation.pins.follows_capture && !capture->ended && capture->next_ns <= ns) {
		u64 change_ns = capture->next_ns;
		int result = capture_advance(capture, change_ns);

		if (result < 0)
			return result;
		pin_recorder_note_capture(&simulation.pins, change_ns);
	}
	return capture_advance(capture, ns);
}

/* Bring the inputs up to @ns. Returns @ns, or the earlier time at which the run ends. */
static u64 advance_inputs(u64 ns)
{
	struct capture *capture = &simulation.replay.capture;
	int result = advance_capture(capture, ns);

	/* A signal may have cut the capture off in the middle of a word. */
	if (result < 0 && !interrupted) {
		simulation.err = result;
		simulator_abort();
	}
	if (!result || !ends_with_capture(ns))
		return ns;
	ns = simulator_now_ns();
	if (ns < capture->next_ns)
		ns = capture->next_ns;
	simulation.is_ending = true;
	simulator_end_at(ns);
	return ns;
}

/* Returns @ns, or the earlier time at which the run ends. All that is due at present runs first. */
static u64 end_if_feeds_have_run_out(u64 ns)
{
	u64 end_ns = simulator_now_ns() + 1;

	if (ns < end_ns || !sim_feeders_have_run_out(&simulation.task_feeds, &simulation.task))
		return ns;
	simulation.is_ending = true;
	simulator_end_at(end_ns);
	return end_ns;
}

static u64 advance(u64 ns)
{
	if (simulation.ends_with_feeds && !simulation.is_ending)
		ns = end_if_feeds_have_run_out(ns);
	if (simulation.replay.file && !simulation.is_ending)
		ns = advance_inputs(ns);
	if (ns >= simulation.timetable.next_ns)
		timetable_apply(&simulation.timetable, ns);
	return ns;
}

static u64 next_change_ns(void)
{
	const struct capture *capture = &simulation.replay.capture;

	if (!simulation.replay.file)
		return JOB_NEVER;
	if (!capture->ended)
		return capture->next_ns;
	/* The run ends as soon as a waiting offlet has seen enough of the quiet, so each look
	 * counts. */
	if (!simulation.duration_ns)
		return simulator_now_ns() + SIM_POLL_EVERY_NS;
	return JOB_NEVER;
}

static void drain(void)
{
	struct hyplet_shared *shared = simulation.task.parts[0]->shared;
	int err;

	if (sim_file_has_prints(&simulation.task) || sim_file_has_prints(&simulation.plant) ||
	    (shared->rows.head != shared->rows.tail && rows_are_on_stdout(&simulation.rows)))
		progress_clear(&simulation.progress);
	sim_file_drain(&simulation.plant);
	sim_file_drain(&simulation.task);
	err = rows_drain(&simulation.rows, shared, RING_OWNER);
	if (!err)
		err = pin_recorder_check(&simulation.pins);
	if (err) {
		simulation.err = err;
		sim_file_stop(&simulation.task);
	}
}

static void show_progress(void)
{
	double now_ns = (double)simulator_now_ns(), fraction;
	char text[128];

	if (simulation.duration_ns)
		fraction = now_ns / (double)simulation.duration_ns;
	else
		fraction = replay_fraction(&simulation.replay);
	snprintf(text, sizeof(text), "simulated %.32s", text_duration(now_ns).s);
	progress_show(&simulation.progress, text, fraction);
}

static void do_chores(void)
{
	drain();
	if (progress_is_due(&simulation.progress))
		show_progress();
}

static void on_signal(void)
{
	sim_file_stop(&simulation.task);
	replay_hang_up(&simulation.replay);
}

/* Something must say when the run ends. */
static int open_inputs(const struct taskfile *task, const struct options *options)
{
	if (options->input)
		return replay_open(&simulation.replay, options->input);
	if (sim_lines_need_a_driver(task) && !options->plant)
		return fail(
			-EINVAL,
			"the task has inputs; give a capture of them to `offletctl simulate --input`, or a --plant");
	if (options->duration_ns)
		return 0;
	if (!simulation.task_feeds.feeder_count)
		return fail(-EINVAL, "nothing says when to end; give --input or --for");
	simulation.ends_with_feeds = true;
	return 0;
}

/* Adds the paths of @file and its hyplets at @list, and returns where the next one goes. */
static const char **list_paths(const char **list, const struct sim_file *file)
{
	if (file->part_count)
		*list++ = file->checked->task->source->path;
	for (size_t i = 0; i < file->part_count; i++)
		if (file->checked->files[i])
			*list++ = file->checked->files[i]->path;
	return list;
}

static int open_pins(const struct options *options, const char *const *taken)
{
	int err = sink_open(&simulation.pins.file, options->pins, taken);

	if (err || simulation.pins.file.path)
		return err;
	if (options->json ||
	    (rows_are_on_stdout(&simulation.rows) && simulation.rows.format != ROWS_TABLE))
		return fail(-EINVAL,
			    "--pins can't share stdout with the rows or --json; give it a file");
	return 0;
}

static int open_outputs(const struct options *options)
{
	/* No output may be written over one of these. The other outputs come first. */
	const char *taken[3 + 2 * (1 + 2 * HYPLET_MAX_PARTS) + 1] = {
		options->pins ? options->pins : "",
		options->output ? options->output : "",
		options->input ? options->input : "",
	};
	const char **inputs = &taken[2], **next = &taken[3];
	int err;

	next = list_paths(next, &simulation.task);
	next = list_paths(next, &simulation.plant);
	next = own_feeds_list_paths(&simulation.task_feeds, next);
	own_feeds_list_paths(&simulation.plant_feeds, next);
	err = rows_open(&simulation.rows, options, options->json, inputs);
	if (!err && options->pins)
		err = open_pins(options, &taken[1]);
	if (!err && options->trace)
		err = sim_trace_open(&simulation.trace, &simulation.task, options->trace, taken);
	return err;
}

static int open_files(struct checked *task, struct checked *plant, const struct options *options)
{
	const struct hyplet_start no_limits = {};
	const struct hyplet_start limits = {
		.duration_ns = options->duration_ns,
		.fail_over_ns = options->fail_over_ns,
	};
	int err = own_feeds_open(&simulation.task_feeds, task, options);

	if (!err)
		err = sim_file_open(&simulation.task, task, &limits);
	if (err || !options->plant)
		return err;
	err = own_feeds_open(&simulation.plant_feeds, plant, NULL);
	if (err)
		return err;
	simulation.plant.is_plant = true;
	return sim_file_open(&simulation.plant, plant, &no_limits);
}

static int prepare_simulator(void)
{
	static const struct sim_world world = {
		.advance = advance,
		.next_change_ns = next_change_ns,
		.drain = drain,
		.chores = do_chores,
	};
	int err = sim_lines_connect(&simulation.task, &simulation.plant, &simulation.replay);

	if (!err && simulation.replay.file)
		err = replay_begin(&simulation.replay);
	if (!err)
		err = sim_feeders_connect(&simulation.task_feeds, &simulation.task);
	if (!err)
		err = sim_feeders_connect(&simulation.plant_feeds, &simulation.plant);
	if (err)
		return err;
	simulator_init(&world);
	err = sim_file_add(&simulation.plant);
	if (err)
		return err;
	return sim_file_add(&simulation.task);
}

/* A part's duration counts from its first cycle. */
static u64 planned_end_ns(const struct taskfile *task, u64 duration_ns)
{
	u64 latest_start_ns = 0;

	for (size_t i = 0; i < task->part_count; i++)
		if (task->parts[i]->config.phase_ns > latest_start_ns)
			latest_start_ns = task->parts[i]->config.phase_ns;
	return latest_start_ns + duration_ns;
}

static int prepare(struct checked *checked, struct checked *plant, const struct options *options)
{
	int err = open_files(checked, plant, options);

	simulation.duration_ns = options->duration_ns;
	if (!err)
		err = open_inputs(checked->task, options);
	if (!err)
		err = prepare_simulator();
	if (!err)
		err = timetable_make(&simulation.timetable, options, &simulation.task,
				     &simulation.plant);
	if (!err && options->duration_ns)
		err = timetable_check_end(&simulation.timetable,
					  planned_end_ns(checked->task, options->duration_ns));
	if (!err)
		err = open_outputs(options);
	return err;
}

static int end_outputs(u64 end_ns)
{
	int err;

	pin_recorder_end(&simulation.pins, end_ns);
	err = rows_end(&simulation.rows, end_ns);
	if (!err)
		err = sink_flush(&simulation.pins.file);
	return err ? err : simulation.err;
}

static FILE *report_stream(void)
{
	if (simulation.pins.file.stream == stdout)
		return stderr;
	return rows_report_stream(&simulation.rows);
}

static int check_plant(void)
{
	auto_json json_t *report = NULL;

	if (!simulation.plant.part_count)
		return 0;
	report = sim_file_report(&simulation.plant);
	if (strcmp(report_string(report, "state"), "failed") != 0)
		return 0;
	return fail(-EIO, "the plant %s failed at %s: %s", report_string(report, "name"),
		    text_duration((double)sim_file_end_ns(&simulation.plant)).s,
		    fault_text(report).s);
}

static void warn_of_tight_stack(const json_t *report)
{
	size_t left = sim_stack_least_left();

	if (left < SIM_STACK_TIGHT && !report_is_trouble(report))
		show_warning(
			"a hyplet came within %zuKiB of the end of its stack, and on a board its frames may be larger; make large arrays static",
			(left >> 10) + 1);
}

static int run_and_report(const struct options *options)
{
	auto_json json_t *first = sim_file_report(&simulation.task), *last = NULL;
	int err;

	rows_begin(&simulation.rows, first);
	if (options->pins)
		pin_recorder_begin(&simulation.pins, &simulation.task);
	catch_interrupts_for(SECONDS_TO_FINISH, on_signal);
	progress_begin(&simulation.progress);
	simulator_run();
	progress_clear(&simulation.progress);
	drain();
	last = sim_file_report(&simulation.task);
	err = end_outputs(sim_file_end_ns(&simulation.task));
	if (!err && options->trace)
		err = sim_trace_write(&simulation.trace, &simulation.task);
	if (err == -EPIPE)
		return judge_report(&options->requirements, last);
	if (err)
		return err;
	own_feeds_warn_of_rows_left(&simulation.task_feeds, last);
	warn_of_tight_stack(last);
	err = final_report_show(last, report_stream(), options);
	if (!err)
		err = check_plant();
	if (!err)
		err = judge_report(&options->requirements, last);
	if (err || interrupted)
		return err;
	/* Only now is it known where the capture ends. */
	return timetable_check_end(&simulation.timetable, simulator_now_ns() + 1);
}

int simulate_checked(struct checked *checked, const struct options *options)
{
	auto_checked struct checked plant = {};
	int err = judge_beforehand(&options->requirements, checked->task, true);

	if (!err && options->plant)
		err = checked_read(&plant, options->plant, READ_TO_SIMULATE);
	if (!err)
		err = sanitizers_load(checked, &plant, options->command);
	if (!err)
		err = sim_stack_make();
	if (!err)
		err = prepare(checked, &plant, options);
	if (!err) {
		if (options->output || options->format)
			warn_of_no_record(checked->task);
		source_show_warnings(checked->task->source, stderr);
		if (options->plant)
			source_show_warnings(plant.task->source, stderr);
		if (options->clock != CLOCK_MONOTONIC_RAW)
			show_warning("a simulation's times count from 0, so --clock doesn't apply");
		simulation.rows.clock = CLOCK_MONOTONIC_RAW;
		err = run_and_report(options);
		err = own_feeds_conclude(&simulation.task_feeds, err);
		err = own_feeds_conclude(&simulation.plant_feeds, err);
	}
	own_feeds_close(&simulation.task_feeds);
	own_feeds_close(&simulation.plant_feeds);
	rows_close(&simulation.rows);
	sink_close(&simulation.pins.file);
	sim_trace_close(&simulation.trace);
	timetable_free(&simulation.timetable);
	replay_close(&simulation.replay);
	sim_file_close(&simulation.task);
	sim_file_close(&simulation.plant);
	return err;
}
