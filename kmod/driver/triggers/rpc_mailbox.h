/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * hypRPC to a server on a held core. Each client asks through a page of its own, its mailbox, and
 * nanovisor/mailbox_offlet.c answers there.
 */
#ifndef TRIGGERS_RPC_MAILBOX_H
#define TRIGGERS_RPC_MAILBOX_H

#include <linux/mm_types.h>

#include "driver/task.h"

/* With hyplet_lock held. Returns the index of a cleared mailbox, or -EUSERS if all are taken. */
int mailbox_open(struct task *task);

int mailbox_map(struct task *task, int index, struct vm_area_struct *vma);
void mailbox_close(struct task *task, int index);

#endif
