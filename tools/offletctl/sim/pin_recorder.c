// SPDX-License-Identifier: MIT
#include "pin_recorder.h"

#include "engine/offlets/bus_time.h"

#define COARSEST_TICK_NS 100

void pin_recorder_set(const struct driven_line *line, uint64_t ns)
{
	struct vcd_writer *vcd = &line->recorder->vcd;

	vcd_at(vcd, ns);
	vcd_set(vcd, line->signal, driven_line_level(line));
}

void pin_recorder_note_capture(struct pin_recorder *recorder, uint64_t ns)
{
	for (size_t i = 0; i < recorder->vcd.count; i++)
		if (recorder->lines[i]->captured)
			pin_recorder_set(recorder->lines[i], ns);
}

static bool shows_bus_exactly(const struct hyplet_bus *bus, unsigned int tick_ns)
{
	if (bus->protocol == HYPLET_I2C &&
	    (bus_low_clock_ns(bus) % tick_ns || bus_data_hold_ns(bus) % tick_ns))
		return false;
	return !bus->protocol || !(bus_half_clock_ns(bus) % tick_ns);
}

/* sigrok makes a sample of every tick, so a finer one than a bus needs would only slow it. */
static unsigned int choose_tick_ns(const struct sim_file *task)
{
	unsigned int tick_ns = COARSEST_TICK_NS;

	for (size_t i = 0; i < task->part_count; i++)
		while (!shows_bus_exactly(&task->parts[i]->task.config.bus, tick_ns))
			tick_ns /= 10;
	return tick_ns;
}

/* A lone task's line goes by its key, and a member's by MEMBER.KEY. A shared one is the first's. */
static void declare_line(struct pin_recorder *recorder, const char *member, const char *key,
			 struct driven_line *line)
{
	char name[HYPLET_NAME_SIZE + HYPLET_WORD_SIZE];

	if (!line || line->recorder)
		return;
	line->recorder = recorder;
	line->signal = recorder->vcd.count;
	recorder->lines[line->signal] = line;
	if (line->captured)
		recorder->follows_capture = true;
	snprintf(name, sizeof(name), "%s%s%s", member, *member ? "." : "", key);
	vcd_declare(&recorder->vcd, name, VCD_LEVEL);
}

static void declare_lines(struct pin_recorder *recorder, struct sim_file *task, size_t index)
{
	struct sim_part *part = task->parts[index];
	const struct hyplet_config *config = &part->task.config;
	const char *member = sim_file_is_circuit(task) ? taskfile_short_name(part->declared) : "";

	for (__u32 i = 0; i < config->output_count; i++)
		declare_line(recorder, member, config->outputs[i].name, part->output_lines[i]);
	/* A decoder needs the device's side too. */
	for (__u32 i = 0; i < config->input_count; i++) {
		struct driven_line *line = part->inputs[i].line;

		if (config->bus.protocol || (line && line->is_read_back))
			declare_line(recorder, member, config->inputs[i].name, line);
	}
}

void pin_recorder_begin(struct pin_recorder *recorder, struct sim_file *task)
{
	struct vcd_writer *vcd = &recorder->vcd;

	sink_begin(&recorder->file);
	vcd_begin(vcd, recorder->file.stream, choose_tick_ns(task));
	vcd->has_origin = true;
	for (size_t i = 0; i < task->part_count; i++)
		declare_lines(recorder, task, i);
	vcd_end_declarations(vcd);
	for (size_t i = 0; i < vcd->count; i++)
		pin_recorder_set(recorder->lines[i], 0);
}

int pin_recorder_check(struct pin_recorder *recorder)
{
	if (recorder->vcd.stream && ferror(recorder->vcd.stream))
		return sink_flush(&recorder->file);
	return 0;
}

void pin_recorder_end(struct pin_recorder *recorder, uint64_t end_ns)
{
	if (recorder->vcd.stream)
		vcd_end(&recorder->vcd, end_ns);
}
