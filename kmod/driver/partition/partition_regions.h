/* SPDX-License-Identifier: GPL-2.0-only */
/* The partition that the device tree may describe: its shared page, and where its reports are. */
#ifndef PARTITION_PARTITION_REGIONS_H
#define PARTITION_PARTITION_REGIONS_H

int partition_init(void);
void partition_exit(void);

/* Serves the requests of uapi/partition_requests.h. The caller holds hyplet_lock. */
int partition_request(unsigned int command, void *argument);

#endif
