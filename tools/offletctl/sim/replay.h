/* SPDX-License-Identifier: MIT */
/* A capture as a simulated task's inputs. */
#ifndef SIM_REPLAY_H
#define SIM_REPLAY_H

#include "capture.h"
#include "common/taskfile/taskfile.h"

struct replay {
	FILE *file; /* NULL with no capture */
	struct capture capture;
	off_t size; /* 0 for a pipe */
	int fd, empty_fd; /* see replay_hang_up() */

	/* What the task has seen of it */
	bool has_inputs, was_sampled;
	uint64_t sampled_ns; /* its latest sample */
	uint64_t sampled_changes; /* the capture's count of changes at that time */
	uint64_t noticed_ns; /* its first sample of the present levels */
	uint64_t longest_debounce_ns;
};

/* Read the header of @path, or of stdin for "-", and the starting levels of @task's inputs. */
int replay_open(struct replay *replay, const char *path, struct taskfile *task);
void replay_close(struct replay *replay);

/* The level of an input, which counts as a sample of it at @now_ns. */
bool replay_sample(struct replay *replay, unsigned int input, uint64_t now_ns);

/* Whether the task has sampled the latest levels for its debounce, and @settle_ns more. */
bool replay_was_seen(const struct replay *replay, uint64_t settle_ns);

/* Once all of it is read: whether it ends less than @within_ns after an edge. */
bool replay_ends_on_edge(const struct replay *replay, uint64_t within_ns);

/* Make a pipe read as if it had ended, even for a read that now waits. Safe in a signal handler. */
void replay_hang_up(const struct replay *replay);

/* How much of the file has been read, or -1 for a pipe. */
double replay_fraction(const struct replay *replay);

#endif
