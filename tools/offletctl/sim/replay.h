/* SPDX-License-Identifier: MIT */
/* A capture as the inputs of simulated tasks. */
#ifndef SIM_REPLAY_H
#define SIM_REPLAY_H

#include "capture.h"
#include "sim_file.h"

/* An input that reads the capture, and what it has seen of it; or an open-drain output */
struct replay_input {
	const struct sim_part *part;
	const struct task_line *line;
	bool was_sampled;
	uint64_t sampled_ns; /* its latest sample */
	uint64_t sampled_changes; /* its probe's count of changes at that time */
	uint64_t noticed_ns; /* its first sample of the present level */
};

struct replay {
	FILE *file; /* NULL with no capture */
	struct capture capture;
	off_t size; /* 0 for a pipe */
	int fd, empty_fd; /* see replay_hang_up() */
	struct replay_input inputs[CAPTURE_MOST_PROBES]; /* one for each of the capture's probes */
};

/* Read the header of @path, or of stdin for "-". */
int replay_open(struct replay *replay, const char *path);
void replay_close(struct replay *replay);

/* False with no capture */
bool replay_has_line(const struct replay *replay, const char *name);

/*
 * Follow the signal of one of @part's lines. Its x and z read as @floating. Returns NULL after
 * adding an error to @part's file. For an input, @pin gets the driver that reads it.
 */
const struct capture_probe *replay_connect(struct replay *replay, struct sim_part *part,
					   const struct task_line *line, bool floating,
					   struct offlet_pin *pin);

/* Once every input is connected: read their starting levels, and warn of any that is in doubt. */
int replay_begin(struct replay *replay);

/* Once all of it is read: whether @part has had the time that it needs to see the last changes. */
bool replay_was_seen(const struct replay *replay, const struct sim_part *part);

/* Make a pipe read as if it had ended, even for a read that now waits. Safe in a signal handler. */
void replay_hang_up(const struct replay *replay);

/* How much of the file has been read, or -1 for a pipe. */
double replay_fraction(const struct replay *replay);

#endif
