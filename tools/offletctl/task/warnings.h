/* SPDX-License-Identifier: MIT */
/* What a valid task file may not do as its author expects. Each adds to the source's warnings,
 * and covers the members of a circuit. */
#ifndef TASK_WARNINGS_H
#define TASK_WARNINGS_H

#include "common/taskfile/taskfile.h"

/* Numbered lines whose bits are not in the order of their numbers */
void warn_of_bit_order(struct taskfile *task);

/* For a command that asks for rows: a circuit that makes none */
void warn_of_no_record(struct taskfile *task);

/* A `bias` that this machine's driver won't apply. The lines must not have been resolved yet. */
void warn_of_ignored_bias(struct taskfile *task);

/*
 * Lines that both files name, so that they can't run together. Two lone tasks that leave `cpu` at
 * auto are taken to be unrelated, as those in a folder of examples are.
 */
void warn_of_lines_in_both(struct taskfile *task, const struct taskfile *earlier);

#endif
