/* SPDX-License-Identifier: MIT */
/*
 * The layouts of release 0.1.0, which had HYPLET_ABI 2. Its module, a thread task or a program with
 * its libofflet may still be running after an upgrade. Parts that haven't changed since keep
 * today's types, and abi2.c asserts their sizes.
 */
#ifndef OFFLETD_ABI2_H
#define OFFLETD_ABI2_H

#include <stdbool.h>

#include "uapi/abi.h"

/* Its struct hyplet_shared ended before `received`, in the same page as ours does. */
#define ABI2_SHARED_SIZE 1311616

#define ABI2 2

struct abi2_config {
	char name[64];
	char description[256];
	char offlet[32];
	__u32 flags;
	__u32 trigger;
	__s32 cpu;
	__u32 input_count;
	__u32 output_count;
	__u32 fingerprint;
	__u64 period_ns;
	__u64 period_divisor;
	__u64 phase_ns;
	__u64 budget_ns;
	__u64 memory_limit;
	__s64 settings[8];
	struct hyplet_interrupt interrupt;
	struct hyplet_pin inputs[32];
	struct hyplet_pin outputs[32];
};

struct abi2_variables {
	__u64 count;
	struct abi2_variable {
		char name[32];
		__u32 type;
		__u32 is_null;
		__u64 bits;
	} at[32];
};

struct abi2_stats {
	__u64 count;
	__u64 sum_ns;
	__u64 squares_low;
	__u64 squares_high;
	__u64 min_ns;
	__u64 max_ns;
	__u64 max_at_ns;
	__u64 max_gap_ns;
	__u64 buckets[4352];
};

struct abi2_counters {
	__u64 cycles;
	__u64 missed;
	__u64 overruns;
	__u64 throttled;
	__u64 runaways;
	__u64 faults;
};

struct abi2_place {
	char symbol[128];
	char file[256];
	__u64 line;
};

struct abi2_status {
	__u32 id;
	__u32 state;
	__u32 pid;
	__u32 injected;
	__u64 started_ns;
	__u64 ended_ns;
	__u64 lost;
	struct abi2_counters counters;
	struct hyplet_fault fault;
	struct abi2_place place;
	struct abi2_variables values;
	struct abi2_variables params;
	struct abi2_config config;
	struct abi2_stats lateness;
};

struct abi2_create {
	struct abi2_config config;
	char why[1024];
};

#define ABI2_CREATE _IOWR(HYPLET_IOC, 0x47, struct abi2_create)
#define ABI2_STATUS _IOW(HYPLET_IOC, 0x50, struct hyplet_query)

/* Whether that release's module takes one of hyplet.h's requests just as today's does. */
bool abi2_takes(unsigned long command);

/* What that release didn't have is zero: its tasks had no grace, origin or digest. */
void abi2_status_convert(const struct abi2_status *old, struct hyplet_status *status);
void abi2_config_convert(const struct abi2_config *old, struct hyplet_config *config);

/* Only for a config that came from abi2_config_convert(): the newer fields are left out. */
void abi2_config_restore(const struct hyplet_config *config, struct abi2_config *old);

#endif
