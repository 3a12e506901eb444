// SPDX-License-Identifier: MIT
#include "simulation.h"

#include "common/loader/loaded.h"
#include "common/machine/machine.h"
#include "common/taskfile/taskfile.h"
#include "interrupts.h"
#include "output/prints.h"
#include "output/progress.h"
#include "output/rows.h"
#include "output/terminal.h"
#include "pin_recorder.h"
#include "replay.h"
#include "simulator.h"
#include "task/final_report.h"
#include "timetable.h"

/*
 * Some tools end a file on its last edge, but a decoder knows that an edge was the last only from
 * the quiet after it. The sonar needs 115 us of that, and the nec hyplet 2.4 ms.
 */
#define SENSOR_SETTLE_NS 200000
#define HYPLET_SETTLE_NS 3000000

static struct {
	struct local_task task;
	struct hyplet_shared shared;
	struct replay replay;
	struct timetable timetable;
	struct rows rows;
	struct progress progress;
	struct pin_recorder pins;
	u64 duration_ns; /* 0: until the capture ends */
	bool is_ending; /* the capture is used up, and the simulator knows when to end */
	int err; /* of reading the capture or writing the output, during the run */
} simulation;

/* The capture has been read to its end. The run ends too, once the task has seen all of it. */
static bool ends_with_capture(void)
{
	const struct replay *replay = &simulation.replay;
	const struct local_task *task = &simulation.task;
	u64 period_ns = task->config.period_ns / task->config.period_divisor;

	if (interrupted)
		return true;
	if (simulation.duration_ns)
		return false;
	if (task->job.ops->poll)
		return task->job.phase != JOB_WAITING || replay_was_seen(replay, SENSOR_SETTLE_NS);
	if (task->hyplet && replay_ends_on_edge(replay, period_ns))
		return replay_was_seen(replay, HYPLET_SETTLE_NS);
	return replay_was_seen(replay, 0);
}

/* Bring the inputs up to @ns. Returns @ns, or the earlier time at which the run ends. */
static u64 advance_inputs(u64 ns)
{
	struct capture *capture = &simulation.replay.capture;
	int result = capture_advance(capture, ns);

	/* A signal may have cut the capture off in the middle of a word. */
	if (result < 0 && !interrupted) {
		simulation.err = result;
		simulator_abort();
	}
	if (!result || !ends_with_capture())
		return ns;
	ns = simulator_now_ns();
	if (ns < capture->next_ns)
		ns = capture->next_ns;
	simulation.is_ending = true;
	simulator_end_at(ns);
	return ns;
}

static u64 advance(u64 ns)
{
	if (simulation.replay.file && !simulation.is_ending)
		ns = advance_inputs(ns);
	timetable_apply(&simulation.timetable, &simulation.task.job, ns);
	return ns;
}

static u64 next_change_ns(void)
{
	if (!simulation.replay.file || simulation.replay.capture.ended || simulation.is_ending)
		return JOB_NEVER;
	return simulation.replay.capture.next_ns;
}

static void drain(void)
{
	struct hyplet_shared *shared = &simulation.shared;
	int err;

	if (shared->prints.head != shared->prints.tail ||
	    (shared->rows.head != shared->rows.tail && rows_are_on_stdout(&simulation.rows)))
		progress_clear(&simulation.progress);
	prints_drain(shared, NULL);
	err = rows_drain(&simulation.rows, shared, RING_OWNER);
	if (!err)
		err = pin_recorder_check(&simulation.pins);
	if (err) {
		simulation.err = err;
		local_task_stop(&simulation.task);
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
	local_task_stop(&simulation.task);
	replay_hang_up(&simulation.replay);
}

static int get_level(void *unused, unsigned int input)
{
	return replay_sample(&simulation.replay, input, simulator_now_ns());
}

static void connect_pins(struct offlet_io *io)
{
	for (unsigned int i = 0; i < io->input_count; i++) {
		io->inputs[i].get = get_level;
		io->inputs[i].offset = i;
	}
	pin_recorder_connect(&simulation.pins, io);
}

static int open_inputs(struct taskfile *task, const struct options *options)
{
	if (options->input)
		return replay_open(&simulation.replay, options->input, task);
	if (task->config.input_count)
		return fail(
			-EINVAL,
			"the task has inputs; give a capture of them to `offletctl simulate --input`");
	if (!options->duration_ns)
		return fail(-EINVAL, "nothing says when to end; give --input or --for");
	return 0;
}

static int open_outputs(const struct checked *checked, const struct options *options)
{
	/* No output may be written over one of these. The rows' own file comes first. */
	const char *taken[] = {
		options->output ? options->output : "",
		checked->task->source->path,
		options->input ? options->input : "",
		checked->files[0] ? checked->files[0]->path : "",
		NULL,
	};
	const char **inputs = &taken[1];
	int err = rows_open(&simulation.rows, options, options->json, inputs);

	if (err || !options->pins)
		return err;
	err = sink_open(&simulation.pins.file, options->pins, taken);
	if (err || simulation.pins.file.path)
		return err;
	if (options->json ||
	    (rows_are_on_stdout(&simulation.rows) && simulation.rows.format != ROWS_TABLE))
		return fail(-EINVAL,
			    "--pins can't share stdout with the rows or --json; give it a file");
	return 0;
}

static int prepare_simulator(struct hyplet_config *config, const struct loaded *hyplet,
			     const struct options *options)
{
	static const struct sim_world world = {
		.advance = advance,
		.next_change_ns = next_change_ns,
		.drain = drain,
		.chores = do_chores,
	};
	const struct hyplet_start limits = {
		.duration_ns = options->duration_ns,
		.fail_over_ns = options->fail_over_ns,
	};
	int err;

	/* Cycles take no time here, so a free run needs a period for the clock to move at all. */
	if (config->trigger == HYPLET_ON_FREE_RUN)
		config->period_ns = HYPLET_MIN_PERIOD_NS;
	config->trigger = HYPLET_ON_PERIOD;
	config->cpu = -1;
	err = local_task_init(&simulation.task, config, hyplet, &simulation.shared, &limits);
	if (err)
		return err;
	connect_pins(&simulation.task.job.io);
	simulator_init(&world);
	return simulator_add(&simulation.task);
}

static int prepare(const struct checked *checked, const struct options *options)
{
	static struct loaded hyplet;
	struct hyplet_config *config = &checked->task->config;
	int err;

	if (config->trigger != HYPLET_ON_PERIOD && config->trigger != HYPLET_ON_FREE_RUN)
		return fail(
			-EOPNOTSUPP,
			"an interrupt can't be simulated; give the task a rate, or run it in tools/lab");
	simulation.duration_ns = options->duration_ns;
	err = open_inputs(checked->task, options);
	if (!err && checked->files[0])
		err = hyplet_load(checked->files[0], &hyplet);
	if (!err)
		err = timetable_make(&simulation.timetable, options, &hyplet.params);
	if (!err && options->duration_ns)
		err = timetable_check_end(&simulation.timetable,
					  config->phase_ns + options->duration_ns);
	if (!err)
		err = prepare_simulator(config, checked->files[0] ? &hyplet : NULL, options);
	if (!err)
		err = open_outputs(checked, options);
	return err;
}

static json_t *report_now(struct hyplet_status *status)
{
	struct machine machine;

	machine_read(&machine, "");
	local_task_status(&simulation.task, status);
	return report_task(status, RUNTIME_SIMULATE, &machine, NSEC_PER_SEC);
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

static int run_and_report(const struct options *options)
{
	static struct hyplet_status status;
	auto_json json_t *first = report_now(&status), *last = NULL;
	int err;

	rows_begin(&simulation.rows, first);
	if (options->pins)
		pin_recorder_begin(&simulation.pins, &simulation.task.config,
				   &simulation.task.job.io);
	catch_interrupts_for(SECONDS_TO_FINISH, on_signal);
	progress_begin(&simulation.progress);
	simulator_run();
	progress_clear(&simulation.progress);
	drain();
	last = report_now(&status);
	err = end_outputs(status.ended_ns);
	if (err)
		return err == -EPIPE ? 0 : err;
	err = final_report_show(last, report_stream(), options);
	if (err || interrupted)
		return err;
	/* Only now is it known where the capture ends. */
	return timetable_check_end(&simulation.timetable, simulator_now_ns() + 1);
}

int simulate_checked(const struct checked *checked, const struct options *options)
{
	int err = prepare(checked, options);

	if (!err) {
		source_show_warnings(checked->task->source, stderr);
		if (options->clock != CLOCK_MONOTONIC_RAW)
			show_warning("a simulation's times count from 0, so --clock doesn't apply");
		simulation.rows.clock = CLOCK_MONOTONIC_RAW;
		err = run_and_report(options);
	}
	rows_close(&simulation.rows);
	sink_close(&simulation.pins.file);
	timetable_free(&simulation.timetable);
	replay_close(&simulation.replay);
	return err;
}
