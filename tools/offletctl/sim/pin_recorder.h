/* SPDX-License-Identifier: MIT */
/* `simulate --pins`: what a simulated task's outputs do, as a VCD file. */
#ifndef SIM_PIN_RECORDER_H
#define SIM_PIN_RECORDER_H

#include "include/offlet.h"
#include "output/sink.h"
#include "output/vcd_writer.h"

struct pin_recorder {
	struct sink file; /* its owner opens and closes this */
	struct vcd_writer vcd;
};

/* Become the driver of @io's outputs. Nothing is recorded until pin_recorder_begin(). */
void pin_recorder_connect(struct pin_recorder *recorder, struct offlet_io *io);

/* Write the header, and each output's level at time 0. */
void pin_recorder_begin(struct pin_recorder *recorder, const struct hyplet_config *config,
			struct offlet_io *io);

/* Fails if a write has failed. */
int pin_recorder_check(struct pin_recorder *recorder);

void pin_recorder_end(struct pin_recorder *recorder, uint64_t end_ns);

#endif
