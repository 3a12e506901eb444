/* SPDX-License-Identifier: MIT */
/* This process's side of one task in the module, from the daemon's descriptor onwards. */
#ifndef LOADER_SESSION_H
#define LOADER_SESSION_H

#include "loaded.h"

#define SESSION_STACK_SIZE (256UL << 10)

struct session {
	int fd;
	struct hyplet_shared *shared;
	bool is_read_only; /* `shared` is, since the hyplet is encrypted */
	void *scratch; /* the stack, between its guards */
	struct hyplet_region queue; /* where the hyplet is to see its feed; empty with none */
};

/* Takes over @fd, even if it fails. */
int session_open(struct session *session, int fd);

/* Opens a member of the circuit whose head is @head. Closing it would kill the circuit. */
int session_open_member(struct session *session, const struct session *head, uint32_t part);

/* For a hyplet with a feed, before the seal: choose addresses for a queue of @size bytes. */
int session_place_queue(struct session *session, size_t size);

/* @seal has the entry, the variables and perhaps a stack. This adds the rest, to @ranges too. */
int session_seal(struct session *session, struct hyplet_seal *seal, struct ranges *ranges);

/* @seal has the digest and any loop. The module finds all else in @file. */
int session_seal_encrypted(struct session *session, struct hyplet_seal *seal,
			   const struct hypfile *file);

/* For rings that are read-only, in place of ring_consume() */
void session_set_tails(const struct session *session, const struct hyplet_tails *tails);

/*
 * What session_seal() adds, for a rebuilt hyplet, which gets the stack of the one that was sealed.
 * @regions has room for HYPLET_MAX_REGIONS, and must last until session_swap().
 */
int session_list_regions(const struct session *session, struct hyplet_seal *seal,
			 struct ranges *ranges, struct hyplet_region *regions);
int session_swap(const struct session *head, struct hyplet_swap *swap);

/* For a circuit, this is called on the head once every member is sealed. */
int session_start(struct session *session, struct hyplet_start *start);

/* Returns a sender's descriptor, or an error for feed_refusal(). */
int session_open_feed(const struct session *session);

/* Never blocks. Afterwards the descriptor polls readable only for later news. */
int session_news(const struct session *session, struct hyplet_news *news);
int session_status(const struct session *session, struct hyplet_status *status);

/* Read the status, and tell the module where in the source its fault was, if it is this run's. */
int session_locate(const struct session *session, struct hyplet_status *status);

/* Returns once the outputs are safe. It may be called from a signal handler. */
void session_stop(const struct session *session);

/* Whether a clean stop leaves the outputs claimed, for the next run. Also for a signal handler. */
void session_keep_outputs(const struct session *session, bool keep);
void session_close(struct session *session);

#endif
