/* SPDX-License-Identifier: MIT */
/* `simulate --pins`: the outputs and buses of a simulated task or circuit, as a VCD file. */
#ifndef SIM_PIN_RECORDER_H
#define SIM_PIN_RECORDER_H

#include "output/sink.h"
#include "output/vcd_writer.h"
#include "sim_file.h"

struct pin_recorder {
	struct sink file; /* its owner opens and closes this */
	struct vcd_writer vcd;
	struct driven_line *lines[VCD_MOST_SIGNALS]; /* one for each signal */
	bool follows_capture; /* the capture has a part in some of them */
};

/* Write the header and each line's level at time 0, and record @task's lines from now on. */
void pin_recorder_begin(struct pin_recorder *recorder, struct sim_file *task);

/* @line, which has a recorder, may have changed at @ns. */
void pin_recorder_set(const struct driven_line *line, uint64_t ns);

/* The capture's changes at @ns have just been applied. */
void pin_recorder_note_capture(struct pin_recorder *recorder, uint64_t ns);

/* Fails if a write has failed. */
int pin_recorder_check(struct pin_recorder *recorder);

void pin_recorder_end(struct pin_recorder *recorder, uint64_t end_ns);

#endif
