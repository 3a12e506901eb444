/* SPDX-License-Identifier: MIT */
/* A change to parameters. It is checked key by key, and nothing happens until it is applied. */
#ifndef OFFLETD_STAGED_SET_H
#define OFFLETD_STAGED_SET_H

#include "tasks.h"

/* It is large, so keep it off the stack. */
struct staged_set {
	struct task *task; /* to which the change was sent */
	char file[HYPLET_TEXT_SIZE]; /* that it was started from */
	size_t part_count;
	const char *names[HYPLET_MAX_PARTS]; /* within the circuit */
	struct hyplet_variables params[HYPLET_MAX_PARTS];
	struct hyplet_set_circuit set;
};

int staged_set_begin(struct staged_set *staged, struct task *task);

/* @key is MEMBER.PARAMETER if the task is a circuit's head, and otherwise a parameter's name. */
int staged_set_add(struct staged_set *staged, const char *key, const char *value);
int staged_set_apply(const struct staged_set *staged);

#endif
