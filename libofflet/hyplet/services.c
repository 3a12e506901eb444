// SPDX-License-Identifier: MIT
/*
 * The hyp_* functions themselves. They are called in two ways. When the module calls the hyplet,
 * only this program's text and constants are mapped, so on that path nothing here may use its
 * variables, libc or floating point. When a thread of this process calls it, the task is "local",
 * and anything goes.
 */
#include "services.h"

#include <time.h>

#include "arch/processor.h"
#include "calling_task.h"
#include "conversion.h"
#include "edge_services.h"
#include "feed_services.h"
#include "uapi/clock.h"
#include "uapi/ring.h"

#define NO_LIMIT (-1)

static per_thread long (*local_gettime)(void);

static per_thread void (*local_leave_assertion)(uint64_t pc);

static void (*local_make_room)(void);

void services_run_locally(struct hyplet_shared *shared, long (*gettime)(void))
{
	local_task = shared;
	local_gettime = gettime;
}

void services_refill_with(void (*refill)(void))
{
	local_refill = refill;
}

void services_make_room_with(void (*make_room)(void))
{
	local_make_room = make_room;
}

void services_leave_assertions_with(void (*leave)(uint64_t pc))
{
	local_leave_assertion = leave;
}

static noinline struct hyplet_shared *local_task_with_room(void)
{
	if (local_make_room)
		local_make_room();
	return READ_ONCE(local_task);
}

/* Out of line, so that a held core's hyp_gettime() needs no stack frame. */
static noinline long gettime_locally(void)
{
	struct timespec now;

	if (local_gettime)
		return local_gettime();
	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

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
	if (local_task)
		ask_for_call(local_task, at_ns);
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
	return local_task ? (long)READ_ONCE(local_task->last_set_ns) : 0;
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

static noinline void leave_assertion_locally(uint64_t pc)
{
	if (local_leave_assertion)
		local_leave_assertion(pc);
}

/* To copy the strings could take the call past its budget, so the process does that later. */
static void service_assertion(const char *condition, const char *file, unsigned int line,
			      const char *function)
{
	struct hyplet_shared *shared = any_calling_task();

	if (!shared)
		return;
	shared->assertion.condition = (uintptr_t)condition;
	shared->assertion.file = (uintptr_t)file;
	shared->assertion.function = (uintptr_t)function;
	shared->assertion.line = line;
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
	return period_of(local_task);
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
	if (local_task)
		ring_bell(local_task);
}

static void service_wake(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		ring_bell(shared);
	else
		wake_locally();
}

/*
 * Copies @from and a terminator, without going past @last. Unless @most is negative, it copies no
 * more bytes than that. Returns where the next string goes.
 */
static char *append(char *to, char *last, const char *from, int most)
{
	for (; to < last && most && *from; most -= most > 0)
		*to++ = *from++;
	*to = '\0';
	return to < last ? to + 1 : to;
}

static char *append_argument(char *to, char *last, const char *argument, int precision)
{
	return append(to, last, argument ? argument : "(null)", precision);
}

static u64 read_integer(va_list *args, int bits)
{
	if (bits == 64)
		return va_arg(*args, u64);
	return va_arg(*args, unsigned int);
}

/*
 * Formatting takes too long for a hyplet, so this only records the format and its arguments for the
 * process. Numbers go into print->args, and strings follow the format in print->text.
 */
static void record_print(struct hyplet_print *print, const char *format, va_list *args,
			 double_reader read_double)
{
	char *last = print->text + sizeof(print->text) - 1;
	char *strings = append(print->text, last, format, NO_LIMIT);
	u64 *word = print->args, *end = word + HYPLET_PRINT_ARGS;
	struct conversion conversion;

	for (const char *at = print->text; *at && word < end;) {
		if (*at++ != '%')
			continue;
		at = read_conversion(at, &conversion);
		if (conversion.class == UNSUPPORTED ||
		    (conversion.class == TAKES_DOUBLE && !read_double))
			break;
		if (conversion.class == TAKES_NOTHING)
			continue;
		if (conversion.width == CONVERSION_STAR)
			*word++ = va_arg(*args, int);
		if (conversion.precision == CONVERSION_STAR && word < end)
			*word++ = conversion.precision = va_arg(*args, int);
		if (conversion.class == TAKES_STRING)
			strings = append_argument(strings, last, va_arg(*args, const char *),
						  conversion.precision);
		else if (word < end && conversion.class == TAKES_DOUBLE)
			*word++ = read_double(args);
		else if (word < end)
			*word++ = read_integer(args, conversion.bits);
	}
	/* WRITE_ONCE() keeps the compiler from making this loop a call of libc's memset(). */
	while (word < end)
		WRITE_ONCE(*word++, 0);
}

static void service_print(const char *format, va_list *args, double_reader read_double)
{
	struct hyplet_shared *shared = arch_calling_task();
	struct hyplet_print *print;
	u64 position;

	if (!shared)
		shared = local_task_with_room();
	if (!shared || !ring_reserve(&shared->prints, HYPLET_PRINTS, &position))
		return;
	print = &shared->print_slots[position % HYPLET_PRINTS];
	print->time_ns = shared->now_ns;
	record_print(print, format, args, read_double);
	ring_publish(&shared->prints, position);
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
