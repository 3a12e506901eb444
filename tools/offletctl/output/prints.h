/* SPDX-License-Identifier: MIT */
/* Shows what a hyplet has printed. */
#ifndef OUTPUT_PRINTS_H
#define OUTPUT_PRINTS_H

#include <stdint.h>

#include "uapi/abi.h"

struct log_sender;

/* Writes the prints that wait in @shared to stderr. A @sender, if given, gets each line too. */
void prints_drain(struct hyplet_shared *shared, struct log_sender *sender);

/* Likewise, with "LABEL: " before each line on stderr unless @label is empty. */
void prints_drain_labelled(struct hyplet_shared *shared, const char *label,
			   struct log_sender *sender);

/* Likewise from @position on, in a ring that can't be written. Returns the next position. */
uint64_t prints_show_from(const struct hyplet_shared *shared, uint64_t position, const char *label,
			  struct log_sender *sender);

#endif
