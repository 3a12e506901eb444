/* SPDX-License-Identifier: MIT */
/* `simulate --pins`: what the outputs of a simulated task or circuit do, as a VCD file. */
#ifndef SIM_PIN_RECORDER_H
#define SIM_PIN_RECORDER_H

#include "output/sink.h"
#include "output/vcd_writer.h"
#include "sim_file.h"

struct pin_recorder {
	struct sink file; /* its owner opens and closes this */
	struct vcd_writer vcd;
};

/* Write the header and each output's level at time 0, and record @task's outputs from now on. */
void pin_recorder_begin(struct pin_recorder *recorder, struct sim_file *task);

/* An output of @part, which has a recorder, has just been set. */
void pin_recorder_set(const struct sim_part *part, unsigned int output);

/* Fails if a write has failed. */
int pin_recorder_check(struct pin_recorder *recorder);

void pin_recorder_end(struct pin_recorder *recorder, uint64_t end_ns);

#endif
