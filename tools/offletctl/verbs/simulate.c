// SPDX-License-Identifier: MIT
/* offletctl simulate: the engine on a clock that jumps, with a capture for its inputs. */
#include "common.h"
#include "output/prints.h"
#include "output/rows.h"
#include "runtimes/capture.h"
#include "runtimes/local.h"
#include "runtimes/timetable.h"

/* The rings are emptied this often, long before they could fill. */
#define DRAIN_EVERY_CYCLES 16

static struct {
	struct hyplet_shared shared;
	struct capture capture;
	FILE *input;
	struct timetable timetable;
	struct rows rows;
	struct prints prints;
	struct sink pins_file;
	struct vcd_writer pins;
	int err;
} simulation;

static void move_to(u64 ns)
{
	int result;

	if (ns < local.simulated_ns)
		ns = local.simulated_ns;
	result = simulation.input ? capture_advance(&simulation.capture, ns) : 0;
	local.simulated_ns = result > 0 ? simulation.capture.next_ns : ns;
	timetable_apply(&simulation.timetable, &local.job, local.simulated_ns);
	if (!result)
		return;
	simulation.err = result < 0 ? result : 0;
	local_leave(HYPLET_OK, 0, 0);
}

static u64 next_change(void)
{
	return simulation.input && !simulation.capture.ended ? simulation.capture.next_ns :
							       JOB_NEVER;
}

static void drain(void)
{
	prints_drain(&simulation.prints, &simulation.shared);
	simulation.err = simulation.err ?: rows_drain(&simulation.rows, &simulation.shared, true);
	if (simulation.err || interrupted)
		local_stop();
}

static int get_level(void *probe, unsigned int offset)
{
	return ((const struct capture_probe *)probe)->level;
}

static void set_level(void *unused, unsigned int output, int level)
{
	if (!simulation.pins.stream)
		return;
	vcd_at(&simulation.pins, local.simulated_ns);
	vcd_set(&simulation.pins, output, level);
}

static int open_capture(const struct taskfile *task, const struct options *options)
{
	if (!options->input && task->config.input_count)
		return fail(
			-EINVAL,
			"the task has inputs; give a capture of them to `offletctl simulate --input`");
	if (!options->input)
		return options->duration_ns ?
			       0 :
			       fail(-EINVAL, "nothing says when to end; give --input or --for");
	simulation.input = strcmp(options->input, "-") ? fopen(options->input, "re") : stdin;
	if (!simulation.input)
		return fail(-errno, "can't open %s: %m; give the path of a VCD file",
			    options->input);
	return capture_open(&simulation.capture, simulation.input, options->input);
}

static int wire_up(struct taskfile *task)
{
	struct offlet_io *io = &local.job.io;

	for (const struct wire *wire = task->wires; wire < task->wires + task->wire_count; wire++) {
		size_t i =
			wire->pin - (wire->is_output ? task->config.outputs : task->config.inputs);
		int probe = wire->is_output ? 0 :
					      capture_probe(&simulation.capture, wire->pin->chip,
							    wire->pin->bias == HYPLET_BIAS_UP);
		struct offlet_pin *pin = wire->is_output ? &io->outputs[i] : &io->inputs[i];

		if (probe < 0)
			source_error(&task->source, wire->at, "%s", failure());
		else
			*pin = (struct offlet_pin){ get_level, &simulation.capture.probes[probe], i,
						    pin->active_low, set_level };
	}
	return source_verdict(&task->source);
}

static void begin_pins(const struct hyplet_config *config)
{
	sink_begin(&simulation.pins_file);
	vcd_begin(&simulation.pins, simulation.pins_file.stream, 100);
	simulation.pins.has_origin = true;
	for (__u32 i = 0; i < config->output_count; i++)
		vcd_declare(&simulation.pins, config->outputs[i].name, true);
	vcd_end_declarations(&simulation.pins);
	for (__u32 i = 0; i < config->output_count; i++)
		offlet_set(&local.job.io.outputs[i], config->outputs[i].safe == HYPLET_SAFE_ACTIVE);
}

static int prepare(const struct checked *checked, const struct options *options)
{
	static struct loaded hyplet;
	struct hyplet_config *config = &checked->task->config;
	const char *inputs[] = { options->output ?: "", checked->task->source.path,
				 options->input ?: "", checked->file ? checked->file->path : "",
				 NULL };
	struct engine *engine = &local.engine;
	int err;

	if (config->trigger != HYPLET_ON_PERIOD && config->trigger != HYPLET_ON_FREE_RUN)
		return fail(
			-EOPNOTSUPP,
			"an interrupt can't be simulated; give the task a rate, or run it in tools/lab");
	if (config->trigger == HYPLET_ON_FREE_RUN)
		config->period_ns = HYPLET_MIN_PERIOD_NS;
	config->trigger = HYPLET_ON_PERIOD;
	config->cpu = -1;
	local.move_to = move_to;
	local.next_change = next_change;
	local.chores = drain;

	err = open_capture(checked->task, options) ?:
		      checked->file		   ? hyplet_load(checked->file, &hyplet) :
						     0;
	err = err   ?:
		      local_init(config, checked->file ? &hyplet : NULL, &simulation.shared,
				 &(struct hyplet_start){ options->duration_ns });
	if (!err)
		err = timetable_make(&simulation.timetable, options, &hyplet.params);
	if (!err && options->duration_ns)
		err = timetable_check_end(&simulation.timetable,
					  config->phase_ns + options->duration_ns);
	err = err			     ?:
		      wire_up(checked->task) ?:
		      rows_open(&simulation.rows, options, options->json, inputs + 1);
	if (!err && options->pins)
		err = sink_open(&simulation.pins_file, options->pins, inputs);

	/* Nothing takes time here, so there is nothing to be early for. */
	engine->poll_guard = engine->spin_below = engine->nap_margin = engine->least_margin = 0;
	engine->chores_every = DRAIN_EVERY_CYCLES * (config->period_ns / config->period_divisor);
	if (engine->chores_every > NSEC_PER_SEC / 100)
		engine->chores_every = NSEC_PER_SEC / 100;
	return err;
}

static json_t *report_now(struct hyplet_status *status)
{
	struct machine machine;

	machine_read(&machine, "");
	local_status(status);
	return report_task(status, RUNTIME_SIMULATE, &machine, NSEC_PER_SEC);
}

static int replay(const struct options *options)
{
	static struct hyplet_status status;
	auto_json json_t *first = report_now(&status), *last = NULL;

	rows_begin(&simulation.rows, first);
	if (options->pins)
		begin_pins(&local.config);
	catch_interrupts(NULL);
	local_run();
	prints_drain(&simulation.prints, &simulation.shared);
	simulation.err = rows_drain(&simulation.rows, &simulation.shared, true) ?: simulation.err;
	last = report_now(&status);
	if (options->pins)
		vcd_end(&simulation.pins, status.ended_ns);
	simulation.err = rows_end(&simulation.rows, status.ended_ns) ?:
				 sink_flush(&simulation.pins_file)   ?:
								       simulation.err;
	if (simulation.err)
		return simulation.err == -EPIPE ? 0 : simulation.err;
	simulation.err = conclude(last, rows_report_stream(&simulation.rows), options);
	if (simulation.err || interrupted)
		return simulation.err;
	/* Only now is it known where the capture ends. */
	return timetable_check_end(&simulation.timetable, local.simulated_ns + 1);
}

int simulate_checked(const struct checked *checked, const struct options *options)
{
	int err = prepare(checked, options) ?: replay(options);

	rows_close(&simulation.rows);
	sink_close(&simulation.pins_file);
	timetable_free(&simulation.timetable);
	capture_close(&simulation.capture);
	fclose_p(&simulation.input);
	return err;
}

int verb_simulate(const struct options *options)
{
	auto_checked struct checked checked = {};

	return checked_read(&checked, options->words[0], true) ?:
								 simulate_checked(&checked, options);
}
