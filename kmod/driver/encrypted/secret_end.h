/* SPDX-License-Identifier: GPL-2.0-only */
/* What is left to do when a task with an encrypted hyplet ends. */
#ifndef ENCRYPTED_SECRET_END_H
#define ENCRYPTED_SECRET_END_H

#include "driver/task.h"

/*
 * With hyplet_lock held, once its core has let go and before its image is freed. It encrypts the
 * place of any fault for the report, and wipes what the job has kept of the hyplet's registers.
 */
void secret_end(struct task *task);

#endif
