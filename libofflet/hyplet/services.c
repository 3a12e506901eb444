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
#include "conversion.h"
#include "uapi/clock.h"
#include "uapi/feed_queue.h"
#include "uapi/ring.h"

#define NO_LIMIT (-1)

/*
 * Each thread calls its own hyplets. A held core has no thread-local storage, so only functions
 * that are noinline may name these: the compiler could otherwise load them ahead of the test.
 */
#define per_thread __thread __attribute__((tls_model("initial-exec")))
static per_thread struct hyplet_shared *local_task;
static per_thread long (*local_gettime)(void);

static void (*local_make_room)(void);
static void (*local_refill)(void);

void services_run_locally(struct hyplet_shared *shared, long (*gettime)(void))
{
	local_task = shared;
	local_gettime = gettime;
}

void services_make_room_with(void (*make_room)(void))
{
	local_make_room = make_room;
}

void services_refill_with(void (*refill)(void))
{
	local_refill = refill;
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

static noinline struct hyplet_shared *task_locally(void)
{
	return local_task;
}

/* NULL in a thread of Linux's that runs no hyplet */
static struct hyplet_shared *any_calling_task(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	return shared ? shared : task_locally();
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

static __always_inline int add_edge(struct hyplet_edge_queue *queue, long at_ns, long active)
{
	queue->slots[queue->queued++ % HYPLET_MAX_TIMED_EDGES] =
		(struct hyplet_timed_edge){ at_ns, active };
	return 0;
}

static noinline int output_at_in_any_case(long at_ns, long active)
{
	struct hyplet_shared *shared = any_calling_task();

	if (!shared || shared->edges.queued - shared->edges.made >= HYPLET_MAX_TIMED_EDGES)
		return -1;
	shared->asks |= HYPLET_ASKS_FOR_EDGES;
	/* As a real time, 0 would be a long gap before the next edge, and gaps are kept. */
	return add_edge(&shared->edges, at_ns > 0 ? at_ns : (long)shared->now_ns, active);
}

/* Behind other edges there is no need to ask, since the engine is to look at the queue anyway. */
static int service_output_at(long at_ns, long active)
{
	struct hyplet_shared *shared = arch_calling_task();
	struct hyplet_edge_queue *queue;
	u64 waiting;

	if (unlikely(!shared || at_ns <= 0))
		return output_at_in_any_case(at_ns, active);
	queue = &shared->edges;
	keep_in_register(queue);
	waiting = queue->queued - queue->made;
	if (unlikely(!waiting || waiting >= HYPLET_MAX_TIMED_EDGES))
		return output_at_in_any_case(at_ns, active);
	return add_edge(queue, at_ns, active);
}

static void service_least_width(long ns)
{
	struct hyplet_shared *shared = any_calling_task();

	if (shared)
		shared->edges.least_width_ns = ns > 0 ? ns : 0;
}

static long service_edges_waiting(void)
{
	const struct hyplet_shared *shared = any_calling_task();

	return shared ? (long)(shared->edges.queued - shared->edges.made) : 0;
}

static long service_last_edge_ns(void)
{
	const struct hyplet_shared *shared = any_calling_task();

	return shared ? (long)shared->edges.last_made_ns : 0;
}

static long service_edges_held(void)
{
	const struct hyplet_shared *shared = any_calling_task();

	if (!shared || !READ_ONCE(shared->edges.is_held))
		return -1;
	return (long)(shared->edges.made - READ_ONCE(shared->edges.made_before_hold));
}

static void service_drop_edges(void)
{
	struct hyplet_shared *shared = any_calling_task();

	if (!shared || shared->edges.queued == shared->edges.made)
		return;
	shared->edges.queued = shared->edges.made;
	shared->asks |= HYPLET_ASKS_TO_DROP_EDGES;
}

static void service_want_last_call(void)
{
	struct hyplet_shared *shared = any_calling_task();

	if (shared)
		shared->edges.wants_last_call = true;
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

static __always_inline void count_wake(struct hyplet_shared *shared)
{
	/*
	 * Pairs with the acquires in sum_of_news() and notify_waiters(): the hyplet's stores
	 * are in place.
	 */
	smp_store_release(&shared->wakes, shared->wakes + 1);
}

static noinline void wake_locally(void)
{
	if (local_task)
		count_wake(local_task);
}

static void service_wake(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		count_wake(shared);
	else
		wake_locally();
}

/* A dry spell is one underrun, however often the hyplet asks for the row that it lacks. */
static noinline int find_no_row(struct hyplet_shared *shared, u64 lacked_row, u64 released)
{
	struct hyplet_taker *taker = &shared->taker;

	WRITE_ONCE(taker->sought_row, lacked_row);
	if (!(released & FEED_IS_FLOWING) || taker->lacked_row == lacked_row)
		return 0;
	WRITE_ONCE(taker->lacked_row, lacked_row);
	WRITE_ONCE(taker->underruns, taker->underruns + 1);
	if (!taker->counts_underruns)
		shared->asks |= HYPLET_ASKS_TO_UNDERRUN;
	return 0;
}

static __always_inline int take_from(struct hyplet_shared *shared)
{
	const struct hyplet_taker *taker = &shared->taker;
	struct feed_queue *queue;
	u64 released, taken, left;
	const u64 *row;

	/* It is far into the rings, and the compiler would work out each field's address afresh. */
	__asm__("" : "+r"(taker));
	queue = (struct feed_queue *)taker->queue;
	if (unlikely(!queue))
		return 0;
	/* Pairs with the release in feed_queue_release(). */
	released = smp_load_acquire(&queue->released);
	taken = queue->taken;
	left = released / 2 - taken;
	if (unlikely(!left))
		return find_no_row(shared, taken + 1, released);

	row = (const u64 *)(taker->rows + taken % taker->capacity * taker->row_bytes);
	/* Unrolled, a column takes four instructions in place of six. */
#pragma GCC unroll 32
	for (size_t i = 0; i < HYPLET_MAX_VARIABLES; i++) {
		u64 *variable = (u64 *)taker->addresses[i];

		if (!variable)
			break;
		*variable = row[i];
	}
	/* Pairs with the acquire in feed_queue_length(). */
	smp_store_release(&queue->taken, taken + 1);
	if (released & FEED_IS_FLOWING && left <= queue->least)
		queue->least = left - 1;
	return 1;
}

static noinline int take_locally(void)
{
	if (local_refill)
		local_refill();
	return local_task ? take_from(local_task) : 0;
}

static int service_take(void)
{
	struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		return take_from(shared);
	return take_locally();
}

static int has_row(const struct hyplet_shared *shared)
{
	const struct feed_queue *queue = (const struct feed_queue *)shared->taker.queue;

	return queue && READ_ONCE(queue->released) / 2 != READ_ONCE(queue->taken);
}

static noinline int can_take_locally(void)
{
	if (local_refill)
		local_refill();
	return local_task ? has_row(local_task) : 0;
}

static int service_can_take(void)
{
	const struct hyplet_shared *shared = arch_calling_task();

	if (shared)
		return has_row(shared);
	return can_take_locally();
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
};
