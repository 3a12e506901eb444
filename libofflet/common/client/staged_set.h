/* SPDX-License-Identifier: MIT */
/* A change to parameters. It is checked key by key, and nothing happens until `set` is sent. */
#ifndef CLIENT_STAGED_SET_H
#define CLIENT_STAGED_SET_H

#include "client_protocol.h"

struct staged_set {
	const struct run_description *run; /* of the part to which the change is sent */
	struct hyplet_set_circuit set;
};

/* @key is MEMBER.PARAMETER if that part is a circuit's head, and otherwise a parameter's name. */
int staged_set_add(struct staged_set *staged, const char *key, const char *value);

/* A member's name within its circuit, such as "wheel"; any other task's whole name */
const char *run_short_name(const struct run_description *run, size_t part);

/* Whether the description is of a whole circuit */
static inline bool run_is_circuit(const struct run_description *run)
{
	return run->part_count > 1 && run->part == 0;
}

#endif
