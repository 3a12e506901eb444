// SPDX-License-Identifier: MIT
/*
 * hyp_print() is the one stub that touches floating point. It has a file of its own, so that a
 * hyplet which doesn't use it doesn't link it, and can run on an online core.
 */
#include <offlet/hyplet.h>

#include "services.h"

static uint64_t read_double(va_list *args)
{
	union {
		double real;
		uint64_t bits;
	} value = { va_arg(*args, double) };

	return value.bits;
}

void hyp_print(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SERVICES->print(format, &args, read_double);
	va_end(args);
}
