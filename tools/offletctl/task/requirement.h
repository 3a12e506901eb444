/* SPDX-License-Identifier: MIT */
/* One --require, such as p999<10us or wheel.missed==0, as it is read from the command line. */
#ifndef TASK_REQUIREMENT_H
#define TASK_REQUIREMENT_H

#include "common/util/text.h"

/* A number in a report */
struct figure {
	char path[64]; /* for report_get() */
	bool is_time;
};

/* The outcomes of setting a figure against its limit. "<=" allows two of them. */
enum { FIGURE_IS_LESS = 1, FIGURE_IS_EQUAL = 2, FIGURE_IS_GREATER = 4 };

struct requirement {
	const char *typed;
	char task[128]; /* the task or member that it is about, or "" for every report */
	struct figure figure;
	unsigned int allowed;
	uint64_t limit; /* a count, or nanoseconds */
};

struct requirements {
	struct requirement *at;
	size_t count;
};

/* @typed must outlast @list. */
int requirements_add(struct requirements *list, const char *typed);

/* The name of the figure that @typed is nearest to, or "" */
struct text figure_suggest(const char *typed);

#endif
