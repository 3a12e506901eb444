// SPDX-License-Identifier: MIT
/*
 * One mapping holds, from its start: a guard, a reserve, and the stack, which grows down towards
 * them. Every call has the same bottom, and starts as far above it as its hyplet may use.
 */
#include "sim_stack.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "stack_switch.h"

/* It takes no memory, and is so wide that no likely frame leaps over it. */
#define GUARD_SIZE (256UL << 20)
/* What this program's work in the middle of a call may need. The reserve is part of the guard. */
#define RESERVE_SIZE (128UL << 10)
#define SANITIZED_SIZE (4 * SESSION_STACK_SIZE)
#define UNTOUCHED 0xa5

static unsigned char *bottom;

/* The address sanitizer must be told of each change of stack. These are NULL without it. */
static struct {
	void (*start_switch)(void **frames, const void *bottom, size_t size);
	void (*finish_switch)(void *frames, const void **old_bottom, size_t *old_size);
	void (*unpoison)(const volatile void *start, size_t size);
	void *frames; /* those that it keeps off the stack, which both stacks share */
	const void *usual_bottom;
	size_t usual_size;
	void (*function)(void);
} asan;

int sim_stack_make(void)
{
	unsigned char *guard;

	if (bottom)
		return 0;
	guard = mmap(NULL, GUARD_SIZE + SANITIZED_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	if (guard == MAP_FAILED ||
	    mprotect(guard + GUARD_SIZE, SANITIZED_SIZE, PROT_READ | PROT_WRITE))
		return fail(-ENOMEM, "can't make the hyplets' stack: %m; raise `ulimit -v`");
	bottom = guard + GUARD_SIZE;
	memset(bottom, UNTOUCHED, SIM_STACK_TIGHT);
	asan.start_switch = dlsym(RTLD_DEFAULT, "__sanitizer_start_switch_fiber");
	asan.finish_switch = dlsym(RTLD_DEFAULT, "__sanitizer_finish_switch_fiber");
	asan.unpoison = dlsym(RTLD_DEFAULT, "__asan_unpoison_memory_region");
	return 0;
}

static void call_under_asan(void)
{
	asan.finish_switch(asan.frames, &asan.usual_bottom, &asan.usual_size);
	asan.function();
}

static void return_under_asan(void)
{
	asan.start_switch(&asan.frames, asan.usual_bottom, asan.usual_size);
	asan.finish_switch(asan.frames, NULL, NULL);
}

void sim_stack_call(void (*function)(void), bool is_sanitized)
{
	unsigned char *top = bottom + (is_sanitized ? SANITIZED_SIZE : SESSION_STACK_SIZE);

	if (!asan.unpoison) {
		call_on_stack(function, top);
		return;
	}
	asan.function = function;
	asan.start_switch(&asan.frames, bottom - RESERVE_SIZE, RESERVE_SIZE + SANITIZED_SIZE);
	call_on_stack(call_under_asan, top);
	return_under_asan();
}

void sim_stack_was_left(void)
{
	if (!asan.unpoison)
		return;
	return_under_asan();
	/* The frames that never returned have left their red zones behind. */
	asan.unpoison(bottom, SANITIZED_SIZE);
}

void sim_stack_do_aside(void (*work)(void))
{
	bool is_short = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom < RESERVE_SIZE;

	if (is_short)
		mprotect(bottom - RESERVE_SIZE, RESERVE_SIZE, PROT_READ | PROT_WRITE);
	work();
	if (is_short)
		mprotect(bottom - RESERVE_SIZE, RESERVE_SIZE, PROT_NONE);
}

bool sim_stack_is_beyond(uint64_t address)
{
	return address < (uintptr_t)bottom && (uintptr_t)bottom - address <= GUARD_SIZE;
}

size_t sim_stack_least_left(void)
{
	size_t left = 0;

	while (left < SIM_STACK_TIGHT && bottom[left] == UNTOUCHED)
		left++;
	return left;
}
