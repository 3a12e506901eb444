/* SPDX-License-Identifier: MIT */
/* What one task file brings to a simulation: a lone task, or a circuit's head and members. */
#ifndef SIM_SIM_FILE_H
#define SIM_SIM_FILE_H

#include "common/report/report.h"
#include "driven_line.h"
#include "local/local_task.h"
#include "sim_feed.h"
#include "task/checked.h"

struct sim_input {
	struct driven_line *line; /* NULL if it reads only the capture or its bias, unrecorded */
	struct offlet_pin
		capture; /* tells the replay of each look at a line that it has a part in */
};

struct sim_part {
	struct local_task task;
	struct taskfile *declared;
	struct loaded hyplet;
	struct hyplet_shared *shared;
	struct sim_feed feed;
	char label[sizeof("plant:") + HYPLET_NAME_SIZE]; /* before each print; may be empty */

	struct sim_input inputs[HYPLET_MAX_PINS];
	struct driven_line *output_lines[HYPLET_MAX_PINS];
	size_t line_count;
	struct driven_line lines[2 * HYPLET_MAX_PINS]; /* those that no earlier part has named */
};

struct sim_file {
	const struct checked *checked;
	bool is_plant;
	size_t part_count; /* 0 for a plant that wasn't asked for */
	struct sim_part *parts[HYPLET_MAX_PARTS];
	struct circuit *circuit; /* NULL for a lone task */
};

/*
 * Load the hyplets and make the jobs. Then the caller connects their lines, and calls
 * sim_file_add(). @file must be zero but for `is_plant`. Close it even after a failure.
 */
int sim_file_open(struct sim_file *file, const struct checked *checked,
		  const struct hyplet_start *limits);
void sim_file_close(struct sim_file *file);

/* Wire a circuit's parts together, and give them all to the simulator. */
int sim_file_add(struct sim_file *file);

static inline bool sim_file_is_circuit(const struct sim_file *file)
{
	return file->part_count > 1;
}

/* Stop cleanly. Safe in a signal handler. */
void sim_file_stop(struct sim_file *file);

bool sim_file_has_prints(const struct sim_file *file);

/* Show the prints, and empty the rings of rows that nobody is to see. */
void sim_file_drain(struct sim_file *file);

json_t *sim_file_report(struct sim_file *file);

/* When its last part ended */
u64 sim_file_end_ns(const struct sim_file *file);

#endif
