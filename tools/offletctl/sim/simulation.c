// SPDX-License-Identifier: MIT
/* offletctl simulate: the engine on a clock that jumps, with a capture for its inputs. */
#include "verbs/common.h"
#include "uapi/ring.h"
#include "output/prints.h"
#include "output/progress.h"
#include "output/rows.h"
#include "hyplet/services.h"
#include "runners/thread/thread_engine.h"
#include "replay.h"
#include "timetable.h"

/* The rings are emptied this often, long before an offlet could fill them. */
#define DRAIN_EVERY_CYCLES 16
/* A call that records more rows and prints than this is taken to be endless. */
#define MOST_RECORDS_IN_A_CALL 1000000

/*
 * Some tools end a file on its last edge, but a decoder knows that an edge was the last only from
 * the quiet after it. The sonar needs 115 us of that, and the nec hyplet 2.4 ms.
 */
#define SENSOR_SETTLE_NS 200000
#define HYPLET_SETTLE_NS 3000000

static struct {
	struct hyplet_shared shared;
	struct replay replay;
	struct timetable timetable;
	struct rows rows;
	struct progress progress;
	struct sink pins_file;
	struct vcd_writer pins;
	u64 duration_ns; /* 0: until the capture ends */
	bool is_ending;
	int err;
} simulation;

/* With the capture read to its end: whether the run is over too. */
static bool ends_with_capture(void)
{
	const struct replay *replay = &simulation.replay;
	u64 period_ns = local.config.period_ns / local.config.period_divisor;

	if (interrupted)
		return true;
	if (simulation.duration_ns)
		return false;
	if (local.job.ops->poll)
		return local.job.phase != JOB_WAITING || replay_was_seen(replay, SENSOR_SETTLE_NS);
	if (local.hyplet && replay_ends_on_edge(replay, period_ns))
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
		local_leave(HYPLET_OK, 0, 0);
	}
	if (!result || !ends_with_capture())
		return ns;
	ns = capture->next_ns > local.simulated_ns ? capture->next_ns : local.simulated_ns;
	simulation.is_ending = true;
	local_end_at(ns);
	return ns;
}

static void move_to(u64 ns)
{
	if (ns < local.simulated_ns)
		ns = local.simulated_ns;
	if (simulation.replay.file && !simulation.is_ending)
		ns = advance_inputs(ns);
	local.simulated_ns = ns;
	timetable_apply(&simulation.timetable, &local.job, ns);
}

static u64 next_change(void)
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
	if (!err && simulation.pins.stream && ferror(simulation.pins.stream))
		err = sink_flush(&simulation.pins_file);
	if (err) {
		simulation.err = err;
		local_stop();
	}
}

/* The hyplet is in the middle of a call, and about to record a row or a print. */
static void make_room(void)
{
	const struct hyplet_shared *shared = &simulation.shared;
	static u64 call, records;

	if (call != local.calls)
		records = 0;
	call = local.calls;
	if (++records > MOST_RECORDS_IN_A_CALL)
		local_leave(HYPLET_RUNAWAY, (uintptr_t)local.job.call.function, 0);
	if (shared->prints.head - shared->prints.tail < HYPLET_PRINTS / 2 &&
	    shared->rows.head - shared->rows.tail < row_slots(HYPLET_MAX_VARIABLES) / 2)
		return;
	/* To the watchdog, an even count means that the time isn't the hyplet's. */
	WRITE_ONCE(local.calls, call + 1);
	drain();
	WRITE_ONCE(local.calls, call);
}

static void show_progress(void)
{
	double now_ns = (double)local.simulated_ns, fraction;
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
	local_stop();
	replay_hang_up(&simulation.replay);
}

static int get_level(void *unused, unsigned int input)
{
	return replay_sample(&simulation.replay, input, local.simulated_ns);
}

static void set_level(void *unused, unsigned int output, int level)
{
	if (!simulation.pins.stream)
		return;
	vcd_at(&simulation.pins, local.simulated_ns);
	vcd_set(&simulation.pins, output, level);
}

static void wire_up(struct offlet_io *io)
{
	for (unsigned int i = 0; i < io->input_count; i++) {
		io->inputs[i].get = get_level;
		io->inputs[i].offset = i;
	}
	for (unsigned int i = 0; i < io->output_count; i++) {
		io->outputs[i].set = set_level;
		io->outputs[i].offset = i;
	}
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
	const char *taken[] = { options->output ?: "", checked->task->source.path,
				options->input ?: "", checked->file ? checked->file->path : "",
				NULL };
	int err = rows_open(&simulation.rows, options, options->json, taken + 1);

	if (err || !options->pins)
		return err;
	err = sink_open(&simulation.pins_file, options->pins, taken);
	if (err || simulation.pins_file.path)
		return err;
	if (options->json ||
	    (rows_are_on_stdout(&simulation.rows) && simulation.rows.format != ROWS_TABLE))
		return fail(-EINVAL,
			    "--pins can't share stdout with the rows or --json; give it a file");
	return 0;
}

static void begin_pins(const struct hyplet_config *config)
{
	sink_begin(&simulation.pins_file);
	vcd_begin(&simulation.pins, simulation.pins_file.stream, 100);
	simulation.pins.has_origin = true;
	for (__u32 i = 0; i < config->output_count; i++)
		vcd_declare(&simulation.pins, config->outputs[i].name, VCD_LEVEL);
	vcd_end_declarations(&simulation.pins);
	for (__u32 i = 0; i < config->output_count; i++)
		offlet_set(&local.job.io.outputs[i], config->outputs[i].safe == HYPLET_SAFE_ACTIVE);
}

static int prepare_engine(struct hyplet_config *config, const struct loaded *hyplet,
			  const struct options *options)
{
	struct engine *engine = &local.engine;
	int err;

	if (config->trigger == HYPLET_ON_FREE_RUN)
		config->period_ns = HYPLET_MIN_PERIOD_NS;
	config->trigger = HYPLET_ON_PERIOD;
	config->cpu = -1;
	local.move_to = move_to;
	local.next_change = next_change;
	local.chores = do_chores;
	err = local_init(config, hyplet, &simulation.shared,
			 &(struct hyplet_start){ .duration_ns = options->duration_ns,
						 .fail_over_ns = options->fail_over_ns });
	if (err)
		return err;
	wire_up(&local.job.io);
	services_make_room_with(make_room);

	/* Nothing takes time here, so there is nothing to be early for. */
	engine->poll_guard = engine->spin_below = engine->nap_margin = engine->least_margin = 0;
	engine->chores_every = DRAIN_EVERY_CYCLES * (config->period_ns / config->period_divisor);
	if (engine->chores_every > NSEC_PER_SEC / 100)
		engine->chores_every = NSEC_PER_SEC / 100;
	return 0;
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
	if (!err && checked->file)
		err = hyplet_load(checked->file, &hyplet);
	if (!err)
		err = timetable_make(&simulation.timetable, options, &hyplet.params);
	if (!err && options->duration_ns)
		err = timetable_check_end(&simulation.timetable,
					  config->phase_ns + options->duration_ns);
	if (!err)
		err = prepare_engine(config, checked->file ? &hyplet : NULL, options);
	if (!err)
		err = open_outputs(checked, options);
	return err;
}

static json_t *report_now(struct hyplet_status *status)
{
	struct machine machine;

	machine_read(&machine, "");
	local_status(status);
	return report_task(status, RUNTIME_SIMULATE, &machine, NSEC_PER_SEC);
}

static int end_outputs(u64 end_ns)
{
	int err;

	if (simulation.pins.stream)
		vcd_end(&simulation.pins, end_ns);
	err = rows_end(&simulation.rows, end_ns);
	if (!err)
		err = sink_flush(&simulation.pins_file);
	return err ? err : simulation.err;
}

static int play(const struct options *options)
{
	static struct hyplet_status status;
	auto_json json_t *first = report_now(&status), *last = NULL;
	bool pins_on_stdout = simulation.pins_file.stream == stdout;
	int err;

	rows_begin(&simulation.rows, first);
	if (options->pins)
		begin_pins(&local.config);
	catch_interrupts_for(SECONDS_TO_FINISH, on_signal);
	progress_begin(&simulation.progress);
	local_run();
	progress_clear(&simulation.progress);
	drain();
	last = report_now(&status);
	err = end_outputs(status.ended_ns);
	if (err)
		return err == -EPIPE ? 0 : err;
	err = conclude(last, pins_on_stdout ? stderr : rows_report_stream(&simulation.rows),
		       options);
	if (err || interrupted)
		return err;
	/* Only now is it known where the capture ends. */
	return timetable_check_end(&simulation.timetable, local.simulated_ns + 1);
}

int simulate_checked(const struct checked *checked, const struct options *options)
{
	int err = prepare(checked, options);

	if (!err) {
		source_show_warnings(&checked->task->source, stderr);
		if (options->clock != CLOCK_MONOTONIC_RAW)
			show_warning("a simulation's times count from 0, so --clock doesn't apply");
		simulation.rows.clock = CLOCK_MONOTONIC_RAW;
		err = play(options);
	}
	rows_close(&simulation.rows);
	sink_close(&simulation.pins_file);
	timetable_free(&simulation.timetable);
	replay_close(&simulation.replay);
	return err;
}
