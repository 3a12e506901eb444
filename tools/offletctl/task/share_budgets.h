/* SPDX-License-Identifier: MIT */
/* The budget of a circuit's member that gets none from its task file or its hyplet. */
#ifndef TASK_SHARE_BUDGETS_H
#define TASK_SHARE_BUDGETS_H

#include "checked.h"

/*
 * A lone task's default is half its period, and two of those never fit on one core. So the members
 * that take the default divide that half of their core among them. Call this once every hyplet is
 * open.
 */
void share_budgets(struct checked *checked);

#endif
