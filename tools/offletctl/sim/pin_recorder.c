// SPDX-License-Identifier: MIT
#include "pin_recorder.h"

#include "simulator.h"

#define TICK_NS 100

void pin_recorder_set(const struct sim_part *part, unsigned int output)
{
	struct vcd_writer *vcd = &part->recorder->vcd;

	vcd_at(vcd, simulator_now_ns());
	vcd_set(vcd, part->first_signal + output, part->levels[output]);
}

/* A lone task's output goes by its key, and a member's by MEMBER.KEY. */
static void declare_outputs(struct pin_recorder *recorder, struct sim_file *task, size_t index)
{
	struct sim_part *part = task->parts[index];
	const struct hyplet_config *config = &part->task.config;
	char name[HYPLET_NAME_SIZE + HYPLET_WORD_SIZE];

	part->recorder = recorder;
	part->first_signal = recorder->vcd.count;
	for (__u32 i = 0; i < config->output_count; i++) {
		if (sim_file_is_circuit(task))
			snprintf(name, sizeof(name), "%s.%s", taskfile_short_name(part->declared),
				 config->outputs[i].name);
		else
			COPY_TEXT(name, config->outputs[i].name);
		vcd_declare(&recorder->vcd, name, VCD_LEVEL);
	}
}

void pin_recorder_begin(struct pin_recorder *recorder, struct sim_file *task)
{
	struct vcd_writer *vcd = &recorder->vcd;

	sink_begin(&recorder->file);
	vcd_begin(vcd, recorder->file.stream, TICK_NS);
	vcd->has_origin = true;
	for (size_t i = 0; i < task->part_count; i++)
		declare_outputs(recorder, task, i);
	vcd_end_declarations(vcd);
	for (size_t i = 0; i < task->part_count; i++)
		for (__u32 output = 0; output < task->parts[i]->task.config.output_count; output++)
			pin_recorder_set(task->parts[i], output);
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
