/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* hyp_print(), for own_services.h alone to include. */
#ifndef SERVICES_PRINT_SERVICES_H
#define SERVICES_PRINT_SERVICES_H

#include "conversion.h"
#include "table.h"
#include "uapi/ring.h"

#define NO_LIMIT (-1)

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

#endif
