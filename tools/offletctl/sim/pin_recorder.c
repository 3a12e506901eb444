// SPDX-License-Identifier: MIT
#include "pin_recorder.h"

#include "simulator.h"

#define TICK_NS 100

static void set_level(void *chip, unsigned int output, int level)
{
	struct pin_recorder *recorder = chip;

	if (!recorder->vcd.stream)
		return;
	vcd_at(&recorder->vcd, simulator_now_ns());
	vcd_set(&recorder->vcd, output, level);
}

void pin_recorder_connect(struct pin_recorder *recorder, struct offlet_io *io)
{
	for (unsigned int i = 0; i < io->output_count; i++) {
		io->outputs[i].chip = recorder;
		io->outputs[i].offset = i;
		io->outputs[i].set = set_level;
	}
}

void pin_recorder_begin(struct pin_recorder *recorder, const struct hyplet_config *config,
			struct offlet_io *io)
{
	struct vcd_writer *vcd = &recorder->vcd;

	sink_begin(&recorder->file);
	vcd_begin(vcd, recorder->file.stream, TICK_NS);
	vcd->has_origin = true;
	for (__u32 i = 0; i < config->output_count; i++)
		vcd_declare(vcd, config->outputs[i].name, VCD_LEVEL);
	vcd_end_declarations(vcd);
	for (__u32 i = 0; i < config->output_count; i++)
		offlet_set(&io->outputs[i], config->outputs[i].safe == HYPLET_SAFE_ACTIVE);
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
