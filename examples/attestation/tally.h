/* SPDX-License-Identifier: MIT */
/* The measuring hyplet, which counts each pair of successive blocks in one run. */
#ifndef ATTESTATION_TALLY_H
#define ATTESTATION_TALLY_H

#include <offlet/offlet.h>

#include "quote.h"

/* Gives @server the hyplet, and its memory. Returns 0, or a negative errno as libofflet does. */
int tally_publish(struct hyp_server *server);

/* Fills in the quote's status and pairs. Stop the server first, so that they can't change. */
void tally_copy(struct quote *quote);

#endif
