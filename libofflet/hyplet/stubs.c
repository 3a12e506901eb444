// SPDX-License-Identifier: MIT
/* The hyp_* functions as a hyplet links them. They use no floating point. */
#include <offlet/hyplet.h>
#include <stddef.h>

#include "services.h"

#ifndef HYP_IN_LIBRARY
const struct hyp_services *hyp_services = &hyp_standalone_services;
HYP_DECLARE(HYP_KIND_SERVICES, long, hyp_services, SERVICES_MARK_NEXT);
#endif

long hyp_gettime(void)
{
	return SERVICES->gettime();
}

void hyp_emit(void)
{
	SERVICES->emit();
}

long hyp_last_set_ns(void)
{
	return SERVICES->last_set_ns();
}

void hyp_wake(void)
{
	SERVICES->wake();
}

void hyp_print_integers(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	SERVICES->print(format, &args, NULL);
	va_end(args);
}
