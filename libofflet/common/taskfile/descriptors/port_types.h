/* SPDX-License-Identifier: MIT */
/* Just enough of a port to compile the poller, which uses struct job. See descriptors.h. */
#ifndef TASKFILE_PORT_TYPES_H
#define TASKFILE_PORT_TYPES_H

struct port_call {
};

struct port_outcome;

#endif
