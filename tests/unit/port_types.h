/* SPDX-License-Identifier: MIT */
#ifndef TESTS_PORT_TYPES_H
#define TESTS_PORT_TYPES_H

#include "include/freestanding.h"

#define PORT_MAX_JOBS HYPLET_CORE_TASKS

struct port_call {
	bool is_unfinished;
	u64 now_ns; /* what the hyplet was told */
	u64 left_ns; /* of its own time */
	u64 spent; /* in ticks */
};

struct port_outcome {
	bool returned;
	long result;
	u64 syndrome, pc;
	bool was_interrupted;
};

/* A test may set this, to stall a core at any word that another core reads or writes. */
extern void (*before_shared_access)(void);

static inline void note_shared_access(void)
{
	if (before_shared_access)
		before_shared_access();
}

#undef READ_ONCE
#undef WRITE_ONCE
#define READ_ONCE(x) (note_shared_access(), __atomic_load_n(&(x), __ATOMIC_RELAXED))
#define WRITE_ONCE(x, value) (note_shared_access(), __atomic_store_n(&(x), value, __ATOMIC_RELAXED))

#endif
