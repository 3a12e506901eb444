/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The part of hyplet.ko's interface that never changes, whatever HYPLET_ABI is. An upgrade restarts
 * the daemon beside the module that is loaded, and with this much it can always stop that module's
 * tasks and give its cores back. Add to it, but change no layout, number or meaning.
 */
#ifndef UAPI_CONTROL_H
#define UAPI_CONTROL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define HYPLET_WHY_SIZE 1024
#define HYPLET_MAX_CPUS 1024
#define HYPLET_MAX_TASKS 256

enum hyplet_state { HYPLET_STARTING, HYPLET_RUNNING, HYPLET_STOPPED, HYPLET_FAILED };

/* A heading, then a line for each task: name cpu state cycles runaways faults pc id */
#define HYPLET_TASKS_FILE "/proc/offlet/tasks"

/*
 * Writing a task's name here stops it with no help from the daemon, and returns once its outputs
 * are safe. It fails with ESRCH if no such task is starting or running, and with EACCES for anyone
 * but root and the operators' group. A module with HYPLET_ABI 2 lacks this file.
 */
#define HYPLET_STOP_FILE "/proc/offlet/stop"

struct hyplet_info {
	__u32 abi;
	__u32 task_count;
	__u64 counter_hz;
	__u32 tasks[HYPLET_MAX_TASKS];
	__u8 cores[HYPLET_MAX_CPUS]; /* enum hyplet_core_state */
};

/*
 * A core is claimed before Linux unplugs it and forgotten after Linux has it back. A daemon that
 * dies in between thus leaves a record from which the next one finishes the job.
 */
enum hyplet_core_state {
	HYPLET_CORE_LINUX,
	HYPLET_CORE_CLAIMED,
	HYPLET_CORE_HELD,
	HYPLET_CORE_STRANDED
};

#define HYPLET_CORE_KEEP (1U << 0) /* stays held with no task */
#define HYPLET_CORE_WAS_ONLINE (1U << 1)
#define HYPLET_CORE_RESERVED (1U << 2) /* never started by Linux: parked, not powered off */
#define HYPLET_CORE_FLAGS ((1U << 3) - 1)

struct hyplet_core {
	__u32 cpu;
	__u32 flags;
	__u32 state;
	__u32 unused;
	__u64 progress;
	char why[HYPLET_WHY_SIZE];
};

#define HYPLET_IOC 0xb8
#define HYPLET_INFO _IOR(HYPLET_IOC, 0x40, struct hyplet_info)
#define HYPLET_CORE_GET _IOWR(HYPLET_IOC, 0x41, struct hyplet_core)
#define HYPLET_CORE_CLAIM _IOWR(HYPLET_IOC, 0x42, struct hyplet_core) /* or change KEEP */
#define HYPLET_CORE_START _IOWR(HYPLET_IOC, 0x43, struct hyplet_core)
#define HYPLET_CORE_STOP _IOWR(HYPLET_IOC, 0x44, struct hyplet_core)
#define HYPLET_CORE_STRAND _IOWR(HYPLET_IOC, 0x45, struct hyplet_core) /* Linux can't online it */
#define HYPLET_CORE_FORGET _IOWR(HYPLET_IOC, 0x46, struct hyplet_core)
#define HYPLET_FORGET _IOW(HYPLET_IOC, 0x49, __u32)

/* This also works on a task's descriptor, which ignores the id. */
#define HYPLET_STOP _IOW(HYPLET_IOC, 0x51, __u32)

#endif
