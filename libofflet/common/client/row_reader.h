/* SPDX-License-Identifier: MIT */
/* Takes rows out of a task's ring, and counts those that it never got. */
#ifndef CLIENT_ROW_READER_H
#define CLIENT_ROW_READER_H

#include "common/util/util.h"
#include "uapi/ring.h"

/* One that is all zeros begins at the run's first row. */
struct row_reader {
	uint64_t position; /* in the ring */
	uint64_t next_seq;
	uint64_t lost; /* the gaps in `seq` */
};

enum ring_role {
	RING_WATCHER, /* only reads, so the task may overwrite a row as it is being copied */
	RING_OWNER, /* the task's own process, which makes room in the ring as it reads */
};

/* Maps the rings of a descriptor from the daemon's Watch or Connect, to read. */
int row_reader_map(int fd, struct hyplet_shared **ret);
void row_reader_unmap(struct hyplet_shared *shared);

/* The refusal for a circuit with no rows. @member is the whole name of any of its members. */
int row_reader_refuse_circuit(const char *circuit, const char *member);

/* Whether a task's rows are a poller's inputs, and so come only when one changes */
bool rows_are_levels(const char *offlet, bool has_hyplet);

/* Begin with the next row. Of levels, the latest row gives the present state, so it comes first. */
void row_reader_follow(struct row_reader *reader, const struct hyplet_shared *shared,
		       bool are_levels);

/*
 * Copies the next row before @head, which is from ring_head(), into @row. Returns false once there
 * is none.
 */
bool row_reader_next(struct row_reader *reader, struct hyplet_shared *shared, enum ring_role role,
		     size_t columns, uint64_t head, struct hyplet_row *row);

/* For a reader that has caught up: count the rows that were lost after the last that it read. */
void row_reader_count_last_gap(struct row_reader *reader, const struct hyplet_shared *shared);

#endif
