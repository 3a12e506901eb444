/* SPDX-License-Identifier: MIT */
/*
 * Waits for the bus in a way that a signal can end. sd_bus_call() carries on after one, for minutes
 * if the bus is silent.
 */
#ifndef BUS_WAIT_H
#define BUS_WAIT_H

#include <signal.h>

#include "bus.h"

#define USEC_PER_SEC 1000000ULL

/* Unplugging a core can take long on a busy machine. */
#define BUS_DEFAULT_TIMEOUT_US (90 * USEC_PER_SEC)

/* For all later calls of this thread: fail with -ECANCELED once *@flag is set. It may be NULL. */
void bus_give_up_on(const volatile sig_atomic_t *flag);

/* For all later calls of this thread: the daemon counts as down if it takes longer than this. */
void bus_give_up_after(uint64_t timeout_us);

/*
 * Runs the connection's callbacks until one of them sets *@done. Returns 0, -ETIMEDOUT, -ECANCELED,
 * or another negative errno if the connection is lost. @timeout_us may be UINT64_MAX.
 */
int bus_wait_until(sd_bus *bus, const bool *done, uint64_t timeout_us);

/* As sd_bus_call(), but it closes the connection if it gives up. @reply may be NULL. */
int bus_await_reply(sd_bus *bus, sd_bus_message *call, sd_bus_error *error, sd_bus_message **reply);

#endif
