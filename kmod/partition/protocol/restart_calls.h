/* SPDX-License-Identifier: MIT */
/*
 * The SBI extension that firmware/offlet_restart.c adds to OpenSBI. Users' own payloads may call
 * it, so these numbers never change. No call waits for another hart, so a caller keeps its
 * deadlines.
 *
 * "Linux" is the domain named RESTART_LINUX_DOMAIN. Only the one named RESTART_PARTITION_DOMAIN may
 * stop or start it. Any other caller gets SBI_ERR_DENIED.
 */
#ifndef PROTOCOL_RESTART_CALLS_H
#define PROTOCOL_RESTART_CALLS_H

/* In the range that the SBI leaves to each firmware */
#define RESTART_EXTENSION 0x0a4f4646

/* The names of the domains' nodes in the device tree */
#define RESTART_LINUX_DOMAIN "linux"
#define RESTART_PARTITION_DOMAIN "partition"

/* For the benchmark, from any domain. Its value is the hart's count of instructions so far. */
#define RESTART_CALL_NULL 0

/*
 * Tell each of Linux's harts to stop. They do so a moment later. One that is just starting misses
 * it, so repeat this until RESTART_CALL_START_LINUX succeeds.
 */
#define RESTART_CALL_STOP_LINUX 1

/* If all have stopped, start Linux as at boot. If not, it gives SBI_ERR_ALREADY_STARTED. */
#define RESTART_CALL_START_LINUX 2

#endif
