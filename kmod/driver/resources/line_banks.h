/* SPDX-License-Identifier: GPL-2.0-only */
/* A task's way to whole banks of its GPIO chips. Its lines are still gpiolib's to give. */
#ifndef RESOURCES_LINE_BANKS_H
#define RESOURCES_LINE_BANKS_H

#include "engine/banks_setup.h"

/* Lines on further chips go one at a time. */
#define TASK_MAX_BANK_CHIPS (2 * JOB_MAX_BANKS)

struct line_banks {
	unsigned int count;
	struct bank_chip chips[TASK_MAX_BANK_CHIPS];
};

/*
 * After lines_claim(). This can't fail, since a line that gets no bank has its driver's get and
 * set. It sets the `bank` of each pin in @config to what the line has got.
 */
void line_banks_install(struct line_banks *banks, struct job *job, struct hyplet_config *config);

/* Once nothing will set the job's outputs again. It may sleep. */
void line_banks_release(struct line_banks *banks);

#endif
