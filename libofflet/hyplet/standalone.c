// SPDX-License-Identifier: MIT
/*
 * The services of a hyplet that no task has loaded, as in a unit test. <offlet/test.h> says what
 * they do. Every built hyplet holds this code, so it has to pass the analyser: it uses no floating
 * point, and its references to libc are weak.
 */
#include <offlet/test.h>
#include <stddef.h>

#include "services.h"

#define STANDARD_ERROR 2

int vsnprintf(char *text, size_t size, const char *format, va_list args) __attribute__((weak));
int dprintf(int fd, const char *format, ...) __attribute__((weak));
void abort(void) __attribute__((weak));

static long standalone_gettime(void)
{
	return hyp_test()->now_ns++;
}

static void standalone_emit(void)
{
	hyp_test()->rows++;
}

static void standalone_next(long at_ns)
{
	hyp_test()->next_ns = at_ns;
}

static long standalone_last_set_ns(void)
{
	return hyp_test()->last_set_ns;
}

static void standalone_wake(void)
{
	hyp_test()->wakes++;
}

static void standalone_print(const char *format, va_list *args, double_reader read_double)
{
	char *text = hyp_test()->last_print;
	int size = sizeof(hyp_test()->last_print), length;

	hyp_test()->prints++;
	if (!vsnprintf)
		return;
	length = vsnprintf(text, size, format, *args);
	if (length > 0 && length < size && text[length - 1] == '\n')
		text[length - 1] = '\0';
	if (dprintf)
		dprintf(STANDARD_ERROR, "%s\n", text);
}

static struct hyp_period standalone_period(void)
{
	return (struct hyp_period){ .ns = hyp_test()->period_ns, .divisor = 1 };
}

static const unsigned char *standalone_received(void)
{
	return hyp_test()->received;
}

static unsigned char *standalone_to_send(void)
{
	return hyp_test()->to_send;
}

static int standalone_can_take(void)
{
	return hyp_test()->rows_to_take > 0;
}

static int standalone_take(void)
{
	if (!standalone_can_take())
		return 0;
	hyp_test()->rows_to_take--;
	return 1;
}

static void standalone_fail(void)
{
	hyp_test()->failed = 1;
}

static int standalone_output_at(long at_ns, long active)
{
	struct hyp_test_task *task = hyp_test();

	if ((unsigned long)task->edge_count >= HYP_MAX_EDGES)
		return -1;
	task->edges[task->edge_count].at_ns = at_ns;
	task->edges[task->edge_count++].active = active;
	return 0;
}

/* No edge is ever late here, so a least width would change nothing. */
static void standalone_least_width(long ns)
{
}

static long standalone_edges_waiting(void)
{
	return hyp_test()->edge_count;
}

static long standalone_last_edge_ns(void)
{
	return hyp_test()->last_edge_ns;
}

static void standalone_drop_edges(void)
{
	hyp_test()->edge_count = 0;
}

/* The test makes every call, and so the last one too. */
static void standalone_want_last_call(void)
{
}

/* There is no safe_if to hold the outputs. */
static long standalone_edges_held(void)
{
	return -1;
}

static void standalone_assertion(const char *condition, const char *file, unsigned int line,
				 const char *function)
{
	if (dprintf)
		dprintf(STANDARD_ERROR, "%s:%u: %s: assert(%s) failed\n", file, line, function,
			condition);
	if (abort)
		abort();
}

const struct hyp_services hyp_standalone_services = {
	.gettime = standalone_gettime,
	.emit = standalone_emit,
	.next = standalone_next,
	.last_set_ns = standalone_last_set_ns,
	.wake = standalone_wake,
	.print = standalone_print,
	.period = standalone_period,
	.received = standalone_received,
	.to_send = standalone_to_send,
	.take_row = standalone_take,
	.can_take = standalone_can_take,
	.fail = standalone_fail,
	.output_at = standalone_output_at,
	.least_width = standalone_least_width,
	.edges_waiting = standalone_edges_waiting,
	.last_edge_ns = standalone_last_edge_ns,
	.drop_edges = standalone_drop_edges,
	.want_last_call = standalone_want_last_call,
	.edges_held = standalone_edges_held,
	.assertion = standalone_assertion,
};
