/* SPDX-License-Identifier: MIT */
/* What a user means by a word for a task. taskfile_meant_name() has the usual spellings. */
#ifndef OFFLETD_TASK_WORDS_H
#define OFFLETD_TASK_WORDS_H

#include "tasks.h"

/* NULL if there is no such task. CIRCUIT:MEMBER is a member, with any spelling of CIRCUIT. */
struct task *task_find_meant(const char *word);

/*
 * A circuit starts and stops as a whole. So if @word means a member, of a circuit that has run or
 * is installed, this gives the word for that circuit. Otherwise it gives @word.
 */
struct text task_word_for_whole(const char *word);

#endif
