/* SPDX-License-Identifier: MIT */
/* Admits one process to the measurer, and learns from Linux whose program it is. */
#ifndef ATTESTATION_GATE_H
#define ATTESTATION_GATE_H

#include <semaphore.h>
#include <sys/types.h>

#include "quote.h"

struct gate {
	struct identity identity;
	int pidfd; /* of the process that was admitted, or -1 */
	sem_t admitted;
};

void gate_init(struct gate *gate, const char *user);

/* A hyp_gatekeeper, whose @data is the gate */
int gate_admit(pid_t pid, uid_t uid, gid_t gid, void *data);

/* Waits until a process has been admitted, and has exited. */
void gate_await_exit(struct gate *gate);

#endif
