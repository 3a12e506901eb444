// SPDX-License-Identifier: MIT
/*
 * The hyp_* functions themselves. Outside Linux only this program's text and constants are mapped,
 * so on that path nothing here may use its variables, libc or floating point.
 */
#include "services.h"

#include "uapi/clock.h"
#include "uapi/ring.h"
#include "conversion.h"
#include "common/util/util.h"

static struct hyplet_shared *local_task;
static long (*local_gettime)(void);
static void (*local_make_room)(void);

void services_run_locally(struct hyplet_shared *shared, long (*gettime)(void))
{
	local_task = shared;
	local_gettime = gettime;
}

void services_make_room_with(void (*make_room)(void))
{
	local_make_room = make_room;
}

static struct hyplet_shared *local_task_with_room(void)
{
	if (local_make_room)
		local_make_room();
	return READ_ONCE(local_task);
}

static struct hyplet_shared *this_task(void)
{
	return hyp_offline_task() ?: READ_ONCE(local_task);
}

static long service_gettime(void)
{
#ifdef __aarch64__
	const struct hyplet_shared *shared = hyp_offline_task();
	u64 ticks;

	if (shared) {
		__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
		return (long)clock_time_ns(&shared->clock, ticks);
	}
#endif
	return local_gettime ? local_gettime() : (long)clock_ns(CLOCK_MONOTONIC_RAW);
}

static __always_inline void emit_to(struct hyplet_shared *shared)
{
	struct hyplet_row *row;
	u64 position, count;

	if (!shared)
		return;
	count = shared->value_count;
	row = row_reserve(shared, count, shared->now_ns, &position);
	if (!row)
		return;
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
	struct hyplet_shared *shared = hyp_offline_task();

	if (shared)
		emit_to(shared);
	else
		emit_locally();
}

static void service_next(long at_ns)
{
	struct hyplet_shared *shared = this_task();

	if (shared)
		WRITE_ONCE(shared->next_ns, at_ns > 0 ? at_ns : 1);
}

static long service_last_set_ns(void)
{
	const struct hyplet_shared *shared = this_task();

	return shared ? (long)READ_ONCE(shared->last_set_ns) : 0;
}

static void service_wake(void)
{
	struct hyplet_shared *shared = this_task();

	/* Pairs with the acquires in sum_of_news() and announce(): the hyplet's stores are in. */
	if (shared)
		smp_store_release(&shared->wakes, shared->wakes + 1);
}

/* Append at most @most bytes and a terminator; returns where the next string goes. */
static char *append(char *to, char *last, const char *from, int most)
{
	for (; to < last && most && *from; most -= most > 0)
		*to++ = *from++;
	*to = '\0';
	return to < last ? to + 1 : to;
}

static void collect(struct hyplet_print *print, const char *format, va_list *args,
		    double_reader read_double)
{
	char *last = print->text + sizeof(print->text) - 1;
	char *strings = append(print->text, last, format, -1);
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
			strings = append(strings, last, va_arg(*args, const char *) ?: "(null)",
					 conversion.precision);
		else if (word < end && conversion.class == TAKES_DOUBLE)
			*word++ = read_double(args);
		else if (word < end)
			*word++ = conversion.bits == 64 ? va_arg(*args, u64) :
							  va_arg(*args, unsigned int);
	}
	while (word < end)
		WRITE_ONCE(*word++, 0);
}

static void service_print(const char *format, va_list *args, double_reader read_double)
{
	struct hyplet_shared *shared = hyp_offline_task();
	struct hyplet_print *print;
	u64 position;

	if (!shared)
		shared = local_task_with_room();
	if (!shared || !ring_reserve(&shared->prints, HYPLET_PRINTS, &position))
		return;
	print = &shared->print_slots[position % HYPLET_PRINTS];
	print->time_ns = shared->now_ns;
	collect(print, format, args, read_double);
	ring_publish(&shared->prints, position);
}

const struct hyp_services hyp_own_services = {
	service_gettime,     service_emit, service_next,
	service_last_set_ns, service_wake, service_print,
};
