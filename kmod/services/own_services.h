/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The hyp_* functions themselves. They are built twice: by libofflet/hyplet/services.c for the
 * process that loads a hyplet, and by encrypted/module_services.c for an encrypted hyplet, which
 *must run no code of a process. When the module calls a hyplet only their text and constants are
 *mapped, so they may use no variable, libc or floating point.
 *
 * A task is "local" if a thread of the process calls its hyplet, and then anything goes. The file
 * that includes this one has defined what follows from that:
 *
 *	task_locally()			the calling thread's task, or NULL
 *	any_calling_task()		arch_calling_task(), or else that
 *	local_task_with_room()		that task, once its rings have room for a row or a print
 *	local_task_with_rows()		that task, once its feed has been refilled
 *	gettime_locally()
 *	leave_assertion_locally()
 *	place_for_assertion()		where a task's failed assert() is to be noted
 */
#ifndef SERVICES_OWN_SERVICES_H
#define SERVICES_OWN_SERVICES_H

#include "edge_services.h"
#include "feed_services.h"
#include "print_services.h"
#include "uapi/clock.h"

static long service_gettime(void)
{
	const struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		return (long)clock_time_ns(&shared->clock, arch_read_counter());
	return gettime_locally();
}

static __always_inline void emit_to(struct hyplet_shared *shared)
{
	struct hyplet_row *row;
	u64 position, count, nulls;

	if (!shared)
		return;
	count = shared->value_count;
	nulls = shared->gone_values;
	row = row_reserve(shared, count, shared->now_ns, &position);
	if (!row)
		return;
	row->nulls = nulls;
	for (u64 i = 0; i < count; i++)
		row->values[i] = READ_ONCE(*(u64 *)shared->value_addresses[i]);
	ring_publish(&shared->rows, position);
}

/* Out of line, so that a held core's hyp_emit() needs no stack frame for its call. */
static noinline void emit_locally(void)
{
	emit_to(local_task_with_room());
}

static void service_emit(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		emit_to(shared);
	else
		emit_locally();
}

static __always_inline void ask_for_call(struct hyplet_shared *shared, long at_ns)
{
	/* The engine subtracts from it, which must not wrap. */
	shared->next_ns = at_ns > 0 ? at_ns : 0;
	shared->asks |= HYPLET_ASKS_FOR_CALL;
}

static noinline void next_locally(long at_ns)
{
	struct hyplet_shared *shared = task_locally();

	if (shared)
		ask_for_call(shared, at_ns);
}

static void service_next(long at_ns)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		ask_for_call(shared, at_ns);
	else
		next_locally(at_ns);
}

static noinline long last_set_locally(void)
{
	const struct hyplet_shared *shared = task_locally();

	return shared ? (long)READ_ONCE(shared->last_set_ns) : 0;
}

static long service_last_set_ns(void)
{
	const struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		return (long)READ_ONCE(shared->last_set_ns);
	return last_set_locally();
}

static const unsigned char *service_received(void)
{
	const struct hyplet_shared *shared = any_calling_task();

	return shared ? shared->received : NULL;
}

static unsigned char *service_to_send(void)
{
	struct hyplet_shared *shared = any_calling_task();

	return shared ? shared->to_send : NULL;
}

static void service_fail(void)
{
	struct hyplet_shared *shared = any_calling_task();

	if (shared)
		shared->asks |= HYPLET_ASKS_TO_FAIL;
}

/* To copy the strings could take the call past its budget, so the process does that later. */
static void service_assertion(const char *condition, const char *file, unsigned int line,
			      const char *function)
{
	struct hyplet_shared *shared = any_calling_task();
	struct hyplet_assertion *assertion;

	if (!shared)
		return;
	assertion = place_for_assertion(shared);
	assertion->condition = (uintptr_t)condition;
	assertion->file = (uintptr_t)file;
	assertion->function = (uintptr_t)function;
	assertion->line = line;
	if (arch_calling_task())
		arch_trap_for_assertion();
	else
		leave_assertion_locally((uintptr_t)__builtin_return_address(0));
}

static struct hyp_period period_of(const struct hyplet_shared *shared)
{
	if (!shared || !shared->period_divisor)
		return (struct hyp_period){ .ns = 0, .divisor = 1 };
	return (struct hyp_period){ .ns = shared->period_ns, .divisor = shared->period_divisor };
}

static noinline struct hyp_period period_locally(void)
{
	return period_of(task_locally());
}

static struct hyp_period service_period(void)
{
	const struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		return period_of(shared);
	return period_locally();
}

static noinline void wake_locally(void)
{
	struct hyplet_shared *shared = task_locally();

	if (shared)
		ring_bell(shared);
}

static void service_wake(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		ring_bell(shared);
	else
		wake_locally();
}

const struct hyp_services hyp_own_services = {
	.gettime = service_gettime,
	.emit = service_emit,
	.next = service_next,
	.last_set_ns = service_last_set_ns,
	.wake = service_wake,
	.print = service_print,
	.period = service_period,
	.received = service_received,
	.to_send = service_to_send,
	.take_row = service_take,
	.can_take = service_can_take,
	.fail = service_fail,
	.output_at = service_output_at,
	.least_width = service_least_width,
	.edges_waiting = service_edges_waiting,
	.last_edge_ns = service_last_edge_ns,
	.drop_edges = service_drop_edges,
	.want_last_call = service_want_last_call,
	.edges_held = service_edges_held,
	.assertion = service_assertion,
};

#endif
