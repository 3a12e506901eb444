/* SPDX-License-Identifier: MIT */
/* Brings the sanitizers' libraries into this process, for simulated hyplets that need them. */
#ifndef SIM_SANITIZERS_H
#define SIM_SANITIZERS_H

#include "task/checked.h"

/*
 * A sanitizer has to be there when a process starts. So if a hyplet of @task or @plant needs one,
 * this runs @command, which started it, again with it, and doesn't return. The new process reads
 * and checks all its files afresh. Call it before any input is read or any output is opened.
 */
int sanitizers_load(const struct checked *task, const struct checked *plant, char *const *command);

#endif
