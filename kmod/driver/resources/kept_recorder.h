/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recorder of one run, in kernel memory that no hyplet or process maps. After a failure the
 * task's later runs share it, which is why it counts its references.
 */
#ifndef RESOURCES_KEPT_RECORDER_H
#define RESOURCES_KEPT_RECORDER_H

#include <linux/kref.h>

#include "engine/recorder_setup.h"

struct kept_recorder {
	struct kref refs;
	struct hyplet_fault fault; /* what ended its run, once that has failed */
	struct recorder *recorder;
};

/* Gives @job a recorder, as recorder_attach() does. *@ret stays as it is if the job wants none. */
int kept_recorder_attach(struct job *job, const struct job_snapshot *snapshot,
			 const struct hyplet_config *config, struct kept_recorder **ret);

/* Both accept NULL. The first returns @kept. */
struct kept_recorder *kept_recorder_get(struct kept_recorder *kept);
void kept_recorder_put(struct kept_recorder *kept);

#endif
